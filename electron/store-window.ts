import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { BrowserWindow, protocol, session } from 'electron';
import { packagePath } from './paths.ts';
import { STORE_ORIGIN, STORE_POLICY, storeFile } from './policy.ts';
import { confinePage, confineSession, lockedPreferences } from './security.ts';

const TYPES: Record<string, string> = { '.html': 'text/html', '.js': 'text/javascript' };

/** Must run before `ready`. Only a standard scheme gets IndexedDB. */
export function registerStoreScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: 'memdesk', privileges: { standard: true, secure: true } }]);
}

async function serve(request: Request): Promise<Response> {
  const file = storeFile(request.url, packagePath('dist', 'store'));
  const body = file && (await readFile(file, 'utf8').catch(() => undefined));
  if (!file || body === undefined) return new Response(null, { status: 404 });
  const type = `${TYPES[extname(file)] ?? 'text/plain'}; charset=utf-8`;
  return new Response(body, { headers: { 'content-type': type, 'content-security-policy': STORE_POLICY } });
}

/** The hidden window that holds IndexedDB, in the profile's default session. */
export class StoreWindow {
  #window?: BrowserWindow;
  #origins = [STORE_ORIGIN];

  constructor() {
    session.defaultSession.protocol.handle('memdesk', serve);
    confineSession(session.defaultSession, () => this.#origins);
  }

  async open({ port, secret }: { port: number; secret: string }): Promise<void> {
    this.close();
    this.#origins = [STORE_ORIGIN, `ws://127.0.0.1:${port}`];
    const webPreferences = { ...lockedPreferences(session.defaultSession), backgroundThrottling: false };
    this.#window = new BrowserWindow({ show: false, skipTaskbar: true, webPreferences });
    confinePage(this.#window.webContents, STORE_ORIGIN);
    await this.#window.loadURL(`${STORE_ORIGIN}/#port=${port}&secret=${secret}`);
  }

  /** The page can't do this itself: a database that won't open, as without its manifest, won't be deleted. */
  async discard(): Promise<void> {
    this.close();
    await session.defaultSession.clearStorageData({ storages: ['indexdb'] });
  }

  close(): void {
    if (this.#window && !this.#window.isDestroyed()) this.#window.destroy();
    this.#window = undefined;
  }
}
