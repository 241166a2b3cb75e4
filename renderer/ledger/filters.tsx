import type { ReactNode } from 'react';
import { listAgents } from '../../shared/api/agents.ts';
import { listReceiptTypes } from '../../shared/api/ledger.ts';
import { listPeople } from '../../shared/api/people.ts';
import { Trigger } from '../../shared/vocabulary.ts';
import { useAll, useOperation } from '../data/index.ts';
import { Ref, useRouteParams } from '../navigation/index.ts';
import { Button, Checkbox, capitalize, type Option, Select, Toolbar } from '../ui/index.ts';
import { FilterChip } from './filter-chip.tsx';
import { RollbackButton } from './rollback.tsx';
import { TimeChip, TimeFilter } from './time-filter.tsx';
import { FILTER_PARAMS, useFilter } from './use-filter.ts';

const ANY = 'any';
const BY_ID = {
  session: 'In',
  involving: 'Involving',
  about: 'About',
  served: 'Given',
  source: 'Derived from',
};

function ParamSelect({
  name,
  label,
  any,
  options,
}: {
  name: string;
  label: string;
  any: string;
  options: Option<string>[];
}) {
  const [params, setParams] = useRouteParams();
  const value = params[name] ?? ANY;
  // A link can set a value that the list lacks, such as several types at once.
  const linked =
    value === ANY || options.some((one) => one.value === value)
      ? []
      : [{ value, label: value.includes(',') ? 'Several' : value }];
  return (
    <Select
      label={label}
      hideLabel
      width={120}
      options={[{ value: ANY, label: any }, ...linked, ...options]}
      value={value}
      onChange={(chosen) => setParams({ [name]: chosen === ANY ? undefined : chosen, receipt: undefined })}
    />
  );
}

function Choices() {
  const [params, setParams] = useRouteParams();
  const people = useAll(listPeople, {}).data ?? [];
  const agents = useAll(listAgents, {}).data ?? [];
  const types = useOperation(listReceiptTypes, {}, { live: false }).data?.items ?? [];
  const deeds = types.map(({ type, did }) => ({ value: type, label: capitalize(did) }));
  return (
    <>
      <ParamSelect
        name="actor"
        label="Who"
        any="Anyone"
        options={[...people, ...agents].map(({ id, name }) => ({ value: id, label: name }))}
      />
      <ParamSelect
        name="types"
        label="What"
        any="Anything"
        options={deeds.sort((a, b) => a.label.localeCompare(b.label))}
      />
      <ParamSelect
        name="trigger"
        label="Trigger"
        any="Any trigger"
        options={Trigger.options.map((value) => ({ value, label: capitalize(value) }))}
      />
      <TimeFilter />
      <Checkbox
        isSelected={Boolean(params.within)}
        onChange={(on) => setParams({ within: on ? 'space' : undefined })}
      >
        Only this space
      </Checkbox>
    </>
  );
}

function IdChip({ name, label }: { name: string; label: string }) {
  const [params, setParams] = useRouteParams();
  const id = params[name];
  return (
    id && (
      <FilterChip label={label} onRemove={() => setParams({ [name]: undefined })}>
        <Ref id={id} />
      </FilterChip>
    )
  );
}

/** `children` stand at the end of the first line. What narrows the list further has a second one. */
export function Filters({ children }: { children: ReactNode }) {
  const [params, setParams] = useRouteParams();
  const { isFiltered } = useFilter();
  const showAll = () => setParams(Object.fromEntries(FILTER_PARAMS.map((name) => [name, undefined])));
  return (
    <>
      <Toolbar>
        <Choices />
        {children}
      </Toolbar>
      {isFiltered && (
        <Toolbar>
          <span className="muted">Filtered</span>
          {Object.entries(BY_ID).map(([name, label]) => (
            <IdChip key={name} name={name} label={label} />
          ))}
          <TimeChip name="from" label="From" />
          <TimeChip name="to" label="To" />
          <Button variant="link" onPress={showAll}>
            Show all receipts
          </Button>
          <span className="grow" />
          {params.session && (
            <RollbackButton scope={{ session: params.session }}>Roll back this session…</RollbackButton>
          )}
        </Toolbar>
      )}
    </>
  );
}
