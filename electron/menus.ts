import type { MenuItemConstructorOptions as Item } from 'electron';

export interface Actions {
  /** Shows the inspector, at `path` if one is given. */
  show(path?: string): void;
  showDataFolder(): void;
  quit(): void;
}

const separator: Item = { type: 'separator' };

export function applicationMenu(platform: NodeJS.Platform, actions: Actions): Item[] {
  const isMac = platform === 'darwin';
  const screen = (label: string, path: string): Item => ({ label, click: () => actions.show(path) });
  const file: Item[] = [
    screen('Import and Export…', '/transfer'),
    { label: 'Show Data Folder', click: () => actions.showDataFolder() },
    separator,
    { ...screen('Settings', '/settings'), accelerator: 'CmdOrCtrl+,' },
    separator,
    { role: 'close' },
  ];
  const view: Item[] = [
    { role: 'reload' },
    { role: 'toggleDevTools' },
    separator,
    { role: 'resetZoom' },
    { role: 'zoomIn' },
    { role: 'zoomOut' },
    separator,
    { role: 'togglefullscreen' },
  ];
  const common: Item[] = [{ role: 'editMenu' }, { label: '&View', submenu: view }, { role: 'windowMenu' }];
  if (isMac) return [{ role: 'appMenu' }, { label: 'File', submenu: file }, ...common];
  return [
    { label: '&File', submenu: [...file, { role: 'quit', accelerator: 'Ctrl+Q' }] },
    ...common,
    { role: 'help', submenu: [{ role: 'about' }] },
  ];
}

export interface TrayState {
  readonly url: string;
  readonly attached: boolean;
  readonly backlog: string;
}

export function trayMenu({ url, attached, backlog }: TrayState, actions: Actions): Item[] {
  return [
    { label: 'Open memdesk', click: () => actions.show() },
    { label: backlog, click: () => actions.show('/review') },
    separator,
    { label: `Serving on ${new URL(url).host}`, enabled: false },
    { label: attached ? 'Quit' : 'Quit and Stop Serving', click: () => actions.quit() },
  ];
}
