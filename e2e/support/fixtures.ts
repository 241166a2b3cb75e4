// What a Vitest test makes for itself, and what is taken away when it ends.
import { onTestFinished } from 'vitest';
import { removeFolder, scratchFolder } from './app.ts';
import { equip, startToolServer } from './tool-server.ts';

export function scratch() {
  const folder = scratchFolder();
  onTestFinished(() => removeFolder(folder));
  return folder;
}

/** A new agent that may call all the tools of a new server, `ops`. */
export async function agentWithTools(app, settings = {}) {
  const { owner } = app;
  const [agent, upstream] = await Promise.all([app.agent(), startToolServer()]);
  onTestFinished(upstream.close);
  const server = await equip(app, agent, upstream, settings);
  const { space } = agent;
  const place = { space, session: 'work' };
  return {
    agent,
    upstream,
    server,
    space,
    place,
    call: (tool, args = {}) => agent.post('/tools/call', { ...place, tool, arguments: args }),
    find: async (query) => (await agent.post('/tools/find', { ...place, query })).items,
    run: (procedure, args = {}, more = {}) =>
      agent.post('/procedures/run', { ...place, procedure, arguments: args, ...more }),
    write: (name, body, tools = 'ops.find_service') =>
      owner.post('/procedures', {
        space,
        code: `// ${name}(): A job\n// Tools: ${tools}\nexport default async (_, call) => { ${body} }`,
      }),
    tool: async (text) => (await owner.post('/tools/search', { space, text })).items[0],
  };
}
