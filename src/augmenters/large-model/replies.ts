// The rows in a large model's replies, as an endpoint gives them or as a person has pasted them from a chat.
import type { Example } from '../../data/example.js';
import { TASKS } from '../../data/tasks/index.js';
import { tokensOf } from '../../data/tokens.js';
import { typesIn } from '../../inference/tags.js';
import type { Reply } from '../../llm/replies.js';
import { wordsIn } from '../label-names/names.js';
import type { Candidate } from '../writers/generate.js';
import { UNGROUPED } from './counts.js';
import { classFinder, lineReader, NEAR_MISS_HEADING, type Subject } from './markup.js';

const FENCE = /^(```|~~~)/;
const LIST_MARK = /^(?:[-*•–]|\d+[.)])\s+(?:\d+[.)]\s+)?/;
/** A line of our own prompts, which may have been pasted too. */
const QUOTED_EXAMPLE = /^> /;

type Line = { text: string; isFenced: boolean };
/** `label` is undefined before the first heading and under an unknown one, and null over the near misses. */
type Section = { label?: string | null; lines: Line[] };

/** A heading may have lost its marks in copying, or have gained others: `**3. Refund (20 texts):**`. */
function headingReader(subject: Subject): (line: string) => Omit<Section, 'lines'> | undefined {
  const findClass = classFinder(subject);
  return (line) => {
    const isMarked = /^#|^(\d+[.)]\s+)?\*\*.*\*\*:?$/.test(line);
    if (!isMarked && LIST_MARK.test(line) && !line.endsWith(':')) return undefined;
    const bare = line
      .replace(/^#+\s*|\*\*|`/g, '')
      .replace(/:$/, '')
      .trim();
    const plain = bare.replace(/^\d+[.)]\s+|^(class|label|intent):\s*|\s*\((\d+[^)]*|continued)\)$/gi, '');
    const label = findClass(bare) ?? findClass(plain);
    if (label !== undefined) return { label };
    if (wordsIn(plain).join(' ') === NEAR_MISS_HEADING) return { label: null };
    return isMarked ? {} : undefined;
  };
}

function sectionsOf(reply: string, subject: Subject, label?: string): Section[] {
  const headingIn = headingReader(subject);
  const sections: Section[] = [{ label, lines: [] }];
  let isFenced = false;
  for (const text of reply.split(/[\r\n]+/).map((line) => line.trim())) {
    const heading = headingIn(text);
    if (FENCE.test(text)) isFenced = !isFenced;
    else if (heading) sections.push({ label, ...heading, lines: [] });
    else if (text && !QUOTED_EXAMPLE.test(text)) sections.at(-1)!.lines.push({ text, isFenced });
  }
  return sections;
}

/** Where there is a list, or else a code block, the remarks around it are left out. */
function rowLines({ lines }: Section): Line[] {
  const listed = lines.filter(({ text }) => LIST_MARK.test(text));
  const fenced = lines.filter(({ isFenced }) => isFenced);
  if (listed.length > 0) return listed;
  return fenced.length > 0 ? fenced : lines.filter(({ text }) => !/:$|^[-=_*]{3,}$/.test(text));
}

/** `label` is the class of the rows that stand under no heading. The last line of an unfinished reply may be half a row. */
export function candidatesIn({ text: reply, finished }: Reply, subject: Subject, label?: string): Candidate[] {
  const read = lineReader(subject);
  const { heads } = TASKS[subject.task];
  const sections = sectionsOf(reply, subject, label);
  const cutOff = finished || /\n\s*$/.test(reply) ? undefined : sections.at(-1)!.lines.at(-1);
  return sections.flatMap((section) =>
    rowLines(section).flatMap((line): Candidate | [] => {
      const written = line.text.replace(LIST_MARK, '').replace(/^["“]([^"“”]*)["”]$/, '$1');
      const common = { finished: line !== cutOff, label: section.label ?? UNGROUPED };
      if (section.label === null) return { ...common, text: read(written).text, nearMiss: true };
      const row = read(written);
      const lacksClass = heads.includes('label') && section.label === undefined;
      // Without a list mark, such a line is a remark.
      if ((lacksClass || row.fault) && !LIST_MARK.test(line.text)) return [];
      return { ...common, ...row, ...(lacksClass && { fault: 'unknown label' }) };
    }),
  );
}

export type FileRow = Pick<Example, 'text' | 'label' | 'labels' | 'spans' | 'tokens'> & Pick<Candidate, 'nearMiss'>;

/** The rows of a file in one of the formats that Tenfold reads, with the user's spelling of each label. */
export function candidatesOf(rows: readonly FileRow[], subject: Subject): Candidate[] {
  const findClass = classFinder(subject);
  const types = new Set(typesIn(subject.rows));
  const hasTokens = subject.rows.some(({ tokens }) => tokens);
  return rows.map(({ text, label, labels, spans, tokens, nearMiss }): Candidate => {
    const known = (labels ?? (label === undefined ? [] : [label])).map(findClass);
    const row = {
      text,
      spans,
      tokens: hasTokens ? (tokens ?? tokensOf({ text, spans })) : undefined,
      nearMiss,
      finished: true,
    };
    if (known.includes(undefined)) return { ...row, label: UNGROUPED, fault: 'unknown label' };
    const fault = spans?.some(({ type }) => !types.has(type)) ? 'invalid tags' : undefined;
    return { ...row, label: known[0] ?? UNGROUPED, labels: labels && (known as string[]), fault };
  });
}
