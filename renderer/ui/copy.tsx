import { Copy as CopyIcon } from 'lucide-react';
import { Button, IconButton } from './button.tsx';
import { toast } from './toasts.tsx';

export function copyText(text: string): Promise<void> {
  return navigator.clipboard.writeText(text).then(
    () => toast('Copied.'),
    () => toast('The browser did not allow copying. Select the text and copy it.', { tone: 'danger' }),
  );
}

export function Copy({
  text,
  label = 'Copy',
  iconOnly,
}: {
  text: string;
  label?: string;
  iconOnly?: boolean;
}) {
  const props = { icon: CopyIcon, onPress: () => copyText(text) };
  return iconOnly ? <IconButton {...props} label={label} /> : <Button {...props}>{label}</Button>;
}

/** A command, a token or some JSON, with a button named "Copy {label}". */
export function CodeBlock({ label, text, nowrap }: { label: string; text: string; nowrap?: boolean }) {
  return (
    <figure className="code-block" aria-label={label} data-nowrap={nowrap || undefined}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard */}
      <pre tabIndex={0}>{text}</pre>
      <Copy text={text} label={`Copy ${label}`} iconOnly />
    </figure>
  );
}

/** Saves a file. Its name stays in the browser's list of downloads, so keep user text out of it. */
export function download(name: string, content: Blob | string, type = 'application/json'): void {
  const url = URL.createObjectURL(typeof content === 'string' ? new Blob([content], { type }) : content);
  Object.assign(document.createElement('a'), { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 10_000);
}
