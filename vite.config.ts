import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import react from '@vitejs/plugin-react';
import { defineConfig, type UserConfig } from 'vite';

const root = import.meta.dirname;

/** Files under `folder` that end in `suffix`, as entries named without it. */
function entries(folder: string, suffix: string, outFolder = ''): Record<string, string> {
  if (!existsSync(join(root, folder))) return {};
  const files = readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' });
  return Object.fromEntries(
    files
      .filter((file) => file.endsWith(suffix))
      .map((file) => [outFolder + basename(file, suffix), join(root, folder, file)]),
  );
}

const page = (folder: string, name: string): UserConfig => ({
  root: join(root, folder),
  plugins: [react()],
  build: {
    outDir: join(root, 'dist', name),
    emptyOutDir: true,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 2000,
  },
});

const forNode = (name: string, input: Record<string, string>): UserConfig => ({
  build: {
    ssr: true,
    target: 'node20',
    outDir: join(root, 'dist', name),
    emptyOutDir: true,
    rolldownOptions: { input, external: ['electron'], output: { chunkFileNames: 'chunks/[name]-[hash].js' } },
  },
});

/** `vite build --mode NAME` builds one of these; `npm run build` builds those that are stale. */
const targets: Record<string, () => UserConfig> = {
  inspector: () => page('renderer', 'inspector'),
  store: () => page('renderer/store', 'store'),
  runtime: () =>
    forNode('runtime', {
      cli: join(root, 'runtime/cli/main.ts'),
      ...entries('runtime', '.worker.ts', 'workers/'),
    }),
};

export default defineConfig(({ mode }) => targets[mode]?.() ?? {});
