import {
  CircleAlert,
  CircleCheck,
  Eraser,
  Info,
  LoaderCircle,
  Lock,
  type LucideIcon,
  TriangleAlert,
  Unplug,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { MemdeskError } from '../../clients/typescript/client.ts';
import { Button } from './button.tsx';
import type { Tone } from './tag.tsx';

interface EmptyProps {
  title: string;
  icon?: LucideIcon;
  /** Says what to do next. */
  children?: ReactNode;
  actions?: ReactNode;
}

export function Empty({ title, icon: Icon, children, actions }: EmptyProps) {
  return (
    <div className="state">
      {Icon && <Icon aria-hidden />}
      <strong>{title}</strong>
      {children && <p className="state-text">{children}</p>}
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

export function Loading({ label = 'Loading…' }: { label?: string }) {
  return (
    <div className="state" role="status" data-loading>
      <span className="row muted">
        <LoaderCircle className="spinner" aria-hidden />
        {label}
      </span>
    </div>
  );
}

const ERROR_ICONS: Record<number, LucideIcon> = { 0: Unplug, 403: Lock, 410: Eraser };

/** The API's remedy for a 404 names a field, and a person has only followed a link. */
function messageOf(error: unknown): string {
  if (error instanceof MemdeskError && error.status === 404)
    return `${error.message.split('. ')[0]}. Check the link.`;
  return error instanceof Error ? error.message : 'Reload the page to go on.';
}

export function ErrorState({ error, onRetry }: { error: unknown; onRetry?: () => void }) {
  const problem = error instanceof MemdeskError ? error.problem : undefined;
  const isFinal = problem !== undefined && problem.status >= 400 && problem.status < 500;
  return (
    <div className="fill" role="alert">
      <Empty
        title={problem?.title ?? 'Something went wrong'}
        icon={ERROR_ICONS[problem?.status ?? 500] ?? CircleAlert}
        actions={onRetry && !isFinal && <Button onPress={onRetry}>Try again</Button>}
      >
        {messageOf(error)}
      </Empty>
    </div>
  );
}

interface QueryStateProps<Data> {
  query: { data: Data | undefined; error: unknown; refetch: () => unknown };
  /** Shown in place of a page or a list that has no items. */
  empty?: ReactNode;
  children: (data: Data) => ReactNode;
}

function hasNoItems(data: unknown): boolean {
  const items = typeof data === 'object' && data !== null && 'items' in data ? data.items : data;
  return Array.isArray(items) && items.length === 0;
}

/** Data that has loaded stays in view while the runtime is out of reach; the frame says that it is. */
export function QueryState<Data>({ query, empty, children }: QueryStateProps<Data>) {
  if (query.data !== undefined)
    return empty !== undefined && hasNoItems(query.data) ? empty : children(query.data);
  return query.error ? <ErrorState error={query.error} onRetry={() => query.refetch()} /> : <Loading />;
}

export const TONE_ICONS: Record<Tone, LucideIcon> = {
  neutral: Info,
  accent: Info,
  good: CircleCheck,
  warning: TriangleAlert,
  danger: CircleAlert,
};

export function Callout({
  tone = 'neutral',
  actions,
  children,
}: {
  tone?: Tone;
  actions?: ReactNode;
  children: ReactNode;
}) {
  const Icon = TONE_ICONS[tone];
  return (
    <div className="callout" data-tone={tone} role={tone === 'danger' ? 'alert' : undefined}>
      <Icon aria-hidden />
      <div className="grow">{children}</div>
      {actions}
    </div>
  );
}
