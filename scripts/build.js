// Builds the targets whose sources changed. With no argument: all of them.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));

/** Each target of `vite.config.ts`, with its entry and the folders that it is built from. */
const TARGETS = {
  store: { entry: 'renderer/store/index.html', from: ['shared', 'renderer/store'] },
  runtime: { entry: 'runtime/cli/main.ts', from: ['shared', 'runtime'] },
  inspector: { entry: 'renderer/index.html', from: ['shared', 'renderer', 'clients/typescript'] },
};

function digest(folders) {
  const files = folders.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true }).map((file) => join(folder, file)),
  );
  const hash = createHash('sha256');
  for (const file of ['package-lock.json', 'vite.config.ts', ...files.sort()]) {
    if (/\.test\.ts$|\.tsbuildinfo$/.test(file) || !statSync(join(root, file)).isFile()) continue;
    hash.update(file).update(readFileSync(join(root, file)));
  }
  return hash.digest('hex');
}

const asked = process.argv.slice(2);
for (const [mode, { entry, from }] of Object.entries(TARGETS)) {
  if ((asked.length > 0 && !asked.includes(mode)) || !existsSync(join(root, entry))) continue;
  const stamp = join(root, 'dist', mode, '.sources');
  const sources = digest(from);
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === sources) continue;
  const { build } = await import('vite');
  process.env.NODE_ENV = 'production';
  await build({ configFile: join(root, 'vite.config.ts'), mode, logLevel: 'warn' });
  writeFileSync(stamp, sources);
}
