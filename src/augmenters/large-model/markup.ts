// A row as one line of a prompt or a reply: `fly to {city: Bonn}`, or `where is my card => arrival; card`.
import { groupBy } from '../../base/collections.js';
import type { Example, Tagged } from '../../data/example.js';
import { TASKS } from '../../data/tasks/index.js';
import type { TaskName } from '../../data/tasks/task.js';
import type { LabelName } from '../../formats/label-names-file.js';
import { typeAndRole, withRolesInTypes } from '../../inference/tags.js';
import { parseLine, taggedLines, typeNames } from '../entities/inline-tags.js';
import { wordsIn } from '../label-names/names.js';
import type { Candidate } from '../writers/generate.js';
import { LONGEST_EXAMPLE } from './counts.js';

export const LABELS_MARK = '=>';
const NO_LABEL = 'none';
/** The heading of the texts that fit no class. */
export const NEAR_MISS_HEADING = 'none of these';

/** What a large model knows of the data. Its rows have stand-ins for personal values. */
export interface Subject {
  task: TaskName;
  rows: readonly Example[];
  /** Every class, with what the user said of it. */
  classes: Map<string, LabelName>;
}

/** A role counts as a part of its type, so that new mentions have one too. */
export const taggedRows = ({ rows }: Subject) => rows.filter(({ spans }) => spans).map(withRolesInTypes) as Tagged[];

export function lineWriter(subject: Subject): (row: Example) => string {
  const types = typeNames(taggedRows(subject));
  return (row) => {
    const whole = row.spans ? taggedLines(withRolesInTypes(row) as Tagged, types).join(' ') : row.text;
    const text = whole.replace(/\s+/g, ' ').trim();
    const shown = text.length > LONGEST_EXAMPLE && !row.spans ? `${text.slice(0, LONGEST_EXAMPLE)}…` : text;
    return row.labels ? `${shown} ${LABELS_MARK} ${row.labels.join('; ') || NO_LABEL}` : shown;
  };
}

/** A function from a class as a model spells it to the user's label. */
export function classFinder({ classes }: Subject): (written: string) => string | undefined {
  const keyOf = (name: string) => wordsIn(name).join('');
  const spellings = [...classes].flatMap(([label, { name }]) =>
    [label, name ?? label].map((each) => ({ label, key: keyOf(each) })),
  );
  const byKey = groupBy(spellings, ({ key }) => key);
  return (written) => {
    if (classes.has(written)) return written;
    const found = new Set(byKey.get(keyOf(written))?.map(({ label }) => label));
    return found.size === 1 ? [...found][0] : undefined;
  };
}

/** A function from a line to its text with its labels or mentions, or to why it has none. */
export function lineReader(
  subject: Subject,
): (line: string) => Pick<Candidate, 'text' | 'labels' | 'spans' | 'tokens' | 'fault'> {
  const { heads } = TASKS[subject.task];
  const tagged = taggedRows(subject);
  const types = typeNames(tagged);
  const findClass = classFinder(subject);
  return (line) => {
    if (heads.includes('spans')) {
      const found = parseLine(line, types, tagged);
      if (!found) return { text: line, fault: 'invalid tags' };
      return { ...found, spans: found.spans.map((span) => ({ ...span, ...typeAndRole(span.type) })) };
    }
    if (!heads.includes('labels')) return { text: line };
    const mark = line.lastIndexOf(LABELS_MARK);
    if (mark < 0) return { text: line, fault: 'unknown label' };
    const text = line.slice(0, mark).trim();
    const list = line.slice(mark + LABELS_MARK.length).trim();
    const names = findClass(list) === undefined ? list.split(list.includes(';') ? ';' : ',') : [list];
    const labels = names.flatMap(
      (name) => findClass(name.trim()) ?? (wordsIn(name).join() === NO_LABEL ? [] : [undefined]),
    );
    return labels.includes(undefined)
      ? { text, fault: 'unknown label' }
      : { text, labels: [...new Set(labels as string[])] };
  };
}
