import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isSupportedNode, needsInstall } from './setup.js';

function checkout(locked, installed?) {
  const folder = mkdtempSync(join(tmpdir(), 'memdesk-setup-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'package-lock.json'), JSON.stringify({ packages: { '': {}, ...locked } }));
  if (installed) {
    mkdirSync(join(folder, 'node_modules'));
    writeFileSync(join(folder, 'node_modules/.package-lock.json'), JSON.stringify({ packages: installed }));
  }
  return folder;
}

const zod = { 'node_modules/zod': { version: '4.0.0' } };

test('installs in a fresh clone, and when the lock file adds or changes a package', () => {
  expect(needsInstall(checkout(zod))).toBe(true);
  expect(needsInstall(checkout(zod, {}))).toBe(true);
  expect(needsInstall(checkout(zod, { 'node_modules/zod': { version: '3.0.0' } }))).toBe(true);
});

test("doesn't install again for another system's optional package", () => {
  const locked = { ...zod, 'node_modules/fsevents': { version: '2.0.0', optional: true } };
  expect(needsInstall(checkout(locked, zod))).toBe(false);
});

test('never installs into a linked node_modules', () => {
  const folder = checkout(zod);
  symlinkSync(join(checkout(zod, {}), 'node_modules'), join(folder, 'node_modules'), 'junction');
  expect(needsInstall(folder)).toBe(false);
});

test('knows which versions of Node can build the app', () => {
  const versions = ['18.20.0', '20.18.3', '20.19.0', '21.7.0', '22.11.0', '22.12.0', '24.0.0'];
  expect(versions.filter(isSupportedNode)).toEqual(['20.19.0', '22.12.0', '24.0.0']);
});
