import { Argument, type Command, InvalidArgumentError } from 'commander';
import { getMemory } from '../../../shared/api/memories.ts';
import * as api from '../../../shared/api/review.ts';
import { describeFinding } from '../../../shared/findings.ts';
import { limits } from '../../../shared/limits.ts';
import { explainRule } from '../../../shared/policy.ts';
import { excerpt, plural } from '../../../shared/text.ts';
import { type Connection, connect } from '../connection.ts';
import { addClientOptions, type ClientOptions, repeated, wholeNumber } from '../options.ts';
import { print, table } from '../output.ts';

type ListOptions = ClientOptions & { space?: string; limit?: number; cursor?: string };
type DecideOptions = ClientOptions & { reason?: string; text?: string; over?: number; replace?: string[] };
type Ref = { id: string; version?: number };

const REF_HELP = 'such as mem_12, or mem_12@3 for one version';
const refOf = ({ id, version }: Required<Ref>) => `${id}@${version}`;
const short = (text: string) => excerpt(text, 60);
const indented = (text: string) => text.replace(/^/gm, '  | ');

function parseRef(text: string): Ref {
  const [, id, version] = /^(mem_\d+)(?:@(\d+))?$/.exec(text) ?? [];
  if (!id) throw new InvalidArgumentError(`Give a memory's id, ${REF_HELP}.`);
  return { id, version: version === undefined ? undefined : Number(version) };
}

async function waitingRef(connection: Connection, text: string): Promise<Required<Ref>> {
  const { id, version } = parseRef(text);
  return { id, version: version ?? (await connection.call(api.getReviewDetail, { id })).proposal.version };
}

async function activeRef(connection: Connection, text: string): Promise<Required<Ref>> {
  const { id, version } = parseRef(text);
  return { id, version: version ?? (await connection.call(getMemory, { id })).version };
}

function pageInWords(
  next: string | undefined,
  empty: string,
  heading: string[],
  rows: (string | number)[][],
) {
  if (rows.length === 0) return empty;
  return [...table([heading, ...rows]), ...(next ? [`There are more: add --cursor ${next}.`] : [])];
}

function detailInWords({ id, row, proposal, current, pinned, sources, rivals }: api.ReviewDetail): string[] {
  const { version, change, author, at, tokens, findings, path, subjects, attributes } = proposal;
  const what = change === 'text' ? row.kind : `request to ${change} a ${row.kind}`;
  return [
    `${refOf({ id, version })}: ${what} by ${author.name} in ${row.space.name}, ${at}`,
    `${plural(tokens, 'token')}${pinned ? ', in every context' : ''}; proposed ${plural(row.count, 'time')}.`,
    explainRule(proposal.rule ?? 'default'),
    ...findings.map(
      (finding) => `${describeFinding(finding)}${finding.memory ? ` (${finding.memory})` : ''}.`,
    ),
    ...(proposal.untrusted ? ["It derives from a tool's result, which is untrusted."] : []),
    ...(current ? [`Now, as version ${current.version}:`, indented(current.text)] : []),
    'Proposed:',
    indented(proposal.text),
    ...(path || subjects.length > 0 || attributes
      ? [indented(JSON.stringify({ path, subjects, attributes }))]
      : []),
    ...rivals.flatMap((rival) => [`Its ${rival.overlap}, ${refOf(rival)}:`, indented(rival.text)]),
    ...sources.flatMap((source) => [
      `Source ${source.id} (${source.what}):`,
      indented(source.text ?? '(purged)'),
    ]),
  ];
}

const decide = (decision: 'approve' | 'reject') => async (refs: string[], options: DecideOptions) => {
  const connection = connect(options);
  const { reason, text, over } = options;
  if (refs.length > 1 && (text ?? over ?? options.replace)) {
    throw new Error('--text, --over and --replace go with one proposal at a time.');
  }
  const replace =
    options.replace && (await Promise.all(options.replace.map((ref) => activeRef(connection, ref))));
  const rows = await Promise.all(
    refs.map(async (ref) => ({ ...(await waitingRef(connection, ref)), text, over, replace })),
  );
  const reply = await connection.call(api.decideRows, { decision, rows, reason });
  const done = decision === 'approve' ? 'Approved' : 'Rejected';
  print(options, reply, ({ results }) =>
    results.map(({ id, receipt, note = '', problem }) =>
      problem ? `${id}: ${problem.detail}` : `${done} ${id} (receipt ${receipt}). ${note}`.trim(),
    ),
  );
  if (reply.results.some(({ problem }) => problem)) process.exitCode = 1;
};

