// Preloaded into a runtime, it kills that process at the step of its next purge that CRASH_AT names.
import fs from 'node:fs';
import { ServerResponse } from 'node:http';
import { basename } from 'node:path';

const { openSync, writeSync } = fs;
const { writeHead } = ServerResponse.prototype;
const names = new Map();
let isPurging = false;
let keyWrites = 0;

function step(name) {
  if (name === process.env.CRASH_AT) process.kill(process.pid, 'SIGKILL');
}

fs.openSync = (path, ...rest) => {
  const file = openSync(path, ...rest);
  names.set(file, basename(String(path)));
  return file;
};

fs.writeSync = (file, bytes, ...rest) => {
  const name = names.get(file) ?? '';
  if (name.endsWith('.log') && bytes.includes('"purge.completed"')) {
    isPurging = true;
    const [offset, length, position] = rest;
    step('before the journal');
    writeSync(file, bytes, offset, length >> 1, position);
    step('inside the journal');
  }
  if (isPurging && name === 'items.a')
    step(++keyWrites === 1 ? 'before the keys' : 'inside the first key file');
  if (isPurging && name === 'items.b') step('between the key files');
  return writeSync(file, bytes, ...rest);
};

const { fdatasyncSync } = fs;
fs.fdatasyncSync = (file) => {
  fdatasyncSync(file);
  if (isPurging && names.get(file) === 'items.b') step('before the database');
};

ServerResponse.prototype.writeHead = function (...given) {
  if (isPurging) step('before the reply');
  return writeHead.apply(this, given);
};
