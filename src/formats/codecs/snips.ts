// A Snips NLU data set. A slot's entity is the mention's type, and its name is the role.
import { errorAt, quoted } from '../../base/messages.js';
import type { ProblemList } from '../../data/problems.js';
import type { Parsed } from './format.js';
import { asList, isObject, scalarText, type Fields } from './printed.js';
import { entityOf, entriesIn, objectsIn, readUtterances, stringsIn, type Entity, type Piece } from './slots.js';

/** `[slot]` or `[slot:entity]`, each with or without `(text)`. */
const SLOT = /\[([^[\]:]+)(?::([^[\]]+))?\](?:\(([^)]{0,2000})\))?/;

function piecesOf(utterance: string): Piece[] {
  const parts = utterance.split(SLOT);
  return parts.flatMap((part, i): Piece[] => {
    if (i % 4 === 0) return [{ text: part }];
    return i % 4 === 1 ? [{ role: part, type: parts[i + 1], text: parts[i + 2] }] : [];
  });
}

function utterancesOf(path: string, { name, slots, utterances }: Fields, lineOf: Map<unknown, number>) {
  const parsed = asList(utterances).map((utterance) => {
    const line = lineOf.get(utterance) ?? lineOf.get(name) ?? 1;
    if (typeof utterance !== 'string')
      throw errorAt(path, line, `an utterance of ${quoted(scalarText(name))} is no text to YAML; put quotes around it`);
    return { line, intent: scalarText(name), pieces: piecesOf(utterance.trim()) };
  });
  // A slot that names no entity has the one that its intent gives it elsewhere, or else one of its own name.
  const typeOf = new Map(objectsIn(slots).map((slot) => [slot.name, scalarText(slot.entity)]));
  const marked = parsed.flatMap(({ pieces }) => pieces.filter(({ role }) => role));
  for (const { role, type } of marked) if (type && !typeOf.has(role)) typeOf.set(role, type);
  for (const piece of marked) piece.type ??= typeOf.get(piece.role) ?? piece.role;
  return parsed;
}

/** Undefined unless a document is an intent as Snips writes it. */
export function readSnipsYaml(path: string, values: unknown[], lineOf: Map<unknown, number>, problems: ProblemList) {
  const documents = objectsIn(values);
  if (!documents.some(({ type, utterances }) => type === 'intent' && utterances)) return undefined;
  const stray = documents.find(({ type, utterances }) => type !== 'entity' && !Array.isArray(utterances));
  if (stray) throw errorAt(path, lineOf.get(stray.name), 'expected an entity, or an intent with a list of utterances');
  const entities = documents
    .filter(({ type }) => type === 'entity')
    .map(({ name, values }): Entity => {
      const lists = asList(values).map(stringsIn);
      return { name: scalarText(name), values: lists.map((spellings) => [spellings[0], spellings]) };
    });
  const utterances = documents.flatMap((document) => utterancesOf(path, document, lineOf));
  return readUtterances(path, utterances, entities, problems);
}

/** Undefined if the document is not Snips's JSON. Its benchmarks have only an intent's name and its utterances. */
export function readSnipsJson(
  path: string,
  whole: Fields,
  lines: () => Map<unknown, number>,
  problems: ProblemList,
): Parsed | undefined {
  const intents = entriesIn(whole.intents ?? whole);
  const all = intents.flatMap(([intent, own]) =>
    asList(isObject(own) ? own.utterances : own).map((each) => ({ intent, data: isObject(each) && each.data })),
  );
  const isChunk = ({ meta, alias }: Fields) => meta === undefined && alias === undefined;
  const hasIntents = all.length > 0 && intents.every(([, own]) => typeof own === 'object');
  const isSnips = hasIntents && all.every(({ data }) => objectsIn(data).length > 0 && objectsIn(data).every(isChunk));
  if (!isSnips) return undefined;
  const lineOf = lines();
  const utterances = all.map(({ intent, data }) => {
    const pieces = objectsIn(data).map(({ text, entity, slot_name: slot }) => ({
      text: scalarText(text),
      type: scalarText(entity ?? slot),
      role: scalarText(slot),
    }));
    return { line: lineOf.get(pieces[0]?.text) ?? 1, intent, pieces };
  });
  const entities = entriesIn(whole.entities).map(([name, own]) => entityOf(name, isObject(own) && own.data));
  return readUtterances(path, utterances, entities, problems);
}
