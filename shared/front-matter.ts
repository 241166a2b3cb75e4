/** Its first key tells it from a text that opens with a rule across the page. */
const FRONT_MATTER =
  /^\ufeff?---[ \t]*[\r\n]+((?:#.*[\r\n]+)*[\w-]+:[\s\S]*?)(?:\r\n?|\n)---[ \t]*(?:\r\n?|\n|$)/;

/** The YAML at the top of a Markdown text, and the offset of what follows. With none, they are `''` and 0. */
export function frontMatterOf(text: string): { yaml: string; end: number } {
  const [whole = '', yaml = ''] = FRONT_MATTER.exec(text) ?? [];
  return { yaml: yaml.replace(/\r\n?/g, '\n'), end: whole.length };
}
