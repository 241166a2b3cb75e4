import { randomFillSync } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { openFile, syncFolder, writeAt } from './files.ts';

const KEY_BYTES = 32;
export const SLOT_BYTES = KEY_BYTES + 4;
const PAGE_SLOTS = 1024;
const PAGE_BYTES = PAGE_SLOTS * SLOT_BYTES;
const NO_KEY = Buffer.alloc(KEY_BYTES);
const number = Buffer.alloc(4);

export type SlotState = 'live' | 'destroyed' | 'damaged';

export const slotPaths = (dataDir: string): [string, string] => [
  join(dataDir, 'keys', 'items.a'),
  join(dataDir, 'keys', 'items.b'),
];

function checksum(slot: number, key: Uint8Array): number {
  number.writeUInt32BE(slot);
  return crc32(key, crc32(number));
}

/** With no key, the mark of a destroyed one. A stretch of zeros fails its checksum, and so is damage. */
export function encodeSlot(slot: number, key: Uint8Array = NO_KEY): Buffer {
  const bytes = Buffer.alloc(SLOT_BYTES);
  bytes.set(key);
  bytes.writeUInt32BE(checksum(slot, key), KEY_BYTES);
  return bytes;
}

export function stateOf(slot: number, bytes: Buffer): SlotState {
  const key = bytes.subarray(0, KEY_BYTES);
  if (bytes.length < SLOT_BYTES || checksum(slot, key) !== bytes.readUInt32BE(KEY_BYTES)) return 'damaged';
  return key.equals(NO_KEY) ? 'destroyed' : 'live';
}

const pageOf = (slot: number): number => Math.floor(slot / PAGE_SLOTS);

function slotIn(page: Buffer, slot: number): Buffer {
  const offset = (slot % PAGE_SLOTS) * SLOT_BYTES;
  return page.subarray(offset, offset + SLOT_BYTES);
}

function readPage(file: number, page: number): Buffer {
  const bytes = Buffer.alloc(PAGE_BYTES);
  fs.readSync(file, bytes, 0, PAGE_BYTES, page * PAGE_BYTES);
  return bytes;
}

/** One key for each sealed body, in two files that are always written and synced one after the other. */
export class KeySlots {
  private readonly files: [number, number];
  private readonly pages = new LRUCache<number, Buffer>({ max: 256, dispose: (page) => page.fill(0) });
  /** Slots below this hold a key that was made by this process, or one that a receipt uses. */
  private ready: number;

  constructor(
    dataDir: string,
    /** Slots are taken in order, so this is also the next one. */
    public used: number,
  ) {
    const [first, second] = slotPaths(dataDir);
    this.files = [openFile(first), openFile(second)];
    syncFolder(join(dataDir, 'keys'));
    this.ready = used;
  }

  /** A view that is wiped when its page leaves the cache, so use it at once. */
  key(slot: number): Buffer | undefined {
    let page = this.pages.get(pageOf(slot));
    if (!page) {
      page = readPage(this.files[0], pageOf(slot));
      this.pages.set(pageOf(slot), page);
    }
    let bytes = slotIn(page, slot);
    let state = stateOf(slot, bytes);
    if (state === 'damaged') {
      bytes = slotIn(readPage(this.files[1], pageOf(slot)), slot);
      state = stateOf(slot, bytes);
    }
    return state === 'live' ? bytes.subarray(0, KEY_BYTES) : undefined;
  }

  /** Makes sure that the next `count` slots hold durable keys. */
  prepare(count: number): void {
    if (this.used + count > this.ready) this.makeKeys(this.used + count + PAGE_SLOTS);
  }

  /** A key that no receipt uses may have sealed a commit that was torn, so it must not survive. */
  abandonUnused(): void {
    const lengths = this.files.map((file) => Math.ceil(fs.fstatSync(file).size / SLOT_BYTES));
    this.makeKeys(Math.max(...lengths));
  }

  /** Overwrites the keys in place, syncs, and reads each copy back. */
  destroy(slots: readonly number[]): void {
    const sorted = slots.toSorted((a, b) => a - b);
    this.pages.clear();
    for (const file of this.files) {
      for (const slot of sorted) writeAt(file, encodeSlot(slot), slot * SLOT_BYTES);
      fs.fdatasyncSync(file);
      if (this.survivors(file, sorted).length > 0) throw new Error('A key survived being overwritten.');
    }
  }

  /** Destroys again those of the slots that either copy doesn't show as destroyed. Returns how many. */
  redoErasure(slots: readonly number[]): number {
    const sorted = slots.toSorted((a, b) => a - b);
    const left = new Set(this.files.flatMap((file) => this.survivors(file, sorted)));
    if (left.size > 0) this.destroy([...left]);
    return left.size;
  }

  /** Repairs each copy from the other. Returns how many slots it repaired. */
  mend(): number {
    const [first, second] = this.files;
    let repaired = 0;
    for (let page = 0; page * PAGE_SLOTS < this.used; page++) {
      const [a, b] = [readPage(first, page), readPage(second, page)];
      if (a.equals(b)) continue;
      for (let slot = page * PAGE_SLOTS; slot < Math.min(this.used, (page + 1) * PAGE_SLOTS); slot++) {
        const [inFirst, inSecond] = [slotIn(a, slot), slotIn(b, slot)];
        const [rankFirst, rankSecond] = [rank(slot, inFirst), rank(slot, inSecond)];
        if (rankFirst === rankSecond) continue;
        if (rankFirst > rankSecond) writeAt(second, inFirst, slot * SLOT_BYTES);
        else writeAt(first, inSecond, slot * SLOT_BYTES);
        repaired++;
      }
    }
    if (repaired > 0) for (const file of this.files) fs.fdatasyncSync(file);
    this.pages.clear();
    return repaired;
  }

  close(): void {
    this.pages.clear();
    for (const file of this.files) fs.closeSync(file);
  }

  private survivors(file: number, sorted: readonly number[]): number[] {
    let loaded = -1;
    let page: Buffer = NO_KEY;
    return sorted.filter((slot) => {
      if (pageOf(slot) !== loaded) {
        loaded = pageOf(slot);
        page = readPage(file, loaded);
      }
      return stateOf(slot, slotIn(page, slot)) !== 'destroyed';
    });
  }

  private makeKeys(end: number): void {
    if (end <= this.ready) return;
    const block = randomFillSync(Buffer.alloc((end - this.ready) * SLOT_BYTES));
    for (let slot = this.ready, offset = 0; slot < end; slot++, offset += SLOT_BYTES) {
      block.writeUInt32BE(checksum(slot, block.subarray(offset, offset + KEY_BYTES)), offset + KEY_BYTES);
    }
    for (const file of this.files) {
      writeAt(file, block, this.ready * SLOT_BYTES);
      fs.fdatasyncSync(file);
    }
    block.fill(0);
    for (let page = pageOf(this.ready); page <= pageOf(end); page++) this.pages.delete(page);
    this.ready = end;
  }
}

/** Which copy of a slot wins. A destroyed key never comes back from the other copy. */
const rank = (slot: number, bytes: Buffer): number =>
  ['damaged', 'live', 'destroyed'].indexOf(stateOf(slot, bytes));
