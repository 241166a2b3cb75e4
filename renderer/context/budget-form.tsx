import { type FormEvent, useState } from 'react';
import {
  type BudgetChoices,
  type BudgetView,
  getBudget,
  isEstimate,
  PRESETS,
  reservedOf,
  setBudget,
} from '../../shared/api/budgets.ts';
import { Tier } from '../../shared/vocabulary.ts';
import { call, useAction, useCan, useOperation } from '../data/index.ts';
import {
  Button,
  Callout,
  capitalize,
  formatNumber,
  Meter,
  NumberField,
  QueryState,
  Segmented,
  TextField,
  tierColor,
  toast,
} from '../ui/index.ts';
import styles from './context.module.css';

type Amount = Exclude<keyof BudgetChoices, 'model'>;
type Preset = keyof typeof PRESETS;

const PRESET_NAMES = Object.keys(PRESETS) as Preset[];
type Field = readonly [Amount, string];
const GENERAL: readonly Field[] = [
  ['budget', 'Budget of a call'],
  ['window', 'Window'],
  ['maxEpisodes', 'Most episodes'],
  ['maxRules', 'Most rules'],
];
const CEILINGS: readonly Field[] = Tier.options.map((tier) => [tier, `${capitalize(tier)} ceiling`]);
const PINS_WARN_AT = 0.8;

interface FormProps {
  id: string;
  /** An agent has no pinned ceiling of its own: pins belong to the space. */
  forAgent?: boolean;
}

function Form({ id, forAgent, view }: FormProps & { view: BudgetView }) {
  const [draft, setDraft] = useState<BudgetChoices>();
  const save = useAction(setBudget, { quiet: true });
  const canEdit = useCan(setBudget);
  const choices = draft ?? view.chosen;
  const effective = { ...view.inherited, ...choices };
  const ceilings = CEILINGS.filter(([name]) => !forAgent || name !== 'pinned');
  const preset = PRESET_NAMES.find((name) => PRESETS[name].window === effective.window);
  const reserved = reservedOf(effective);

  function change(changed: BudgetChoices) {
    const merged = Object.entries({ ...choices, ...changed, ...(forAgent && { pinned: undefined }) });
    setDraft(Object.fromEntries(merged.filter(([, value]) => value !== undefined)));
  }

  async function submit(event: FormEvent) {
    event.preventDefault();
    if (!(await save.run({ id, ...choices }))) return;
    setDraft(undefined);
    toast('Budgets saved.', { undo: () => call(setBudget, { id, ...view.chosen }) });
  }

  return (
    <form className="stack" onSubmit={submit}>
      {canEdit && (
        <div className="row wrap">
          <span className="muted">Presets by window</span>
          <Segmented
            label="Presets by window"
            options={PRESET_NAMES.map((name) => ({ value: name, label: name }))}
            value={preset}
            onChange={(name) => change(PRESETS[name])}
          />
        </div>
      )}
      {Object.entries({ general: GENERAL, ceilings }).map(([group, fields]) => (
        <div key={group} className={styles.fields}>
          {fields.map(([name, label]) => (
            <NumberField
              key={name}
              label={label}
              minValue={0}
              step={1}
              isWheelDisabled
              isDisabled={!canEdit}
              placeholder={formatNumber(view.inherited[name])}
              value={choices[name] ?? Number.NaN}
              onChange={(value) => change({ [name]: Number.isNaN(value) ? undefined : value })}
            />
          ))}
        </div>
      ))}
      <p className="muted">
        An empty field takes {forAgent ? "its space's value" : 'the default'}.{' '}
        {reserved >= 0
          ? `That leaves ${formatNumber(reserved)} tokens reserved for the agent's own prompt and reply.`
          : `The ceilings exceed the window by ${formatNumber(-reserved)} tokens.`}
      </p>
      <TextField
        label="Model that reads the contexts"
        width={280}
        isDisabled={!canEdit}
        placeholder={view.inherited.model ?? 'Not named'}
        value={choices.model ?? ''}
        onChange={(model) => change({ model: model || undefined })}
        description={`Tokens are counted with ${view.tokenizer}${isEstimate(effective.model) ? ', so for this model they are an estimate' : ''}.`}
      />
      {!forAgent && (
        <Meter
          label="Pins now"
          value={view.pinnedTokens}
          max={effective.pinned}
          color={tierColor('pinned')}
        />
      )}
      {view.pinnedTokens > effective.budget && (
        <Callout tone="danger">The pins alone exceed this budget, so calls that use it fail.</Callout>
      )}
      {!forAgent && view.pinnedTokens > effective.pinned * PINS_WARN_AT && (
        <Callout tone="warning">The pins are near their ceiling. Pinning past it is refused.</Callout>
      )}
      {save.error && <Callout tone="danger">{save.error.message}</Callout>}
      {canEdit && (
        <div className="row">
          <Button type="submit" variant="primary" isPending={save.isPending}>
            Save budgets
          </Button>
          <Button isDisabled={Object.keys(choices).length === 0} onPress={() => setDraft({})}>
            Clear all fields
          </Button>
        </div>
      )}
    </form>
  );
}

export function BudgetForm(props: FormProps) {
  const query = useOperation(getBudget, { id: props.id });
  return <QueryState query={query}>{(view) => <Form key={props.id} {...props} view={view} />}</QueryState>;
}
