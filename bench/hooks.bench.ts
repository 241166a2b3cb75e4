// npm run bench -- hooks [RUNS]
// How long Claude Code waits for `memdesk hook`, from the start of the process to its end.
import { spawnSync } from 'node:child_process';
import { CLI, spawnApp } from '../e2e/support/runtime.ts';
import { scratchHome } from '../e2e/support/scratch-home.ts';

const RUNS = Number(process.argv[2] ?? 40);
const MEMORIES = 1000;

const home = scratchHome();
const app = await spawnApp({ env: home.env });
try {
  const agent = await app.agent('coder', ['default']);
  const text = (index) =>
    `Service ${index} listens on port ${8000 + index} and belongs to team ${index % 17}.`;
  const memories = Array.from({ length: MEMORIES }, (_, index) => ({
    space: agent.space,
    text: text(index),
  }));
  await app.owner.post('/memories/batch', { memories });

  const hookOn = (dataDir) => [CLI, 'hook', '--data-dir', dataDir];
  const tool = {
    hook_event_name: 'PostToolUse',
    tool_name: 'Bash',
    tool_response: { stdout: text(1).repeat(40) },
  };
  const cases = {
    'Node alone': [['-e', ''], {}],
    'memdesk down': [hookOn(home.folder), tool],
    UserPromptSubmit: [
      hookOn(app.dataDir),
      { hook_event_name: 'UserPromptSubmit', prompt: 'Who owns service 7?' },
    ],
    PostToolUse: [hookOn(app.dataDir), tool],
    Stop: [hookOn(app.dataDir), { hook_event_name: 'Stop', last_assistant_message: 'Team 7 does.' }],
  };
  const env = { ...process.env, ...home.env, MEMDESK_TOKEN: agent.token };
  const times = Object.fromEntries(Object.keys(cases).map((name) => [name, []]));
  // The cases take turns, so that a busy moment weighs on all alike.
  for (let run = 0; run < RUNS; run++) {
    for (const [name, [args, event]] of Object.entries(cases)) {
      const input = JSON.stringify({ ...event, session_id: `session-${run}`, cwd: home.folder });
      const started = performance.now();
      const { status, stdout } = spawnSync(process.execPath, args, { input, env, encoding: 'utf8' });
      times[name].push(performance.now() - started);
      if (status !== 0 || stdout.includes('systemMessage')) throw new Error(`${name} failed: ${stdout}`);
    }
  }
  const quantile = (values, share) =>
    Math.round(values.toSorted((a, b) => a - b)[Math.floor(values.length * share)]);
  console.table(
    Object.entries(times).map(([name, values]) => ({
      name,
      'median ms': quantile(values, 0.5),
      'p95 ms': quantile(values, 0.95),
    })),
  );
} finally {
  await app.close();
  home.remove();
}
