import type { CallView } from '../../shared/api/context.ts';
import { plural } from '../../shared/text.ts';
import { Fact, Facts, Section, UserText } from '../ui/index.ts';
import { reasonOf, whyOf } from './words.ts';

/** Why a call held an item, or didn't. Nothing, if the call never considered it. */
export function Why({ call, id }: { call?: CallView; id: string }) {
  const given = call?.items.filter((item) => item.id === id) ?? [];
  const item = given.find(({ form }) => form !== 'values') ?? given[0];
  const left = call?.leftOut.find((one) => one.id === id);
  if (!item) {
    return (
      left && (
        <Section title="Why it was left out">
          <p>{reasonOf(left.reason).sentence}.</p>
        </Section>
      )
    );
  }
  const tokens = plural(
    given.reduce((sum, one) => sum + one.tokens, 0),
    'token',
  );
  const values = given.find(({ form }) => form === 'values');
  return (
    <Section title="Why it is here">
      <Facts>
        <Fact label="Reason">{whyOf(item.why)}</Fact>
        <Fact label="Matched">{item.matched && <UserText text={item.matched.join(', ')} />}</Fact>
        <Fact label="Score">{item.score?.toFixed(2)}</Fact>
        <Fact label="Given">
          {[item.version && `version ${item.version}`, (item.ranges ?? item.range) && 'in part', tokens]
            .filter(Boolean)
            .join(', ')}
        </Fact>
        <Fact label="Values">{values && <UserText text={values.text} limit={300} mono />}</Fact>
      </Facts>
    </Section>
  );
}
