// Installs memdesk outside the checkout in each way that it ships, and runs the main job there.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { commandOf, ensureBrowser, installAndBuild, npmCommand, root } from './setup.js';

const isWindows = process.platform === 'win32';
const scratch = mkdtempSync(join(tmpdir(), 'memdesk-install-'));

const output = (cwd, program, args, env = {}) =>
  execFileSync(program, args, {
    cwd,
    env: { ...process.env, ...env },
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
  });
const npm = (cwd, ...args) => output(cwd, ...npmCommand(['--loglevel=error', ...args]));
const fileIn = (folder, ending) =>
  join(
    folder,
    readdirSync(folder).find((name) => name.endsWith(ending)),
  );
const cliIn = (project) => join(project, 'node_modules', 'memdesk', 'bin', 'memdesk.js');

function install(name, source) {
  const project = join(scratch, name);
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{ "private": true, "type": "module" }\n');
  npm(project, 'install', '--no-audit', '--no-fund', source);
  return project;
}

async function withRuntime(project, job) {
  const dataDir = mkdtempSync(join(scratch, 'data-'));
  const serve = [cliIn(project), 'serve', '--data-dir', dataDir, '--port', '0', '--json'];
  const runtime = spawn(process.execPath, serve, { cwd: project, stdio: ['ignore', 'pipe', 'inherit'] });
  const ended = once(runtime, 'exit');
  try {
    const [line] = await Promise.race([once(createInterface(runtime.stdout), 'line'), ended]);
    assert.equal(typeof line, 'string', 'memdesk serve ended before it was ready.');
    const token = readFileSync(join(dataDir, 'owner.token'), 'utf8').trim();
    await job(dataDir, { MEMDESK_URL: JSON.parse(line).url, MEMDESK_TOKEN: token });
  } finally {
    runtime.kill();
    await ended;
  }
}

async function checkInspector(url) {
  const page = await (await fetch(url)).text();
  const script = await fetch(new URL(/src="([^"]+\.js)"/.exec(page)[1], url));
  assert.match(script.headers.get('content-type'), /javascript/);
}

/** Fails to compile if the client's types are missing, or are all `any`. */
function checkTypes(project) {
  const use =
    "import { Memdesk } from 'memdesk/client';\n// @ts-expect-error\nnew Memdesk().remember('a', { kind: 'no such kind' });\n";
  writeFileSync(join(project, 'use.ts'), use);
  const options = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', 'use.ts'];
  output(project, process.execPath, [commandOf('typescript', 'tsc'), ...options]);
}

function checkPackage(project) {
  checkTypes(project);
  copyFileSync(join(root, 'scripts/main-job/job.mjs'), join(project, 'job.mjs'));
  writeFileSync(join(project, 'notes.csv'), 'text\nThe office closes at six.\n');
  return withRuntime(project, async (dataDir, env) => {
    output(project, process.execPath, ['job.mjs', cliIn(project), dataDir], env);
    const imported = npm(
      project,
      'exec',
      '--no',
      '--',
      'memdesk',
      'import',
      'notes.csv',
      '--data-dir',
      dataDir,
      '--json',
    );
    assert.equal(JSON.parse(imported).count, 1);
    await checkInspector(env.MEMDESK_URL);
  });
}

function checkWheel(project) {
  output(scratch, isWindows ? 'python' : 'python3', ['-m', 'venv', 'venv']);
  const python = join(scratch, 'venv', isWindows ? 'Scripts' : 'bin', 'python');
  const pip = (...args) =>
    output(scratch, python, ['-m', 'pip', '--quiet', '--disable-pip-version-check', ...args]);
  pip('wheel', '--no-deps', '--wheel-dir', scratch, join(root, 'clients', 'python'));
  pip('install', fileIn(scratch, '.whl'));
  copyFileSync(join(root, 'scripts/main-job/job.py'), join(scratch, 'job.py'));
  return withRuntime(project, (_dataDir, env) => output(scratch, python, ['job.py'], env));
}

installAndBuild();
await ensureBrowser();
try {
  npm(root, 'pack', '--pack-destination', scratch);
  const packed = install('packed', fileIn(scratch, '.tgz'));
  await checkPackage(packed);
  console.log('passed  the package from npm pack');
  await checkWheel(packed);
  console.log('passed  the Python wheel');
  const commit = output(root, 'git', ['rev-parse', 'HEAD']).trim();
  await checkPackage(install('cloned', `git+${pathToFileURL(root.replace(/[\\/]$/, ''))}#${commit}`));
  console.log('passed  an install from the git URL of the last commit');
} finally {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 10 });
}
