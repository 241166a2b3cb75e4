import { type ReactNode, useState } from 'react';
import {
  FORMAT_NAMES,
  type ImportFile,
  type ImportItem,
  type ImportRemark,
  type ImportReport,
  listImportFiles,
  listImportItems,
  listImportRemarks,
} from '../../shared/api/transfer.ts';
import { plural } from '../../shared/text.ts';
import { usePaged } from '../data/index.ts';
import {
  type Column,
  Empty,
  formatNumber,
  QueryState,
  Stat,
  Stats,
  Tabs,
  Tag,
  UserLine,
  VirtualTable,
} from '../ui/index.ts';
import styles from './transfer.module.css';

function Place({ file, line }: { file: string; line?: number }) {
  return (
    <span className={`muted ${styles.place}`} title={file}>
      <UserLine text={file.slice(file.lastIndexOf('/') + 1)} />
      {line !== undefined && `:${line}`}
    </span>
  );
}

const ITEMS: Column<ImportItem>[] = [
  { title: 'Text', cell: ({ text }) => <UserLine text={text} /> },
  {
    title: 'As',
    width: 150,
    cell: ({ type, kind, role, pinned }) => (
      <span className="row">
        <Tag>{kind ?? (role ? `${role} turn` : type)}</Tag>
        {pinned && <Tag tone="accent">pinned</Tag>}
      </span>
    ),
  },
  { title: 'Path', width: 190, cell: ({ path }) => path && <UserLine text={path} /> },
  { title: 'From', width: 170, cell: ({ file, line }) => <Place file={file} line={line} /> },
];

const REMARKS: Column<ImportRemark>[] = [
  {
    title: 'Kind',
    width: 100,
    cell: ({ level }) => (level === 'error' ? <Tag tone="danger">not read</Tag> : <Tag>note</Tag>),
  },
  { title: 'Where', width: 220, cell: ({ file, line }) => <Place file={file} line={line} /> },
  { title: 'Why', cell: ({ message }) => <span className={styles.message}>{message}</span> },
];

const FILES: Column<ImportFile>[] = [
  { title: 'File', cell: ({ name }) => <UserLine text={name} /> },
  { title: 'Read as', width: 180, cell: ({ format }) => (format ? FORMAT_NAMES[format] : 'Not recognised') },
  { title: 'New', width: 70, numeric: true, cell: ({ count }) => formatNumber(count) },
  { title: 'Already here', width: 110, numeric: true, cell: ({ duplicates }) => formatNumber(duplicates) },
  { title: 'Not read', width: 90, numeric: true, cell: ({ errors }) => formatNumber(errors) },
];

interface ListProps<Item> {
  label: string;
  list: {
    items: Item[];
    data: { items: Item[] } | undefined;
    error: unknown;
    refetch(): unknown;
    loadMore(): void;
  };
  columns: Column<Item>[];
  empty: string;
}

function List<Item extends object>({ label, list, columns, empty }: ListProps<Item>) {
  const places = new Map(list.items.map((item, index) => [item, index]));
  return (
    <QueryState query={list} empty={<Empty title={empty} />}>
      {({ items }) => (
        <VirtualTable
          label={label}
          items={items}
          columns={columns}
          keyOf={(item) => places.get(item) ?? 0}
          onEndReached={list.loadMore}
        />
      )}
    </QueryState>
  );
}

type Tab = 'items' | 'remarks' | 'files';

interface Props {
  report: ImportReport;
  isDone: boolean;
}

function Figures({ report, isDone, onShow }: Props & { onShow: (tab: Tab) => void }) {
  const { memories, turns, sessions, duplicates, errors } = report;
  const verb = isDone ? 'added' : 'to add';
  return (
    <Stats>
      <Stat
        onPress={() => onShow('items')}
        value={memories}
        label={`${memories === 1 ? 'memory' : 'memories'} ${verb}`}
      />
      <Stat
        onPress={() => onShow('items')}
        value={turns}
        label={`${turns === 1 ? 'turn' : 'turns'} ${turns > 0 ? `in ${plural(sessions, 'session')}` : verb}`}
      />
      <Stat onPress={() => onShow('files')} value={duplicates} label="already here" />
      <Stat
        onPress={() => onShow('remarks')}
        value={errors}
        label="could not be read"
        tone={errors > 0 ? 'danger' : undefined}
      />
    </Stats>
  );
}

/** `children` stand between the figures and the lists. */
export function Report({ plan, report, isDone, children }: Props & { plan: string; children: ReactNode }) {
  const [tab, setTab] = useState<Tab>(report.errors > 0 || report.count === 0 ? 'remarks' : 'items');
  const inputFor = (shown: Tab) => (tab === shown ? { id: plan } : undefined);
  const items = usePaged(listImportItems, inputFor('items'), { live: false });
  const remarks = usePaged(listImportRemarks, inputFor('remarks'), { live: false });
  const files = usePaged(listImportFiles, inputFor('files'), { live: false });
  const listed = report.items.total < report.count ? `First ${formatNumber(report.items.total)} of` : 'New';
  const options = [
    { value: 'items', label: listed, count: report.count },
    { value: 'remarks', label: 'Remarks', count: report.remarks.total },
    { value: 'files', label: 'Files', count: report.files.total },
  ] as const;
  return (
    <>
      <div className={styles.summary}>
        <Figures report={report} isDone={isDone} onShow={setTab} />
        {children}
      </div>
      <Tabs label="What the files hold" options={options} value={tab} onChange={setTab}>
        {tab === 'items' && <List label="New items" list={items} columns={ITEMS} empty="Nothing is new" />}
        {tab === 'remarks' && (
          <List label="Remarks" list={remarks} columns={REMARKS} empty="Every line was read" />
        )}
        {tab === 'files' && <List label="Files" list={files} columns={FILES} empty="No files" />}
      </Tabs>
    </>
  );
}
