// Scripted episodes for consolidation: three planted patterns, each in five wordings, among several kinds of noise.

/** A seeded stream of numbers from 0 to 1 (a Lehmer generator). */
export function seeded(seed) {
  let state = (seed * 2_654_435_761) % 2_147_483_647 || 1;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

export const PLANTED = {
  disk: {
    taskType: 'deploy',
    failures: [
      'deploy of $service failed with insufficient disk space on $host',
      'ENOSPC: no space left on device while writing $path',
      'the release $id aborted because the disk on $host was full',
      '$host ran out of disk space unpacking $path',
      'could not copy the $service build, only $n MB of disk space free',
    ],
    fixes: [
      'cleared the old logs under $path and deployed again',
      'deleted $n GB of old log files',
      'removed rotated logs on $host to free space',
      'ran cleanup_old_logs and retried',
      'pruning old logs freed $n GB',
    ],
  },
  lock: {
    taskType: 'migrate',
    failures: [
      'migration $id failed with a lock timeout on the $service table',
      'ALTER TABLE hung waiting for a lock held by session $n',
      'could not obtain the lock for $path, the migration timed out',
      'the $service schema migration was blocked by a table lock',
      'error: canceling statement due to lock timeout in migration $id',
    ],
    fixes: [
      'paused the background workers and ran the migration again',
      'stopped the $n queue workers first',
      'scaled the workers down to zero before migrating',
      'pausing the $service workers released it',
      'drained and paused the worker pool on $host',
    ],
  },
  token: {
    taskType: 'sync',
    failures: [
      'the $service API returned 401 Unauthorized, token expired',
      'request $id was rejected because the access token had expired',
      'sync of $path failed with HTTP 401 invalid token',
      'authentication error from $host: expired OAuth token',
      'got a 401 from $service with an expired bearer token',
    ],
    fixes: [
      'refreshed the OAuth token and repeated the request',
      'used the refresh token to get a new access token',
      'called /oauth/refresh for fresh credentials',
      'refreshing the credentials in $path',
      'requested a new token through the refresh flow',
    ],
  },
};

const ONE_OFFS = `
the linter rejected an unused import in $path | dropped the import
the $service chart crashed on an empty series | added a guard for empty data
DNS lookup for $host failed | corrected the resolver address
the PDF export threw a font error | installed the Noto fonts
webhook $id was refused with a bad signature | copied the new signing secret
the $service image build failed on a missing header | installed libpq-dev
a unit test broke after the clocks changed | froze the clock in the test
the CSV import failed on a stray quote in $path | escaped the quote
the $service pod was killed for memory | raised its limit to $n MB
git push was rejected as not fast-forward | rebased onto main
the TLS certificate of $host had expired | renewed it with certbot
npm install failed with ERESOLVE | pinned the peer dependency
port $n was in use, so the server could not start | ended the stray process
the cron job was missing its PATH | set PATH in the crontab
email to customer $n bounced with an error | corrected the address
the $service queue stalled on a poison message | moved it to the dead letters
the search index was corrupt after a power cut | rebuilt the index
a Terraform plan failed on a renamed module | moved the state entry
the upload exceeded the size limit | split the archive in parts
permission denied reading $path | changed the owner of the folder
the $service report threw a division by zero | skipped empty months
the cache returned invalid JSON for $id | flushed that key
a deadlock in the nightly rollup | sorted the updates by key
the browser test could not find the button | updated the selector
the regex hung on a long line | bounded the repetition
the backup failed because the bucket was renamed | pointed it at the new bucket
the $service health check timed out at start | lengthened the grace period
a merge conflict in $path | kept both changes
the compiler failed on a circular type | split the interface
translations were missing for Polish | exported the catalogue again`
  .trim()
  .split('\n')
  .map((line) => line.split(' | '));

/** One failure that keeps coming back, and that no fix puts right twice. */
const FLAKY = 'the end-to-end suite failed at random on shard $n';
const FLAKY_FIXES = [
  'rebooted the runner',
  'upgraded the browser',
  'reordered the fixtures',
  'disabled animations',
  'doubled the viewport',
  'muted the telemetry',
  'swapped the base image',
  'seeded the faker',
];
const CHORES = [
  'Reviewed pull request $n for $service',
  'Deployed $service release $id to $host without errors',
  'Wrote the weekly report on $service',
  'Rotated the logs of $host',
  'Answered ticket $id about $service',
  'Ran migration $id on the $service table',
  'Synced $path with the $service API',
];
const FRAMES = [
  'FAILURE. Fixed by this: FIX.',
  'FAILURE; FIX, and it worked.',
  'While on ticket $id, FAILURE. FIX. After that it succeeded.',
  'FAILURE, so we FIX.',
  'Working on $service today. FAILURE. The fix: FIX.',
];

/** 200 memories to write, each with the `pattern` that was planted in it, if any. Half are plain prose. */
export function scriptedEpisodes(seed, each = 12) {
  const random = seeded(seed);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const number = () => 1000 + Math.floor(random() * 9000);
  function episode(failure, fix, { pattern = undefined, taskType = 'chore' } = {}) {
    const service = pick(['billing', 'search', 'checkout', 'accounts', 'shipping', 'catalog']);
    const particulars = {
      service: () => service,
      host: () => `${pick(['web', 'db', 'edge'])}-${number()}`,
      path: () =>
        `/${pick(['var', 'srv', 'opt'])}/${service}/${number()}/${pick(['data', 'main', 'out', 'tmp'])}`,
      id: () => (number() * 7919).toString(16).replace(/^/, 'r1'),
      n: number,
    };
    const fill = (text) => text.replace(/\$(\w+)/g, (_, name) => particulars[name]());
    const goal = fill(`Task $id for $service`);
    if (fix === undefined)
      return { pattern, memory: { kind: 'episode', text: `${fill(failure)}. ${goal}.` } };
    const [failed, worked] = [fill(failure), fill(fix)];
    const memory =
      random() < 0.5
        ? { text: fill(pick(FRAMES)).replace('FAILURE', failed).replace('FIX', worked) }
        : {
            text: `${goal}: ${failed}; ${worked}`,
            attributes: { taskType, outcome: 'success', failed, worked },
          };
    return { pattern, memory: { kind: 'episode', ...memory } };
  }
  const times = (count, make) => Array.from({ length: count }, make);
  const episodes = [
    ...Object.entries(PLANTED).flatMap(([pattern, { failures, fixes, taskType }]) =>
      times(each, () => episode(pick(failures), pick(fixes), { pattern, taskType })),
    ),
    ...ONE_OFFS.flatMap(([failure, fix]) => times(pick([1, 2]), () => episode(failure, fix))),
    ...FLAKY_FIXES.map((fix) => episode(FLAKY, fix)),
    ...times(30, () => episode(pick(ONE_OFFS)[0], pick(FLAKY_FIXES))),
  ];
  episodes.push(...times(200 - episodes.length, () => episode(pick(CHORES))));
  return episodes
    .map((one) => ({ one, place: random() }))
    .sort((a, b) => a.place - b.place)
    .map(({ one }) => one);
}
