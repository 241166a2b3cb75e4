import { useMutation } from '@tanstack/react-query';
import { Client } from '../../clients/typescript/client.ts';
import { endSignIn, type SignInInput, signIn } from '../../shared/api/sign-in.ts';
import { signOut, switchToken } from '../data/index.ts';
import { session } from '../data/session.ts';

// Outside the session's own client, for which a wrong passphrase would look like the end of the sign-in.
const clientFor = (token: string) => new Client({ url: location.origin, token, channel: 'inspector' });

/** Makes the present token worthless, in case it was copied. It dies with the runtime if this fails. */
function endPresent(): void {
  const present = session.get();
  if (present.state !== 'signed-in') return;
  const { token } = present;
  clientFor(token)
    .call(endSignIn, { token })
    .catch(() => undefined);
}

/** `first` runs under the new sign-in, before the window changes over to it. */
export async function signInWith(
  input: SignInInput,
  first?: (client: Client) => Promise<unknown>,
): Promise<void> {
  const response = await clientFor('').fetch(`/v1${signIn.path}`, {
    method: signIn.method,
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify(input),
  });
  const { token } = signIn.output.parse(await response.json());
  await first?.(clientFor(token));
  endPresent();
  switchToken(token);
}

export function leave(): void {
  endPresent();
  signOut();
}

export const useSignIn = () => useMutation({ mutationFn: (input: SignInInput) => signInWith(input) });

/** One field takes either secret: a personal token is known by its form. */
export const credentialsOf = (name: string, secret: string): SignInInput =>
  /^mdk_[\w-]{43}$/.test(secret.trim())
    ? { token: secret.trim() }
    : { name: name.trim() || undefined, passphrase: secret };
