import { X } from 'lucide-react';
import { listAgents } from '../../shared/api/agents.ts';
import { listReceiptTypes } from '../../shared/api/ledger.ts';
import { listPeople } from '../../shared/api/people.ts';
import { Trigger } from '../../shared/vocabulary.ts';
import { useAll, useOperation } from '../data/index.ts';
import { Ref, useRouteParams } from '../navigation/index.ts';
import { Button, Checkbox, capitalize, IconButton, type Option, Select } from '../ui/index.ts';
import styles from './ledger.module.css';
import { RollbackButton } from './rollback.tsx';
import { TimeParam } from './time-param.tsx';
import { FILTER_PARAMS, useFilter } from './use-filter.ts';

const ANY = 'any';
const BY_ID = { session: 'In', about: 'About', served: 'Given', source: 'Derived from' };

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
  const linked = value === ANY || options.some((one) => one.value === value) ? [] : [{ value, label: value }];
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

export function Filters() {
  const [params, setParams] = useRouteParams();
  const { isFiltered } = useFilter();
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
      <TimeParam name="from" label="From" />
      <TimeParam name="to" label="to" isEnd />
      <Checkbox
        isSelected={Boolean(params.within)}
        onChange={(on) => setParams({ within: on ? 'space' : undefined })}
      >
        Only this space
      </Checkbox>
      {Object.entries(BY_ID).map(([name, label]) => {
        const id = params[name];
        return (
          id && (
            <span key={name} className={styles.chip}>
              {label} <Ref id={id} />
              <IconButton
                icon={X}
                small
                label={`Remove the filter "${label}"`}
                onPress={() => setParams({ [name]: undefined })}
              />
            </span>
          )
        );
      })}
      {isFiltered && (
        <Button
          variant="quiet"
          onPress={() => setParams(Object.fromEntries(FILTER_PARAMS.map((name) => [name, undefined])))}
        >
          Show all
        </Button>
      )}
      {params.session && (
        <RollbackButton scope={{ session: params.session }}>Roll back this session…</RollbackButton>
      )}
    </>
  );
}
