import { app, Menu, Notification, Tray } from 'electron';
import type { ReviewBacklog } from '../shared/desktop.ts';
import { BacklogWatch, describeBacklog } from './backlog.ts';
import { type Actions, trayMenu } from './menus.ts';
import { iconPath } from './paths.ts';

/** Shows that memdesk is serving, and what waits for review, whether or not a window is open. */
export class StatusTray {
  // macOS tints an image whose name ends in "Template" to suit the menu bar.
  readonly #tray = new Tray(iconPath(process.platform === 'darwin' ? 'trayTemplate' : 'tray'));
  readonly #watch = new BacklogWatch();
  #backlog?: ReviewBacklog;
  #shown = '';
  /** Kept, because a notification that is collected loses its click. */
  #notification?: Notification;

  constructor(
    private readonly runtime: { url: string; attached: boolean },
    private readonly actions: Actions,
    private readonly isFocused: () => boolean,
  ) {
    if (process.platform !== 'darwin') this.#tray.on('click', () => actions.show());
    this.update(this.#backlog);
    setInterval(() => this.update(this.#backlog), 60_000);
  }

  update(backlog?: ReviewBacklog): void {
    this.#backlog = backlog;
    const now = Date.now();
    const pending = backlog?.pending ?? 0;
    const text = backlog ? describeBacklog(backlog, now) : 'Review';
    if (this.#watch.shouldNotify(pending, { focused: this.isFocused(), now })) this.#notify(text);
    if (text === this.#shown) return;
    this.#shown = text;
    const menu = trayMenu({ ...this.runtime, backlog: text }, this.actions);
    this.#tray.setContextMenu(Menu.buildFromTemplate(menu));
    this.#tray.setToolTip(`memdesk: ${text}`);
    if (process.platform === 'darwin') this.#tray.setTitle(pending > 0 ? `${pending}` : '');
    app.setBadgeCount(pending);
  }

  #notify(body: string): void {
    if (!Notification.isSupported()) return;
    this.#notification?.close();
    this.#notification = new Notification({ title: 'memdesk', body, silent: true });
    this.#notification.on('click', () => this.actions.show('/review'));
    this.#notification.show();
  }
}
