import { Actors } from '../actors/actors.ts';
import { readOwnerToken } from '../actors/owner-token.ts';
import { connectTo } from '../cli/connection.ts';
import type { Core } from '../core/core.ts';
import { playDeployment } from './deployment.ts';
import { playOperations } from './operations.ts';
import { playSupport } from './support.ts';

/** Fills a new demo folder through the API, as any other program would. One that was used is left alone. */
export async function fillDemo(core: Core): Promise<void> {
  const { url, dataDir } = core.environment;
  const token = readOwnerToken(dataDir);
  if (!token || core.use(Actors).agents().length > 0) return;
  const owner = connectTo(url, token, 'http');
  await playSupport(owner);
  await playDeployment(owner);
  await playOperations(owner);
}
