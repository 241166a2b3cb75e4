import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export function build(...targets) {
  const script = fileURLToPath(new URL('../../scripts/build.js', import.meta.url));
  execFileSync(process.execPath, [script, ...targets], { stdio: 'inherit' });
}

/** Vitest's set-up: its tests need the store page, the CLI, the workers and the verifier, but no inspector. */
export default () => build('store', 'runtime', 'verifier');
