// The blocks of Rasa's JSON. Its examples are records like any other.
import type { Block } from '../../data/row.js';
import { newJsonArray } from './json-writer.js';
import { asList, isObject, scalarText } from './printed.js';

/** Each kind's list, and the keys of a block's name and items. */
const LISTS = {
  synonym: ['entity_synonyms', 'value', 'synonyms'],
  regex: ['regex_features', 'name', 'pattern'],
  lookup: ['lookup_tables', 'name', 'elements'],
} as const;

/** Undefined if the document is not Rasa's JSON. */
export function rasaBlocks(whole: unknown): Block[] | undefined {
  const data = isObject(whole) ? whole.rasa_nlu_data : undefined;
  if (!isObject(data)) return undefined;
  return Object.entries(LISTS).flatMap(([kind, [list, name, items]]) =>
    asList(data[list])
      .filter(isObject)
      .map((block) => ({
        kind: kind as Block['kind'],
        name: scalarText(block[name]),
        // A lookup table may give the name of a file in place of its elements.
        items: (kind === 'regex' ? [block[items]] : asList(block[items])).map(scalarText),
      })),
  );
}

export function newRasaJson(records: string[], blocks: readonly Block[]): Uint8Array {
  const lists = Object.entries(LISTS).map(([kind, [list, name, items]]) => {
    const written = blocks
      .filter((block) => block.kind === kind)
      .flatMap((block) =>
        (kind === 'regex' ? block.items : [block.items]).map((own) => ({ [name]: block.name, [items]: own })),
      );
    return `"${list}": ${JSON.stringify(written)},\n`;
  });
  const examples = Buffer.from(newJsonArray(records)).toString().trimEnd();
  return Buffer.from(`{"rasa_nlu_data": {\n${lists.join('')}"common_examples": ${examples}\n}}\n`);
}
