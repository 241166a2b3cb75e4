import type { TextFile } from '../../shared/api/audit.ts';
import { download, toast } from '../ui/index.ts';

/** Takes what an action resolves to, which is undefined if it failed. */
export function saveFile(file: TextFile | undefined): void {
  if (!file) return;
  download(file.name, file.text, file.mediaType);
  toast(`Saved ${file.name}`);
}
