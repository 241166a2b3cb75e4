import { type FormEvent, useState } from 'react';
import { getModel, type ModelChoice, removeModel, setModel, testModel } from '../../shared/api/model.ts';
import type { OutputOf } from '../../shared/api/operation.ts';
import { useAction, useOperation } from '../data/index.ts';
import {
  Button,
  Callout,
  NumberField,
  QueryState,
  Section,
  Segmented,
  TextField,
  toast,
} from '../ui/index.ts';

const PROVIDERS = [
  { value: 'none', label: 'Built in' },
  { value: 'openai', label: 'OpenAI-compatible' },
  { value: 'anthropic', label: 'Anthropic' },
] as const;
const ADDRESSES = { openai: 'http://127.0.0.1:11434/v1', anthropic: 'https://api.anthropic.com/v1' };

function Form({ configured, fault }: OutputOf<typeof getModel>) {
  const [provider, setProvider] = useState<ModelChoice['provider'] | 'none'>(configured?.provider ?? 'none');
  const [address, setAddress] = useState(configured?.baseUrl ?? '');
  const [model, setName] = useState(configured?.model ?? '');
  const [apiKey, setKey] = useState('');
  const [seconds, setSeconds] = useState(configured?.timeoutSeconds ?? 20);
  const save = useAction(setModel, { quiet: true });
  const remove = useAction(removeModel);
  const test = useAction(testModel);
  const baseUrl = address.trim() || (provider === 'none' ? '' : ADDRESSES[provider]);

  async function submit(event: FormEvent) {
    event.preventDefault();
    const timeoutSeconds = seconds || undefined;
    const saved = await (provider === 'none'
      ? remove.run({})
      : save.run({
          provider,
          baseUrl,
          model: model.trim(),
          apiKey: apiKey.trim() || undefined,
          timeoutSeconds,
        }));
    if (!saved) return;
    setKey('');
    toast('Summariser saved.');
  }

  async function tryIt() {
    if ((await test.run({}))?.ok) toast('The model answered.');
  }

  return (
    <form className="stack" onSubmit={submit}>
      <div className="row">
        <Segmented label="Summariser" options={PROVIDERS} value={provider} onChange={setProvider} />
      </div>
      {provider === 'none' ? (
        <p className="muted">
          The built-in summariser picks steps and exact values from the turns. It sends nothing anywhere.
        </p>
      ) : (
        <>
          <Callout tone="warning">
            The text of turns and episodes is sent to this address, where no purge can reach it.
          </Callout>
          <TextField
            label="Address"
            width={420}
            placeholder={ADDRESSES[provider]}
            value={address}
            onChange={setAddress}
            description="Up to and including /v1."
          />
          <TextField label="Model" width={420} value={model} onChange={setName} />
          <TextField
            label="API key"
            type="password"
            width={420}
            placeholder={configured?.hasKey && configured.baseUrl === baseUrl ? 'Kept as it is' : 'None'}
            value={apiKey}
            onChange={setKey}
            description="It is sealed, and never shown again."
          />
          <NumberField
            label="Time-out in seconds"
            width={140}
            minValue={0.1}
            maxValue={120}
            value={seconds}
            onChange={setSeconds}
          />
        </>
      )}
      {fault && (
        <Callout tone="danger">
          The last request failed: {fault}. The built-in summariser stands in when that happens.
        </Callout>
      )}
      {save.error && <Callout tone="danger">{save.error.message}</Callout>}
      <div className="row">
        <Button type="submit" variant="primary" isPending={save.isPending}>
          Save summariser
        </Button>
        {configured && (
          <Button isPending={test.isPending} onPress={tryIt}>
            Test the saved model
          </Button>
        )}
      </div>
    </form>
  );
}

export function ModelSettings() {
  const query = useOperation(getModel, {});
  return (
    <Section title="For all spaces">
      <QueryState query={query}>{(model) => <Form {...model} />}</QueryState>
    </Section>
  );
}
