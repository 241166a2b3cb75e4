import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';

/** Reads a line without showing it. A passphrase is never a flag, which other programs could see. */
export async function askPassphrase(prompt: string): Promise<string> {
  const terminal = process.stdin.isTTY === true;
  const output = new Writable({ write: (_chunk, _encoding, done) => done() });
  const lines = createInterface({ input: process.stdin, output, terminal });
  lines.once('SIGINT', () => lines.close());
  if (terminal) process.stderr.write(prompt);
  try {
    for await (const line of lines) return line;
    throw new Error('No passphrase was given. Type it, or pipe it to standard input.');
  } finally {
    lines.close();
    if (terminal) process.stderr.write('\n');
  }
}

/** At a terminal it asks twice, since a slip could lock an owner out. */
export async function askNewPassphrase(): Promise<string> {
  const passphrase = await askPassphrase('New passphrase: ');
  if (process.stdin.isTTY && (await askPassphrase('Once more: ')) !== passphrase) {
    throw new Error('The two passphrases differ. Nothing was changed.');
  }
  return passphrase;
}
