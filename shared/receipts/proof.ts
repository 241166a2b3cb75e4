import { z } from 'zod';

/** An Ed25519 signature over a statement's RFC 8785 form. Key and signature are base64url. */
export const signed = <S extends z.ZodType>(statement: S) =>
  z.object({ statement, publicKey: z.string(), signature: z.string() });

export interface Signed<Statement> {
  statement: Statement;
  publicKey: string;
  signature: string;
}

/** `root` is the RFC 9162 tree hash, in hex, of the first `size` headers as RFC 8785 JSON. */
export const Checkpoint = signed(
  z.object({ type: z.literal('memdesk.checkpoint'), size: z.int(), root: z.string(), at: z.iso.datetime() }),
);
export type Checkpoint = z.infer<typeof Checkpoint>;

export const Verification = z.object({
  ok: z.boolean(),
  size: z.int(),
  root: z.string().optional(),
  /** The newest signed checkpoint that the receipts were found to match. */
  checkpoint: Checkpoint.optional(),
  fault: z
    .object({
      /** The first receipt that is wrong. */
      seq: z.int(),
      kind: z.enum(['changed', 'missing', 'reordered', 'body', 'key', 'checkpoint']),
      detail: z.string(),
    })
    .optional(),
});
export type Verification = z.infer<typeof Verification>;
