export { MemdeskError } from '../../clients/typescript/client.ts';
export { refresh } from './cache.ts';
export { operationQuery, useAction, useAll, useOperation, usePaged } from './hooks.ts';
export { useOnPurge } from './live.ts';
export { call, signOut, switchToken } from './session.ts';
export { useCaller, useCan, useSpace, useSpaces, useStatus } from './standing.ts';
