import { z } from 'zod';
import { ActorRef, NoInput } from './fields.ts';
import { access, operation } from './operation.ts';

/** The only request that needs no token: it trades the code of a link (`/#code=…`) for one. */
export const signIn = {
  method: 'POST',
  path: '/sign-in',
  input: z.strictObject({ code: z.string().max(128) }),
  output: z.object({ token: z.string(), person: ActorRef }),
} as const;

export const createSignInLink = operation({
  method: 'POST',
  path: '/sign-in/links',
  summary: 'Make a link that opens the inspector as the caller, once',
  roles: access.people,
  effect: 'read',
  input: NoInput,
  output: z.object({ signIn: z.string() }),
});
