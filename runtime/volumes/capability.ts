import { realpath, stat } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import { instant, paginate } from '../../shared/api/fields.ts';
import * as api from '../../shared/api/volumes.ts';
import { invalid, notFound, Problem } from '../../shared/problem.ts';
import { memoryConfirmed, volumeMounted, volumeUnmounted } from '../../shared/receipts/volumes.ts';
import { isUnder } from '../../shared/text.ts';
import { Actors } from '../actors/actors.ts';
import { recordCall } from '../calls/record.ts';
import type { Core } from '../core/core.ts';
import { type Capability, handle } from '../core/handler.ts';
import { Settings } from '../core/settings.ts';
import { countTokens } from '../core/tokens.ts';
import { currentVersion } from '../memories/decisions.ts';
import { Guards } from '../memories/guards.ts';
import { Memories } from '../memories/memories.ts';
import { type Filed, inService } from '../memories/memory.ts';
import { Procedures } from '../procedures/procedures.ts';
import { Sessions } from '../sessions/sessions.ts';
import { Spaces } from '../spaces/spaces.ts';
import { Catalogue } from '../tools/catalogue.ts';
import { MirroredFiles } from './files.ts';
import { isInside } from './folder-files.ts';
import { FolderMirror } from './folders.ts';
import { volumeTool } from './mcp-tools.ts';
import { Publisher } from './publisher.ts';
import { firstLine, RULES, Volumes, volumeOf } from './volumes.ts';

const MOST_STALE = 100;
/** Characters of whole texts in one reply. Past it, an entry is given by its first line. */
const MOST_REPLY_LENGTH = 2 ** 21;

const byName = ([one]: [string, unknown], [other]: [string, unknown]) => one.localeCompare(other);

async function checkFolder(folder: string, dataDir: string): Promise<void> {
  const stats = isAbsolute(folder) ? await stat(folder).catch(() => undefined) : undefined;
  if (!stats?.isDirectory()) throw invalid('folder', 'must be the full path of a folder that exists.');
  const [real, data] = await Promise.all([realpath(folder), realpath(dataDir)]);
  if (isInside(real, data) || isInside(data, real))
    throw invalid('folder', "must not hold memdesk's data folder, or be in it.");
}

