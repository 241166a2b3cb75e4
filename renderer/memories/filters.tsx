import { X } from 'lucide-react';
import { Kind, Status } from '../../shared/vocabulary.ts';
import { type Params, useRouteParams } from '../navigation/index.ts';
import { Button, Checkbox, capitalize, Select, UserLine } from '../ui/index.ts';
import styles from './memories.module.css';

/** What is in use, or may come to be. */
const CURRENT: Status[] = ['active', 'pending', 'quarantined'];
/** A purged memory has nothing to list. */
const Listed = Status.exclude(['purged']);

const KIND_OPTIONS = [
  { value: 'any', label: 'Any kind' },
  ...Kind.options.map((value) => ({ value, label: capitalize(value) })),
];
const STATUS_OPTIONS = [
  { value: 'current', label: 'Current' },
  { value: 'any', label: 'Any status' },
  ...Listed.options.map((value) => ({
    value,
    label: value === 'pending' ? 'Awaiting review' : capitalize(value),
  })),
];

export const NO_FILTERS: Params = {
  kind: undefined,
  status: undefined,
  pinned: undefined,
  author: undefined,
  subject: undefined,
  folder: undefined,
};

/** The route's filters, as the search takes them. */
export function useFilters() {
  const [params] = useRouteParams();
  const kind = Kind.safeParse(params.kind).data;
  const status = Listed.safeParse(params.status).data;
  const unnamed = params.status === 'any' ? Listed.options : CURRENT;
  return {
    kinds: kind && [kind],
    statuses: status ? [status] : unnamed,
    pinned: params.pinned === '1' || undefined,
    author: params.author,
  };
}

function Chip({ param, label, value }: { param: string; label: string; value: string }) {
  const [, setParams] = useRouteParams();
  return (
    <Button aria-label={`Remove the ${param} filter`} onPress={() => setParams({ [param]: undefined })}>
      {label}
      <strong className={`row ${styles.chip}`}>
        <UserLine text={value} />
      </strong>
      <X aria-hidden />
    </Button>
  );
}

export function Filters({ authorName, subject }: { authorName?: string; subject?: string }) {
  const [params, setParams] = useRouteParams();
  const { kinds, pinned, author } = useFilters();
  const status = STATUS_OPTIONS.find(({ value }) => value === params.status)?.value ?? 'current';
  return (
    <>
      <Select
        label="Kind"
        hideLabel
        width={120}
        options={KIND_OPTIONS}
        value={kinds?.[0] ?? 'any'}
        onChange={(kind) => setParams({ kind: kind === 'any' ? undefined : kind })}
      />
      <Select
        label="Status"
        hideLabel
        width={140}
        options={STATUS_OPTIONS}
        value={status}
        onChange={(chosen) => setParams({ status: chosen === 'current' ? undefined : chosen })}
      />
      <Checkbox isSelected={pinned === true} onChange={(isOn) => setParams({ pinned: isOn ? 1 : undefined })}>
        Pinned only
      </Checkbox>
      {author && <Chip param="author" label="Written by" value={authorName ?? author} />}
      {subject && <Chip param="subject" label="About" value={subject} />}
    </>
  );
}
