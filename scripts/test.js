// `npm test`: installs, builds and runs every check. `npm test -- lint types` runs only those.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { commandOf, ensureBrowser, fail, installAndBuild, root, SKIPPED } from './setup.js';

const CHECKS = {
  lint: () => [commandOf('@biomejs/biome', 'biome'), 'check', '--error-on-warnings'],
  types: () => [commandOf('typescript', 'tsc'), '-b'],
  unused: () => [commandOf('knip')],
  unit: () => [commandOf('vitest'), 'run'],
  browser: () => [commandOf('@playwright/test', 'playwright'), 'test'],
  python: () => [join(root, 'scripts/test-python.js')],
};

const asked = process.argv.slice(2);
if (asked.some((name) => !Object.hasOwn(CHECKS, name))) {
  fail(`The checks are: ${Object.keys(CHECKS).join(', ')}.`);
}

installAndBuild();
await ensureBrowser();

// A failed check doesn't stop the rest, so that one run shows all that is wrong.
const results = (asked.length > 0 ? asked : Object.keys(CHECKS)).map((name) => {
  console.log(`\n── ${name}`);
  const started = Date.now();
  const { status } = spawnSync(process.execPath, CHECKS[name](), { cwd: root, stdio: 'inherit' });
  const outcome = { 0: 'passed', [SKIPPED]: 'skipped' }[status] ?? 'FAILED';
  return { name, outcome, seconds: Math.round((Date.now() - started) / 1000) };
});

console.log();
for (const { name, outcome, seconds } of results) {
  console.log(`${outcome.padEnd(8)} ${name.padEnd(8)} ${seconds} s`);
}
process.exitCode = results.some(({ outcome }) => outcome === 'FAILED') ? 1 : 0;
