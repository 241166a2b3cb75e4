import { previewPurge } from '../../shared/api/purges.ts';
import { useCan } from '../data/index.ts';
import { useRouteParams } from '../navigation/index.ts';
import { CertificatePage } from './certificate.tsx';
import { HoldsPage } from './holds.tsx';
import { PastPurgesPage } from './past-purges.tsx';
import { PurgePage } from './purge-page.tsx';
import { QuarantinesPage } from './quarantines.tsx';
import { RetentionPage } from './retention.tsx';

export function ForgetScreen() {
  const [{ view, purge }] = useRouteParams();
  const canPurge = useCan(previewPurge);
  if (purge) return <CertificatePage id={purge} />;
  if (view === 'holds') return <HoldsPage />;
  if (view === 'retention') return <RetentionPage />;
  if (view === 'quarantines') return <QuarantinesPage />;
  if (view === 'purges' || !canPurge) return <PastPurgesPage />;
  return <PurgePage />;
}
