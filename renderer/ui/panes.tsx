import { Children, Fragment, isValidElement, type ReactNode } from 'react';
import { Group, Panel, Separator } from 'react-resizable-panels';
import { preferences, remember } from './preferences.ts';

interface PaneProps {
  id: string;
  /** Pixels, or a share such as `"30%"`. Leave it out for the pane that takes the rest. */
  size?: number | string;
  minSize?: number;
  children: ReactNode;
}

export function Pane({ id, size, minSize = 160, children }: PaneProps) {
  return (
    <Panel
      id={id}
      defaultSize={size}
      minSize={minSize}
      groupResizeBehavior={typeof size === 'number' ? 'preserve-pixel-size' : undefined}
      style={{ overflow: 'hidden' }}
    >
      <div className="fill">{children}</div>
    </Panel>
  );
}

/** Resizable `Pane`s, whose sizes are remembered under `id`. A pane may be left out with `&&`. */
export function Panes({ id, vertical, children }: { id: string; vertical?: boolean; children: ReactNode }) {
  const panes = Children.toArray(children).filter((child) => isValidElement<PaneProps>(child));
  const name = [id, ...panes.map((pane) => pane.props.id)].join(':');
  return (
    <Group
      orientation={vertical ? 'vertical' : 'horizontal'}
      defaultLayout={preferences.get().layouts[name]}
      onLayoutChanged={(layout, { isUserInteraction, requestedLayout = layout }) =>
        isUserInteraction && remember('layouts', name, requestedLayout)
      }
      style={{ flex: 1, minHeight: 0 }}
    >
      {panes.map((pane, index) => (
        <Fragment key={pane.props.id}>
          {index > 0 && <Separator className="pane-separator" aria-label="Resize panes" />}
          {pane}
        </Fragment>
      ))}
    </Group>
  );
}
