import { createCell } from '../ui/index.ts';

/** The frame's dialog that is open, if any. */
export const openDialog = createCell<'palette' | 'shortcuts' | 'new-space' | undefined>(undefined);

export const closeDialog = (): void => openDialog.set(undefined);
