// npm run stress -- [--kills 200] [--seed 1]
import { parseArgs } from 'node:util';
import { stress } from '../e2e/support/stress.ts';

const { values } = parseArgs({
  options: { kills: { type: 'string', default: '200' }, seed: { type: 'string', default: '1' } },
});
const [kills, seed] = [Number(values.kills), Number(values.seed)];
if (![kills, seed].every((value) => Number.isInteger(value) && value >= 0 && value <= 10_000)) {
  console.error('--kills and --seed take whole numbers up to 10000.');
  process.exit(1);
}

const { replies, purges, receipts } = await stress({ kills, seed, report: console.log });
console.log(
  `Seed ${seed}: ${kills} kills, ${replies} replies, ${purges} purges, ${receipts} receipts. No acknowledged write was lost, no purged text came back, and no process was left.`,
);
