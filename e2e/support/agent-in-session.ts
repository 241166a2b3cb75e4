import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';

export const recount = (text) => countTokens(text, { disallowedSpecial: new Set() });

export const reasonFor = ({ leftOut }, { id }) => leftOut.find((item) => item.id === id)?.reason;

/** A new agent in a space of its own, with the requests of its session `run`. `write` is the owner's. */
export async function agentInSession(app) {
  const agent = await app.agent();
  const place = { space: agent.space, session: 'run' };
  return {
    agent,
    place,
    space: (await app.owner.post('/spaces', { name: agent.space })).id,
    write: (text, more = {}) => app.owner.post('/memories', { space: agent.space, text, ...more }),
    turn: (text, more = {}) => agent.post('/turns', { ...place, role: 'user', text, ...more }),
    context: (more = {}) => agent.post('/context', { ...place, ...more }),
  };
}
