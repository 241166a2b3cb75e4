import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';

export const PASSPHRASE_HELP = `
The passphrase is asked for at the terminal. A script can set MEMDESK_PASSPHRASE, or pipe it in.`;

/** Never from an argument, which anyone on the machine can read. At a terminal, nothing is echoed. */
export async function askPassphrase({ confirm = false } = {}): Promise<string> {
  if (process.env.MEMDESK_PASSPHRASE) return process.env.MEMDESK_PASSPHRASE;
  const terminal = process.stdin.isTTY === true;
  const silence = new Writable({ write: (_chunk, _encoding, done) => done() });
  const input = createInterface({ input: process.stdin, output: silence, terminal, historySize: 0 });
  const lines = input[Symbol.asyncIterator]();
  async function ask(prompt: string): Promise<string> {
    if (terminal) process.stderr.write(prompt);
    const { value } = await lines.next();
    if (terminal) process.stderr.write('\n');
    if (!value) throw new Error('No passphrase was given. Type one, or set MEMDESK_PASSPHRASE.');
    return value;
  }
  try {
    const passphrase = await ask('Passphrase: ');
    if (confirm && terminal && (await ask('The same again: ')) !== passphrase) {
      throw new Error('The two passphrases differ. Nothing was written.');
    }
    return passphrase;
  } finally {
    input.close();
  }
}
