import { type ReactNode, useId } from 'react';

interface ScreenProps {
  title: string;
  /** Beside the title: where one is, a count, a tag. */
  detail?: ReactNode;
  actions?: ReactNode;
  footer?: ReactNode;
  children: ReactNode;
}

/** Its children fill a column and do not scroll: put a `Scroll`, a list or `Panes` in it. */
export function Screen({ title, detail, actions, footer, children }: ScreenProps) {
  return (
    <div className="fill">
      <header className="screen-header">
        <h1>{title}</h1>
        <div className="screen-detail row muted">{detail}</div>
        {actions && <div className="row wrap">{actions}</div>}
      </header>
      <div className="fill">{children}</div>
      {footer && <div className="screen-footer row">{footer}</div>}
    </div>
  );
}

export function Toolbar({ children }: { children: ReactNode }) {
  return <div className="toolbar">{children}</div>;
}

/** Takes the room that is left and scrolls. Unless `padded` is false, it spaces its children as sections. */
export function Scroll({
  label,
  padded = true,
  children,
}: {
  label: string;
  padded?: boolean;
  children: ReactNode;
}) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard
    <section className="scroll" aria-label={label} tabIndex={0} data-padded={padded || undefined}>
      {children}
    </section>
  );
}

export function PaneHeader({ title, actions }: { title: ReactNode; actions?: ReactNode }) {
  return (
    <div className="pane-header row">
      <h2 className="eyebrow grow truncate">{title}</h2>
      {actions}
    </div>
  );
}

export function Section({
  title,
  actions,
  children,
}: {
  title: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}) {
  const id = useId();
  return (
    <section className="section" aria-labelledby={id}>
      <div className="row">
        <h2 id={id} className="eyebrow grow">
          {title}
        </h2>
        {actions}
      </div>
      {children}
    </section>
  );
}

export function Facts({ children }: { children: ReactNode }) {
  return <dl className="facts">{children}</dl>;
}

/** A row of `Facts`. It is left out when it has nothing to show. */
export function Fact({ label, children }: { label: string; children: ReactNode }) {
  if (children === undefined || children === null || children === false || children === '') return null;
  return (
    <>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </>
  );
}
