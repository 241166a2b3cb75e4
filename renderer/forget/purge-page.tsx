import { RefreshCw } from 'lucide-react';
import { useState } from 'react';
import type { Scope } from '../../shared/api/purge-scope.ts';
import { useSpace } from '../data/index.ts';
import { Button, Checkbox, Empty, Loading, Scroll } from '../ui/index.ts';
import { isEmpty } from './conditions.ts';
import { ForgetFrame } from './frame.tsx';
import { PreviewBody } from './preview.tsx';
import { PurgeFooter, usePurging } from './purge-footer.tsx';
import { ScopeBar } from './scope-bar.tsx';
import { ScopeStart } from './scope-start.tsx';
import { SubjectExportButton } from './subject-export.tsx';
import { usePlan } from './use-plan.ts';

const OFFERED = [
  'text',
  'subject',
  'session',
  'agent',
  'path',
  'ids',
  'from',
  'to',
  'space',
  'secrets',
] as const;

/** From scope to purge. `linked` is the scope in the address; `requested`, a plan that waits for a second person. */
export function PurgePage({ linked, requested }: { linked: Scope; requested: string | undefined }) {
  const [scope, setScope] = useState(linked);
  const [reason, setReason] = useState('');
  const plan = usePlan(scope, requested);
  const purging = usePurging();
  const space = useSpace().id;
  const { preview, error, choices } = plan;
  const isStart = isEmpty(scope) && !requested;
  // A new scope starts in the space that is on screen, as a chip that can be removed.
  const change = (next: Scope) => setScope(isStart ? { space, ...next } : next);

  function body() {
    if (isStart) return <ScopeStart onChoose={change} />;
    if (preview) {
      const widen = scope.space && scope.text ? () => setScope({ ...scope, space: undefined }) : undefined;
      return <PreviewBody preview={preview} plan={plan} onWiden={widen} />;
    }
    // A purge ends its plan, and that is heard of before the certificate comes.
    if (purging.isUnderWay) return <Loading label="Purging…" />;
    if (!error) return <Loading label="Searching…" />;
    const again = !requested && (
      <Button icon={RefreshCw} onPress={plan.previewAgain}>
        Preview again
      </Button>
    );
    return (
      <div role="alert">
        <Empty title="No preview" actions={again}>
          {error.message}
        </Empty>
      </div>
    );
  }

  const footer = !isStart && preview && preview.total + preview.exposed > 0 && (
    <PurgeFooter {...{ preview, plan, purging, reason }} onReason={setReason} />
  );
  return (
    <ForgetFrame step={isStart ? 'Scope' : 'Preview'} footer={footer}>
      <Scroll label="Scope and preview">
        {!requested && (
          <ScopeBar scope={scope} offered={OFFERED} onChange={change}>
            {!isStart && (
              <Checkbox isSelected={choices.derived} onChange={(derived) => plan.choose({ derived })}>
                Include everything derived from these
              </Checkbox>
            )}
            {scope.subject && <SubjectExportButton subject={scope.subject} space={scope.space} />}
          </ScopeBar>
        )}
        {body()}
      </Scroll>
    </ForgetFrame>
  );
}
