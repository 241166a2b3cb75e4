import { hashes, verify } from '@noble/ed25519';
import { sha256, sha512 } from '@noble/hashes/sha2.js';
import { utf8ToBytes } from '@noble/hashes/utils.js';
import { base64urlnopad } from '@scure/base';
import canonicalize from 'canonicalize';
import { leafHash, toHex, verifyConsistency, verifyInclusion } from '../merkle.ts';
import type { Signed } from '../receipts/proof.ts';

hashes.sha512 = sha512;

interface Tree {
  readonly size: number;
  readonly root: string;
}

/** RFC 8785. */
export const canonical = (value: unknown): string => canonicalize(value) ?? '';

export const digestOf = (value: unknown): string => toHex(sha256(utf8ToBytes(canonical(value))));

/** Whether the statement's own key signed it. Whose key that is, is for the caller to check. */
export function isSigned({ statement, publicKey, signature }: Signed<unknown>): boolean {
  try {
    const message = utf8ToBytes(canonical(statement));
    return verify(base64urlnopad.decode(signature), message, base64urlnopad.decode(publicKey), {
      zip215: false,
    });
  } catch {
    return false;
  }
}

export function isIncluded(header: { seq: number }, proof: readonly string[], { size, root }: Tree): boolean {
  const leaf = leafHash(sha256, utf8ToBytes(canonical(header)));
  return verifyInclusion(sha256, { index: header.seq - 1, size, leaf, proof, root });
}

export const extendsTree = (from: Tree, to: Tree, proof: readonly string[]): boolean =>
  verifyConsistency(sha256, { from, to, proof });
