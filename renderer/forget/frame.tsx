import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { previewPurge } from '../../shared/api/purges.ts';
import { useCan } from '../data/index.ts';
import { LinkButton, Screen } from '../ui/index.ts';
import styles from './forget.module.css';
import { places, VIEWS, type View } from './places.ts';

const STEPS = ['Scope', 'Preview', 'Certificate'] as const;
type Step = (typeof STEPS)[number];

function Steps({ current }: { current: Step }) {
  return (
    <ol className={styles.steps} aria-label="Steps">
      {STEPS.map((step, index) => (
        <li key={step} aria-current={step === current ? 'step' : undefined}>
          {index > 0 && <ChevronRight aria-hidden />}
          {index + 1} {step}
        </li>
      ))}
    </ol>
  );
}

type Props = ({ step: Step; view?: never } | { view: View; step?: never }) & {
  footer?: ReactNode;
  children: ReactNode;
};

/** The header that every page of Forget shares. */
export function ForgetFrame({ step, view, footer, children }: Props) {
  const canStart = useCan(previewPurge) && (view !== undefined || step === 'Certificate');
  const actions = (
    <>
      {(Object.keys(VIEWS) as View[]).map((one) => (
        <LinkButton key={one} to={places.view(one)}>
          {VIEWS[one]}
        </LinkButton>
      ))}
      {canStart && (
        <LinkButton to={places.start} variant="primary">
          New purge
        </LinkButton>
      )}
    </>
  );
  const detail = view ? <span className="truncate">{VIEWS[view]}</span> : <Steps current={step} />;
  return (
    <Screen title="Forget" detail={detail} actions={actions} footer={footer}>
      {children}
    </Screen>
  );
}
