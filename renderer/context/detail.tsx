import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useRouteParams } from '../navigation/index.ts';
import { IconButton, PaneHeader, QueryState, Scroll } from '../ui/index.ts';
import { NOTHING_CHOSEN } from './selection.ts';

interface DetailProps<Data> {
  label: string;
  query: { data: Data | undefined; error: unknown; refetch: () => unknown };
  children: (data: Data) => ReactNode;
}

/** The frame of the pane for a task, a turn or a summary. */
export function Detail<Data>({ label, query, children }: DetailProps<Data>) {
  const [, setParams] = useRouteParams();
  const close = (
    <IconButton label="Close" icon={X} shortcut="escape" onPress={() => setParams(NOTHING_CHOSEN)} />
  );
  return (
    <aside className="fill" aria-label={label}>
      <PaneHeader title={label} actions={close} />
      <QueryState query={query}>
        {(data) => <Scroll label={`${label} details`}>{children(data)}</Scroll>}
      </QueryState>
    </aside>
  );
}
