// `npm test`: installs, builds and runs every check. `npm test -- lint types` runs only those.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { commandOf, ensureBrowser, fail, installAndBuild, root, run } from './setup.js';

const has = (...files) => files.some((file) => existsSync(join(root, file)));

const CHECKS = {
  lint: () => [commandOf('@biomejs/biome', 'biome'), 'check', '--error-on-warnings'],
  types: () => [commandOf('typescript', 'tsc'), '-b'],
  ...(has('knip.json', 'knip.jsonc', 'knip.config.ts') && { unused: () => [commandOf('knip')] }),
  unit: () => [commandOf('vitest'), 'run'],
  browser: () => [commandOf('@playwright/test', 'playwright'), 'test'],
  ...(has('scripts/test-python.js') && { python: () => [join(root, 'scripts/test-python.js')] }),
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
  const passed = run(process.execPath, CHECKS[name]());
  return { name, passed, seconds: Math.round((Date.now() - started) / 1000) };
});

console.log();
for (const { name, passed, seconds } of results) {
  console.log(`${passed ? 'passed' : 'FAILED'}  ${name.padEnd(8)} ${seconds} s`);
}
process.exitCode = results.every(({ passed }) => passed) ? 0 : 1;
