// An NLP.js corpus, in which `@city` stands for any of that entity's values.
import type { ProblemList } from '../../data/problems.js';
import type { Parsed } from './format.js';
import { asList, isObject, scalarText, type Fields } from './printed.js';
import { entriesIn, objectsIn, readUtterances, stringsIn, type Entity } from './slots.js';

/** NLP.js cuts words at these marks, and takes each that starts with @ for an entity. */
const MARKS = String.raw`\s,.!?;:()[\]'"¡¿/`;
const PLACEHOLDER = new RegExp(`(?<![^${MARKS}])@([^${MARKS}]+)`);

const entitiesOf = ({ entities }: Fields): Entity[] =>
  entriesIn(entities).map(([name, entity]) => ({
    name,
    values: entriesIn(isObject(entity) && entity.options).map(([value, spellings]) => [value, stringsIn(spellings)]),
  }));

/** Undefined if the document is none. */
export function readNlpJs(
  path: string,
  whole: Fields,
  lines: () => Map<unknown, number>,
  problems: ProblemList,
): Parsed | undefined {
  const parts = [whole, ...objectsIn(whole.domains)];
  const intents = parts.flatMap(({ locale, entities, data }) => (locale || entities ? objectsIn(data) : []));
  const isIntent = ({ intent, utterances }: Fields) => intent && !asList(utterances).some(isObject);
  if (!intents.some(({ utterances }) => utterances) || !intents.every(isIntent)) return undefined;
  const lineOf = lines();
  const utterances = intents.flatMap((own) =>
    asList(own.utterances)
      .map(scalarText)
      .map((utterance) => ({
        line: lineOf.get(utterance) ?? 1,
        intent: scalarText(own.intent),
        pieces: utterance.split(PLACEHOLDER).map((part, i) => (i % 2 === 0 ? { text: part } : { type: part })),
      })),
  );
  return readUtterances(path, utterances, parts.flatMap(entitiesOf), problems);
}
