// Utterances in pieces, as bot platforms keep them, and the entities that fill their slots.
import { groupBy } from '../../base/collections.js';
import { quoted } from '../../base/messages.js';
import type { Span } from '../../data/example.js';
import { lookupsOf } from '../../data/glossary.js';
import { assertCount } from '../../data/limits.js';
import type { ProblemList } from '../../data/problems.js';
import type { Block, Row } from '../../data/row.js';
import type { Parsed } from './format.js';
import { asList, isObject, scalarText, type Fields } from './printed.js';

/** A piece with a type is a slot, and a slot without a text is a placeholder. */
export interface Piece {
  text?: string;
  type?: string;
  role?: string;
}

export interface Utterance extends Pick<Row, 'line' | 'file'> {
  intent: string;
  pieces: Piece[];
}

export interface Entity {
  name: string;
  /** Each value, with the ways in which it is written. */
  values: [value: string, spellings: string[]][];
}

export const objectsIn = (list: unknown): Fields[] => asList(list).filter(isObject);
export const entriesIn = (value: unknown) => Object.entries(isObject(value) ? value : {});
export const stringsIn = (value: unknown): string[] =>
  [value]
    .flat()
    .map((each) => scalarText(each).trim())
    .filter(Boolean);

/** From a list of `{ value, synonyms }`. */
export function entityOf(name: string, entries: unknown): Entity {
  const spellingsOf = ({ value, synonyms }: Fields) => [...new Set([...stringsIn(value), ...stringsIn(synonyms)])];
  return { name, values: objectsIn(entries).map((entry) => [scalarText(entry.value), spellingsOf(entry)]) };
}

function blocksOf({ name, values }: Entity): Block[] {
  const synonyms = values.flatMap(([value, spellings]): Block[] => {
    const items = spellings.filter((spelling) => spelling !== value);
    return items.length > 0 ? [{ kind: 'synonym', name: value, items }] : [];
  });
  const items = values.flatMap(([, spellings]) => spellings);
  return items.length > 0 ? [{ kind: 'lookup', name, items }, ...synonyms] : [];
}

/** Gives a type's names in turn: those that are listed, and those that utterances mention. */
function fillerOf(blocks: readonly Block[], utterances: readonly Utterance[]): (type: string) => string | undefined {
  const listed = lookupsOf(blocks);
  const mentioned = utterances.flatMap(({ pieces }) => pieces.filter(({ text, type }) => text && type));
  const names = groupBy<Piece, string | undefined>([...listed, ...mentioned], ({ type }) => type);
  const turns = new Map<string, number>();
  return (type) => {
    const turn = turns.get(type) ?? 0;
    turns.set(type, turn + 1);
    const own = names.get(type);
    return own?.[turn % own.length].text;
  };
}

/** A row for each utterance. The entities become lookup tables and synonyms. Such a file is only read. */
export function readUtterances(
  path: string,
  utterances: readonly Utterance[],
  entities: readonly Entity[],
  problems: ProblemList,
): Parsed {
  assertCount(path, utterances.length, 'rows');
  const blocks = entities.flatMap(blocksOf);
  const fill = fillerOf(blocks, utterances);
  const rows = utterances.map(({ intent, pieces, ...at }, i): Row => {
    let text = '';
    const spans: Span[] = [];
    for (const { type, role, text: given } of pieces) {
      const words = given ?? fill(type ?? '') ?? '';
      if (given === undefined && !words) {
        const fault = `${quoted(type ?? '')} has no listed value to fill its placeholder, so the row is learnt without it`;
        problems.add('warning', 'empty-placeholder', at, () => `${fault}; list some values, or write one in its place`);
      }
      const start = text.length + words.search(/\S/);
      const end = text.length + words.trimEnd().length;
      if (type && words.trim()) spans.push({ start, end, type, ...(role && role !== type && { role }) });
      text += words;
    }
    return { ...at, id: String(i + 1), text, labels: intent ? [intent] : [], spans };
  });
  const hasPlaceholders = utterances.some(({ pieces }) => pieces.some(({ text }) => text === undefined));
  const detected = hasPlaceholders ? ["Placeholders take their entities' values in turn."] : [];
  return { rows, blocks, detected, listsLabels: true };
}
