import { Download } from 'lucide-react';
import { exportSubject } from '../../shared/api/purges.ts';
import { countOfKind } from '../../shared/purge-words.ts';
import { useAction } from '../data/index.ts';
import { Button, download, toast } from '../ui/index.ts';

export function SubjectExportButton(scope: { subject: string; space: string | undefined }) {
  const exporting = useAction(exportSubject);
  async function save() {
    const exported = await exporting.run(scope);
    if (!exported) return;
    download(`memdesk-subject-${exported.receipt}.json`, JSON.stringify(exported, null, 2));
    toast(`Exported ${countOfKind(exported.memories.length, 'memory')}. No purge reaches that file.`);
    exporting.reset();
  }
  return (
    <Button icon={Download} isPending={exporting.isPending} onPress={save}>
      Export this subject
    </Button>
  );
}
