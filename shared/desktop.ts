// What Electron's main process and the runtime's utility process say to each other.

export interface DesktopOptions {
  readonly dataDir: string;
  readonly port?: number;
  readonly demo: boolean;
  readonly embeddings?: string;
}

/** All that the shell learns of the data: counts and a time, never text. */
export interface ReviewBacklog {
  readonly pending: number;
  readonly oldestAt?: string;
}

export type ToRuntime =
  | { type: 'start'; options: DesktopOptions }
  /** Answers `open-store`, `discard-store` and `close-store`. */
  | { type: 'store-done'; request: number; error?: string }
  | { type: 'sign-in'; path: string }
  | { type: 'stop' };

export type ToShell =
  | { type: 'open-store'; request: number; port: number; secret: string }
  | { type: 'discard-store' | 'close-store'; request: number }
  /** `attached` means that another process holds the folder, and goes on when this one quits. */
  | { type: 'ready'; url: string; attached: boolean }
  | { type: 'link'; url: string }
  /** With no backlog when the shell has no token to ask with. */
  | { type: 'review'; backlog?: ReviewBacklog }
  | { type: 'failed'; message: string };

/** Electron prints this when it is up, and the command line that started it waits for it. */
export const SHELL_READY = 'memdesk: the app is open';
