import { errorAt, quoted } from '../../base/messages.js';
import type { Block, Row } from '../../data/row.js';
import { Source } from '../source.js';
import type { Codec, Writer } from './format.js';
import { BLOCK_KINDS, byIntent, parseMarkup, refuseInRasa, writeMarkup } from './rasa-markup.js';

/** The end of an intent's last example, and how that line starts. */
interface Section {
  at: number;
  bullet: string;
}

/** Each character of a comment is blanked, so that offsets and line numbers hold. */
function withoutComments(text: string): string {
  const closed = text.lastIndexOf('-->') + 3;
  const blanked = text.slice(0, closed).replace(/<!--[^]*?-->/g, (comment) => comment.replace(/[^\r\n]/g, '\0'));
  return blanked + text.slice(closed);
}

function markdownWriter(source: Source, sections: Map<string, Section>, more: readonly Block[] = []): Writer {
  const { lineEnd, text } = source;
  const colon = text !== '' && !text.includes(']{');
  return {
    oneLine: true,
    keepsBlocks: true,
    refuse: (row) =>
      /<!--|-->|[\r\n]/.test(row.text + (row.labels?.join() ?? ''))
        ? 'Markdown would misread a comment mark or line break'
        : refuseInRasa(row),
    write: (rows) =>
      source.withInsertions([
        ...byIntent(rows).map(([intent, own]) => {
          const section = sections.get(intent);
          const lines = own.map((row) => `${lineEnd}${section?.bullet ?? '- '}${writeMarkup(row, colon)}`).join('');
          return section
            ? { at: section.at, text: lines }
            : { at: text.length, text: `## intent:${intent}${lines}${lineEnd}${lineEnd}` };
        }),
        ...more.map(({ kind, name, items }) => ({
          at: text.length,
          text: [`## ${kind}:${name}`, ...items.map((item) => `- ${item.replace(/[\r\n]+/g, ' ')}`), lineEnd].join(
            lineEnd,
          ),
        })),
      ]),
  };
}

export const rasaMarkdown: Codec = {
  async read(path, { open, problems, isPart }) {
    const source = await open(path);
    const rows: Row[] = [];
    const sections = new Map<string, Section>();
    let intent: string | undefined;
    const blocks: Block[] = [];
    let block: Block | undefined;
    let line = 0;
    for (const { 1: whole, index } of withoutComments(source.text).matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
      line++;
      const content = whole.replaceAll('\0', '');
      const bullet = /^\s*[-*+]/.exec(content)?.[0];
      if (/^\s*##/.test(content)) {
        const [, heading, name] = /^\s*##\s*(\w+):(.*)/s.exec(content) ?? [];
        const kind = BLOCK_KINDS.find((each) => each === heading);
        intent = heading === 'intent' ? name.trim() : undefined;
        block = kind && { kind, name: name.trim(), items: [] };
        if (block) blocks.push(block);
      } else if (block && bullet) block.items.push(content.slice(bullet.length).trim());
      else if (intent && bullet) {
        rows.push({ line, labels: [intent], ...parseMarkup(content.slice(bullet.length).trim()) });
        // A comment that opens on this line may run on past it.
        const tail = source.text.slice(index, index + whole.length);
        const inComment = tail.lastIndexOf('<!--') > tail.lastIndexOf('-->') && whole.endsWith('\0');
        sections.set(intent, {
          at: index + (inComment ? tail.lastIndexOf('<!--') : whole.length),
          bullet: `${bullet} `,
        });
      } else if (intent && content.trim()) {
        problems.add(
          'warning',
          'skipped-line',
          { line },
          () => `${quoted(content)} does not start with "-", so it is no example`,
        );
      }
      if (intent === '') throw errorAt(path, line, 'this intent has no name');
    }
    if (rows.length === 0 && !isPart)
      throw errorAt(path, 1, 'expected Rasa training data, with examples under "## intent:NAME"');
    return { rows, detected: [], blocks, appender: markdownWriter(source, sections) };
  },
  create: (_, blocks) => markdownWriter(new Source(''), new Map(), blocks),
};
