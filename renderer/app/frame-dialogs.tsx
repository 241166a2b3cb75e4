import { useCell, useShortcut } from '../ui/index.ts';
import { closeDialog, openDialog } from './open-dialog.ts';
import { Palette } from './palette.tsx';
import { ShortcutSheet } from './shortcut-sheet.tsx';
import { NewSpace } from './spaces.tsx';

const DIALOGS = { palette: Palette, shortcuts: ShortcutSheet, 'new-space': NewSpace };

export function FrameDialogs() {
  const open = useCell(openDialog);
  useShortcut('mod+k', 'Search or run a command', () => openDialog.set('palette'), { group: 'Everywhere' });
  useShortcut('?', 'Show these shortcuts', () => openDialog.set('shortcuts'), { group: 'Everywhere' });
  const Open = open && DIALOGS[open];
  return Open && <Open onClose={closeDialog} />;
}