export default function addReview(program: Command): void {
  const review = program.command('review').description('list and decide what waits for review');
  const command = (usage: string, description: string, isDefault = false) =>
    addClientOptions(review.command(usage, { isDefault })).description(description);
  const listing = (usage: string, description: string, isDefault = false) =>
    command(usage, description, isDefault)
      .option('--space <space>', 'one space (default: all)')
      .option('--limit <number>', 'the most rows (default: 100)', wholeNumber(1, limits.pageSize))
      .option('--cursor <cursor>', 'where to go on from');
  const pageOf = ({ space, limit, cursor }: ListOptions) => ({ space, limit, cursor });

  listing('list', 'list the rows that wait, oldest first', true).action(async (options: ListOptions) =>
    print(options, await connect(options).call(api.listReview, pageOf(options)), ({ items, next }) =>
      pageInWords(
        next,
        'Nothing waits for review.',
        ['PROPOSAL', 'SINCE', 'SPACE', 'BY', 'KIND', 'TIMES', 'FINDINGS', 'TEXT'],
        items.map((row) => [
          refOf(row),
          row.at.slice(0, 10),
          row.space.name,
          row.author.name,
          row.change === 'text' ? row.kind : `${row.change} ${row.kind}`,
          row.count,
          [...new Set(row.findings.map(({ kind }) => kind))].join(',') || '-',
          short(row.text),
        ]),
      ),
    ),
  );

  command('show', 'show a proposal with its findings, rivals and source')
    .argument('<proposal>', REF_HELP, parseRef)
    .action(async (ref: Ref, options: ClientOptions) =>
      print(options, await connect(options).call(api.getReviewDetail, ref), detailInWords),
    );

  command('approve', 'approve rows')
    .argument('<proposal...>', REF_HELP)
    .option('--reason <reason>', 'why; the agent can read it')
    .option('--text <text>', 'approve it with this text instead')
    .option('--replace <memory>', 'archive this rival; may be repeated', repeated)
    .option('--over <version>', 'replace this newer version knowingly', wholeNumber(1, 2 ** 31))
    .action(decide('approve'));

  command('reject', 'reject rows')
    .argument('<proposal...>', REF_HELP)
    .option('--reason <reason>', 'why; the agent can read it')
    .action(decide('reject'));

  listing('decisions', 'list past decisions, newest first').action(async (options: ListOptions) =>
    print(options, await connect(options).call(api.listDecisions, pageOf(options)), ({ items, next }) =>
      pageInWords(
        next,
        'Nothing has been decided yet.',
        ['RECEIPT', 'PROPOSAL', 'DECISION', 'BY', 'TEXT'],
        items.map((one) => [one.receipt, refOf(one), one.decision, one.by.name, short(one.text)]),
      ),
    ),
  );

  command('undo <receipt...>', 'take decisions back').action(
    async (given: string[], options: ClientOptions) => {
      const receipts = given.map(wholeNumber(1, 2 ** 31));
      const reply = await connect(options).call(api.undoDecisions, { receipts });
      print(options, reply, ({ undone }) => `Undid ${plural(undone, 'decision')}.`);
    },
  );

  listing('overlaps', 'list active memories that repeat or contradict each other').action(
    async (options: ListOptions) =>
      print(options, await connect(options).call(api.listOverlaps, pageOf(options)), ({ items, next }) =>
        pageInWords(
          next,
          'No active memories overlap.',
          ['OVERLAP', 'OLDER', 'TEXT', 'NEWER', 'TEXT'],
          items.map(({ overlap, older, newer }) => [
            overlap,
            refOf(older),
            short(older.text),
            refOf(newer),
            short(newer.text),
          ]),
        ),
      ),
  );

  command('keep', 'settle an overlap; the memory that is not kept is archived')
    .addArgument(new Argument('<which>').choices(api.settleOverlap.input.shape.keep.options))
    .argument('<older>', REF_HELP)
    .argument('<newer>', REF_HELP)
    .action(async (keep: 'older' | 'newer' | 'both', one: string, other: string, options: ClientOptions) => {
      const connection = connect(options);
      const [older, newer] = [await activeRef(connection, one), await activeRef(connection, other)];
      const reply = await connection.call(api.settleOverlap, { older, newer, keep });
      print(
        options,
        reply,
        ({ receipt }) => `Kept ${keep === 'both' ? keep : `the ${keep}`} (receipt ${receipt}).`,
      );
    });
}
