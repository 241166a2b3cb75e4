export const PROGRAM_NAMES = ['claude-code', 'claude-desktop', 'cursor', 'vscode', 'codex'] as const;
export type ProgramName = (typeof PROGRAM_NAMES)[number];

/** The programs that `memdesk connect` sets up. One with a shell can read whatever its user can. */
export const PROGRAMS: Record<ProgramName, { title: string; hasShell: boolean }> = {
  'claude-code': { title: 'Claude Code', hasShell: true },
  'claude-desktop': { title: 'Claude Desktop', hasShell: false },
  cursor: { title: 'Cursor', hasShell: true },
  vscode: { title: 'VS Code', hasShell: true },
  codex: { title: 'Codex', hasShell: true },
};

/** The events of Claude Code that memdesk has a hook for. */
export const HOOK_EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
  'SubagentStart',
  'SubagentStop',
  'PostCompact',
  'Stop',
  'SessionEnd',
] as const;
