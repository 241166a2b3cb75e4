import { decodeSaved, verifyFile } from '../../shared/audit/verify.ts';
import './verifier.css';

const [fileInput, savedInput] = document.querySelectorAll('input');
const verdictPane = document.getElementById('verdict');

async function textOf(input: HTMLInputElement | undefined): Promise<string | undefined> {
  const file = input?.files?.[0];
  return file && decodeSaved(new Uint8Array(await file.arrayBuffer()));
}

const element = (tag: string, textContent: string) =>
  Object.assign(document.createElement(tag), { textContent });

async function check(): Promise<void> {
  // A verdict on the file before must never stand beside a new one.
  verdictPane?.replaceChildren();
  const [text, saved] = await Promise.all([textOf(fileInput), textOf(savedInput)]);
  if (text === undefined || !verdictPane) return;
  const { outcome, headline, details } = verifyFile(text, saved);
  verdictPane.className = outcome;
  verdictPane.replaceChildren(element('h2', headline), ...details.map((detail) => element('p', detail)));
}

document.addEventListener('change', check);
document.addEventListener('dragover', (event) => event.preventDefault());
document.addEventListener('drop', (event) => {
  event.preventDefault();
  const input = (event.target as Element).closest('label')?.querySelector('input') ?? fileInput;
  if (!input || !event.dataTransfer?.files.length) return;
  input.files = event.dataTransfer.files;
  void check();
});
