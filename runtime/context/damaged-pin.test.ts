import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sharedApp } from '../../e2e/support/in-process.ts';
import { SLOT_BYTES, slotPaths } from '../ledger/slot-format.ts';

const app = await sharedApp();

test('a pin whose key is lost fails the call, until a person writes it again', async () => {
  const text = 'Never fire the kiln unattended.';
  const { id, receipt } = await app.owner.post('/memories', { kind: 'constraint', text });
  const { slot } = (await app.owner.get(`/ledger/receipts/${receipt}`)).header.sealed;
  await app.owner.post('/memories', { text: 'This one keeps its key.' });
  await app.stop();
  for (const path of slotPaths(app.dataDir)) {
    const keys = readFileSync(path);
    keys[slot * SLOT_BYTES] ^= 1;
    writeFileSync(path, keys);
  }
  await app.start();

  await expect(app.owner.post('/context', {})).rejects.toMatchObject({
    status: 422,
    code: 'pin-unreadable',
    id,
  });
  await app.owner.patch(`/memories/${id}`, { version: 1, text });
  expect((await app.owner.post('/context', {})).text).toContain(text);
});
