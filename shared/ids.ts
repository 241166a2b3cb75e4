/**
 * An id is a prefix and the sequence number of the receipt that created the thing: `mem_412`.
 * It holds no user text, and leads to its receipt without an index.
 */
const ID = /^([a-z]+)_([1-9]\d{0,9})$/;

export const idOf = (prefix: string, seq: number): string => `${prefix}_${seq}`;

export const isId = (text: string, prefix?: string): boolean =>
  ID.test(text) && (prefix === undefined || text.startsWith(`${prefix}_`));

/** 0, which no receipt has, for anything that is not an id. */
export const seqOf = (id: string): number => Number(ID.exec(id)?.[2] ?? 0);

export const prefixOf = (id: string): string => ID.exec(id)?.[1] ?? '';
