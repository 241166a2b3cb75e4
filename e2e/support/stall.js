// Preloaded into a runtime, this keeps it from opening a file for as long as FILE.stall exists.
import { existsSync, promises } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { setTimeout as pause } from 'node:timers/promises';

const { open } = promises;
promises.open = async (path, ...rest) => {
  while (existsSync(`${path}.stall`)) await pause(10);
  return open(path, ...rest);
};
syncBuiltinESMExports();
