// The unpacked export of a Dialogflow ES agent: intents/NAME.json, intents/NAME_usersays_LANGUAGE.json and so on.
import { basename, join, resolve } from 'node:path';
import { groupBy } from '../../base/collections.js';
import { errorAt, listed, quoted } from '../../base/messages.js';
import { assertCount } from '../../data/limits.js';
import { entriesOf } from './folders.js';
import type { Codec, ReadContext } from './format.js';
import { readRecords } from './json-records.js';
import { isObject, parsePrinted, scalarText, type Fields } from './printed.js';
import { entityOf, objectsIn, readUtterances, type Entity, type Piece, type Utterance } from './slots.js';

const LIST = /^(?<stem>.+)_(?:usersays|entries)_(?<language>[a-z\d-]+)\.json$/i;

/** Each file of phrases or entries in a folder, with the file that names its intent or entity. */
async function listsIn(folder: string) {
  const { files } = await entriesOf(folder);
  assertCount(folder, files.length, 'files');
  return files.flatMap((name) => {
    const { stem, language } = LIST.exec(name)?.groups ?? {};
    return stem
      ? { file: join(folder, name), owner: join(folder, `${stem}.json`), language: language.toLowerCase() }
      : [];
  });
}

async function valueIn(file: string, { open }: ReadContext): Promise<unknown> {
  const value = parsePrinted((await open(file)).text);
  if (value === undefined) throw errorAt(file, undefined, 'this is not valid JSON; export the agent again');
  return value;
}

async function fieldIn(file: string, key: string, context: ReadContext): Promise<string> {
  const value = await valueIn(file, context);
  const field = isObject(value) && scalarText(value[key]);
  if (!field) throw errorAt(file, 1, `expected an object with a ${quoted(key)}`);
  return field;
}

/** As in Rasa, the type is the parameter's name, or else its entity's. */
function pieceOf({ text, alias, meta }: Fields): Piece {
  const type = scalarText(alias) || scalarText(meta).replace(/^@/, '');
  return { text: scalarText(text), type: meta === '@sys.ignore' ? undefined : type };
}

async function phrasesIn(file: string, intent: string, context: ReadContext): Promise<Utterance[]> {
  if (objectsIn(await valueIn(file, context)).length === 0) return [];
  return readRecords(await context.open(file)).records.flatMap(({ line, fields: { data, isTemplate } }) => {
    if (!isTemplate) return { file, line, intent, pieces: objectsIn(data).map(pieceOf) };
    context.problems.add('warning', 'skipped-line', { file, line }, () => 'this is a template, so it is no example');
    return [];
  });
}

export const dialogflow: Codec = {
  async read(path, context) {
    const root = basename(resolve(path)) === 'intents' ? join(path, '..') : path;
    const { files, folders } = await entriesOf(root);
    const intents = groupBy(await listsIn(join(root, 'intents')), ({ language }) => language);
    const hasAgent = intents.size > 1 && files.includes('agent.json');
    const [first] = intents.keys();
    if (!first) throw errorAt(path, undefined, 'found no intents/NAME_usersays_en.json, as Dialogflow ES exports them');
    const language = hasAgent ? (await fieldIn(join(root, 'agent.json'), 'language', context)).toLowerCase() : first;
    const utterances: Utterance[][] = [];
    for (const { file, owner } of intents.get(language) ?? [])
      utterances.push(await phrasesIn(file, await fieldIn(owner, 'name', context), context));
    if (utterances.flat().length === 0) throw errorAt(path, undefined, `no intent has a phrase in ${quoted(language)}`);

    const entities: Entity[] = [];
    const lists = folders.includes('entities') ? await listsIn(join(root, 'entities')) : [];
    for (const { file, owner } of lists.filter((list) => list.language === language)) {
      const facts = await valueIn(owner, context);
      // The entries of the other kinds are patterns, or are made of entities.
      if (isObject(facts) && !facts.isRegexp && !facts.isEnum)
        entities.push(entityOf(scalarText(facts.name), await valueIn(file, context)));
    }
    const others = [...intents.keys()].filter((other) => other !== language);
    const skipped = `only the language ${quoted(language)} is read, not ${listed(others)}`;
    if (others.length > 0)
      context.problems.add('warning', 'skipped-file', {}, () => `${skipped}; to read another, name it in agent.json`);
    return readUtterances(path, utterances.flat(), entities, context.problems);
  },
};
