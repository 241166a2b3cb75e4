import { type Command, InvalidArgumentError } from 'commander';
import type { Page } from '../../shared/api/fields.ts';
import { addClientOptions, type ClientOptions } from './options.ts';
import { table } from './output.ts';

/** For an option such as `--env NAME=VALUE`. A bare name takes its value from this shell, and stays out of its history. */
export function pair(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [name = '', ...rest] = text.split('=');
  const value = rest.length > 0 ? rest.join('=') : process.env[name];
  if (value === undefined) throw new InvalidArgumentError('Give NAME=VALUE.');
  return { ...earlier, [name]: value };
}

export function jsonObject(text: string): Record<string, unknown> {
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError('Give a JSON object.');
  }
}

export const pageInWords =
  <Item>(whenEmpty: string, cells: (item: Item) => (string | number)[]) =>
  ({ items, next }: Page<Item>): string | string[] =>
    items.length > 0
      ? [...table(items.map(cells)), ...(next ? [`For more: --cursor ${next}`] : [])]
      : whenEmpty;

export type SpaceOptions = ClientOptions & { space?: string; cursor?: string };

export const inSpace = (command: Command): Command =>
  addClientOptions(command).option('--space <space>', 'the space (default: "default")');

export const listOf = (parent: Command, name = 'list'): Command =>
  inSpace(parent.command(name, { isDefault: name === 'list' })).option(
    '--cursor <cursor>',
    'where to go on from',
  );

export const publishedInWords = ({ proposed, unchanged }: { proposed: number; unchanged: number }): string =>
  `${proposed} now in review there, ${unchanged} unchanged.`;
