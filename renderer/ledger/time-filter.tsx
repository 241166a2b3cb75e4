import { CalendarClock } from 'lucide-react';
import { useState } from 'react';
import { useRouteParams } from '../navigation/index.ts';
import { Button, FormDialog, Menu, TextField, Time } from '../ui/index.ts';
import { FilterChip } from './filter-chip.tsx';
import { fromField, SPANS, timeParam, toField } from './times.ts';

function PeriodDialog({ onClose }: { onClose: () => void }) {
  const [params, setParams] = useRouteParams();
  const [start, setStart] = useState(toField(params.from));
  const [end, setEnd] = useState(toField(params.to));
  const [from, to] = [fromField(start), fromField(end, { isEnd: true })];
  const isBackwards = from !== undefined && to !== undefined && from > to;
  return (
    <FormDialog
      title="Between two times"
      submitLabel="Show"
      isDisabled={isBackwards}
      onSubmit={() => {
        setParams({ from, to, receipt: undefined });
        onClose();
      }}
      onClose={onClose}
    >
      <TextField autoFocus label="From" type="datetime-local" value={start} onChange={setStart} />
      <TextField
        label="To"
        type="datetime-local"
        value={end}
        onChange={setEnd}
        description="In local time. Either may stay empty."
        error={isBackwards ? 'This is before the start.' : undefined}
      />
    </FormDialog>
  );
}

export function TimeFilter() {
  const [, setParams] = useRouteParams();
  const [isOpen, setOpen] = useState(false);
  const spans = SPANS.map(({ unit, ms }) => ({
    label: `In the last ${unit}`,
    onAction: () => setParams({ from: Date.now() - ms, to: undefined, receipt: undefined }),
  }));
  return (
    <>
      <Menu items={[...spans, { label: 'Between two times…', onAction: () => setOpen(true) }]}>
        <Button icon={CalendarClock}>When</Button>
      </Menu>
      {isOpen && <PeriodDialog onClose={() => setOpen(false)} />}
    </>
  );
}

export function TimeChip({ name, label }: { name: 'from' | 'to'; label: string }) {
  const [params, setParams] = useRouteParams();
  const at = timeParam(params[name]);
  return (
    at && (
      <FilterChip label={label} onRemove={() => setParams({ [name]: undefined })}>
        <Time at={at} />
      </FilterChip>
    )
  );
}
