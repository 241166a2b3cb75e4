/** What each long job is called on screen. The inspector also finds a dialog's job by it. */
export const JOBS = {
  applyRetention: 'Applying retention',
  backUp: 'Making a backup',
  consolidate: 'Consolidating episodes',
  countCalls: 'Counting calls',
  exportReceipts: 'Exporting receipts',
  exportSubject: "Exporting a subject's memories",
  import: 'Importing',
  previewImport: 'Reading an import',
  previewPurge: 'Previewing a purge',
  purge: 'Purging',
  quarantine: 'Starting a quarantine',
  requestPurge: 'Asking for a purge',
  runProcedure: 'Running a procedure',
  verifyLedger: 'Verifying the ledger',
} as const;

export type JobLabel = (typeof JOBS)[keyof typeof JOBS];