export default function volumesCapability(core: Core): Capability {
  const volumes = core.use(Volumes);
  const files = core.use(MirroredFiles);
  const publisher = core.use(Publisher);
  const catalogue = core.use(Catalogue);
  const procedures = core.use(Procedures);
  const memories = core.use(Memories);
  const guards = core.use(Guards);
  const sessions = core.use(Sessions);
  const spaces = core.use(Spaces);
  const actors = core.use(Actors);
  const mirrors = new Map<string, FolderMirror>();
  const spacesWithRules = new Set<string>();
  core.use(Settings).changed.listen((key, space) => key === RULES.key && space && spacesWithRules.add(space));

  /** Starts, changes or ends the watch, to match the volume's rules. */
  async function follow(space: string, name: string): Promise<void> {
    const { folder } = volumes.rules(space, name);
    const key = `${space} ${name}`;
    const before = mirrors.get(key);
    if (before?.folder === folder) return before?.sync();
    const mirror = folder === undefined ? undefined : new FolderMirror(core, space, name, folder);
    if (mirror) mirrors.set(key, mirror);
    else mirrors.delete(key);
    await before?.stop();
    await mirror?.sync();
  }

  function view(space: string, name: string, entries: readonly Filed[], stale: string[]): api.VolumeView {
    const state = mirrors.get(`${space} ${name}`)?.state;
    return {
      ...volumes.rules(space, name),
      name,
      entries: entries.length,
      tokens: entries.reduce((sum, { version }) => sum + version.tokens, 0),
      stale: stale.slice(0, MOST_STALE),
      sync: state && { ...state, at: instant(state.at) },
    };
  }

  return {
    handlers: [
      handle(api.listVolumes, (input, { actor }) => {
        const space = spaces.require(actor, input.space);
        const stale = [...memories.inSpace(space)].flatMap((memory) => {
          const file = inService(memory) && files.changedSource(memory);
          return file ? { id: memory.id, volume: volumeOf(file.versions[0].content.path) } : [];
        });
        return paginate([...volumes.contents(space)].sort(byName), input, ([name, entries]) =>
          view(
            space,
            name,
            entries,
            stale.flatMap(({ id, volume }) => (volume === name ? id : [])),
          ),
        );
      }),
      handle(api.setVolume, async ({ volume, space: named, folder, ...changes }, { actor, answer }) => {
        if (typeof folder === 'string') await checkFolder(folder, core.environment.dataDir);
        const reply = await answer((tx) => {
          const space = spaces.open(tx, actor, named);
          for (const agent of Object.keys(changes.agents ?? {})) actors.requireAgent(agent, 'agents');
          const before = volumes.rules(space, volume);
          const rules = {
            ...before,
            ...changes,
            folder: folder === null ? undefined : (folder ?? before.folder),
          };
          return { receipt: volumes.set(tx, space, volume, rules) };
        });
        await follow(spaces.require(actor, named), volume);
        return reply;
      }),
      handle(api.availableVolumes, (input, { actor, write }) =>
        write((tx) => {
          const place = sessions.enter(tx, actor, input);
          const rows = [...volumes.contents(place.space, actor.id)]
            .sort(byName)
            .flatMap(([name, entries]) => {
              const access = volumes.rightOf(actor.id, place.space, name);
              const { onDemand } = volumes.rules(place.space, name);
              const mounted = volumes.mountOf(place.session, name)?.mode;
              return access === 'none' ? [] : { name, entries: entries.length, access, onDemand, mounted };
            });
          const listed = paginate(rows, input, (row) => row);
          recordCall(tx, {
            ...place,
            via: 'volumes',
            items: [],
            tokens: countTokens(JSON.stringify(listed)),
          });
          return listed;
        }),
      ),
      handle(api.mountVolume, (input, { actor, answer }) =>
        answer((tx) => {
          const place = sessions.enter(tx, actor, input);
          const entries = volumes.contents(place.space, actor.id).get(input.volume);
          const right = volumes.rightOf(actor.id, place.space, input.volume);
          if (!entries || right === 'none') throw notFound('volume', 'volume');
          const mode = input.mode ?? right;
          if (mode === 'write' && right !== 'write')
            throw new Problem(403, 'read-only', 'mode: this volume can be mounted for reading only.', {
              field: 'mode',
            });
          const { seq } = tx.append(volumeMounted, {
            ...place,
            data: { mode },
            body: { name: input.volume },
          });
          return { receipt: seq, mode, entries: entries.length };
        }),
      ),
      handle(api.unmountVolume, (input, { actor, answer }) =>
        answer((tx) => {
          const place = sessions.enter(tx, actor, input);
          const mount = volumes.mountOf(place.session, input.volume);
          if (!mount) throw notFound('volume mounted in this session', 'volume');
          return { receipt: tx.append(volumeUnmounted, { ...place, target: mount.id, data: {} }).seq };
        }),
      ),
      handle(api.readVolume, (input, { actor, write }) =>
        write((tx) => {
          const place = sessions.enter(tx, actor, input);
          const entries = volumes.contents(place.space, actor.id).get(volumeOf(input.path) ?? '') ?? [];
          const found = entries.filter(({ version }) => isUnder(version.content.path ?? '', input.path));
          if (found.length === 0) throw notFound('memory at or under this path', 'path');
          let room = MOST_REPLY_LENGTH;
          const listed = paginate(found, input, ({ memory, version }) => {
            const { text, path = '' } = version.content;
            const range = path === input.path && text.length <= room ? undefined : firstLine(text);
            const given = text.slice(...(range ?? []));
            room -= given.length;
            const both = {
              id: memory.id,
              version: version.version,
              untrusted: version.untrusted || undefined,
              stale: guards.stale(memory),
            };
            return {
              item: { ...both, path, text: given, partial: given.length < text.length || undefined },
              record: {
                ...both,
                tokens: range ? countTokens(given) : version.tokens,
                why: range ? 'listed' : 'asked',
                range,
              },
            };
          });
          recordCall(tx, { ...place, via: 'read', items: listed.items.map(({ record }) => record) });
          return { ...listed, items: listed.items.map(({ item }) => item) };
        }),
      ),
      handle(api.listMounts, (input) => {
        const session = sessions.get(input.id);
        if (!session) throw notFound('session');
        const mounts = volumes.mounts(session.id);
        const contents = mounts.length > 0 ? volumes.contents(session.space, session.actor) : undefined;
        return paginate(mounts, input, ({ name, mode, seq }) => ({
          name,
          mode,
          entries: contents?.get(name)?.length ?? 0,
          receipt: seq,
        }));
      }),
      handle(api.confirmMemory, ({ id, version }, { actor, answer }) =>
        answer((tx) => {
          const memory = memories.require(actor, id);
          currentVersion(memory, version);
          return {
            receipt: tx.append(memoryConfirmed, { target: id, space: memory.space, data: { version } }).seq,
          };
        }),
      ),
      handle(api.publishVolume, (input, caller) => {
        const space = spaces.require(caller.actor, input.space);
        const entries = volumes.contents(space).get(input.volume);
        if (!entries) throw notFound('volume', 'volume');
        // A tool is its server's, and a trace holds what one space's tools returned.
        const own = entries
          .map(({ memory }) => memory)
          .filter((memory) => !catalogue.get(memory.id) && !procedures.isTrace(memory));
        return publisher.publish(caller, space, own, input.to);
      }),
    ],
    tools: [volumeTool],
    start() {
      for (const space of spacesWithRules)
        for (const { name } of volumes.declared(space)) void follow(space, name);
    },
    async stop() {
      await Promise.all([...mirrors.values()].map((mirror) => mirror.stop()));
    },
  };
}
