import { canBeArchived, MOST_DAYS, RetainedKind, type RetentionRule } from '../../shared/api/retention.ts';
import { capitalize, NumberField, Table } from '../ui/index.ts';

type Age = 'archiveAfterDays' | 'purgeAfterDays';

const LABELS: Partial<Record<RetainedKind, string>> = { turn: 'Turn, summary' };

interface Props {
  rules: readonly RetentionRule[];
  isReadOnly: boolean;
  onChange: (rules: RetentionRule[]) => void;
}

export function RetentionRulesTable({ rules, isReadOnly, onChange }: Props) {
  const ruleFor = (kind: RetainedKind) => rules.find((rule) => rule.kind === kind) ?? { kind };

  function set(changed: RetainedKind, age: Age, days: number) {
    const all = RetainedKind.options.map((kind) =>
      kind === changed ? { ...ruleFor(kind), [age]: Number.isNaN(days) ? undefined : days } : ruleFor(kind),
    );
    onChange(all.filter((rule) => rule.archiveAfterDays || rule.purgeAfterDays));
  }

  const field = (kind: RetainedKind, age: Age, verb: string) =>
    isReadOnly ? (
      (ruleFor(kind)[age] ?? <span className="muted">never</span>)
    ) : (
      <NumberField
        label={`${verb} ${kind} after, in days`}
        hideLabel
        width={96}
        placeholder="never"
        minValue={1}
        maxValue={MOST_DAYS}
        step={1}
        value={ruleFor(kind)[age] ?? Number.NaN}
        onChange={(days) => set(kind, age, days)}
      />
    );
  return (
    <Table
      label="Retention rules"
      items={RetainedKind.options}
      keyOf={(kind) => kind}
      columns={[
        { title: 'Kind', cell: (kind) => LABELS[kind] ?? capitalize(kind) },
        {
          title: 'Archive after',
          width: 112,
          cell: (kind) => canBeArchived(kind) && field(kind, 'archiveAfterDays', 'Archive'),
        },
        { title: 'Purge after', width: 112, cell: (kind) => field(kind, 'purgeAfterDays', 'Purge') },
      ]}
    />
  );
}
