import { isScalar, LineCounter, parseAllDocuments, parseDocument, visit, type Document } from 'yaml';
import { errorAt, printable } from '../../base/messages.js';
import { assertSize, LIMITS } from '../../data/limits.js';
import type { Source } from '../source.js';

const MAX_ALIASES = 100;

export interface Yaml {
  /** The first of them. */
  document: Document.Parsed;
  /** Those that hold anything. */
  documents: Document.Parsed[];
  lineAt: (offset: number) => number;
  /** From 0. */
  columnAt: (offset: number) => number;
}

/** Every scalar is a string, so that the labels `01` and `no` stay as they are. */
export function parseYamlDocuments({ path, bytes, text }: Source): Yaml {
  assertSize(path, bytes.length, LIMITS.yamlBytes, 'the YAML');
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  // The check for repeated keys takes time with the square of their number.
  const all = parseAllDocuments(text.replace(/\r(?!\n)/g, '\n'), {
    schema: 'failsafe',
    lineCounter,
    prettyErrors: false,
    uniqueKeys: false,
    logLevel: 'error',
  });
  const [error] = all.flatMap(({ errors }) => errors);
  if (error) throw errorAt(path, lineAt(error.pos[0]), `this is not valid YAML: ${printable(error.message)}`);
  // Each alias costs a search of the document, whether or not it expands to much.
  let aliases = 0;
  for (const document of all) visit(document, { Alias: () => void aliases++ });
  if (aliases > MAX_ALIASES) throw errorAt(path, undefined, `its aliases expand past the limit of ${MAX_ALIASES} uses`);
  try {
    for (const document of all) document.toJS({ maxAliasCount: MAX_ALIASES, mapAsMap: true });
  } catch (cause) {
    const reason = cause instanceof Error ? printable(cause.message) : '';
    throw errorAt(
      path,
      undefined,
      `its aliases are broken or expand past the limit of ${MAX_ALIASES} uses (${reason})`,
    );
  }
  const documents = all.filter(({ contents }) => contents && !(isScalar(contents) && !contents.value));
  return {
    document: documents[0] ?? parseDocument(''),
    documents,
    lineAt,
    columnAt: (offset) => lineCounter.linePos(offset).col - 1,
  };
}

export function assertOneDocument(path: string, { documents: [, second], lineAt }: Yaml): void {
  if (second) throw errorAt(path, lineAt(second.range[0]), 'a second YAML document starts here; make the two one');
}

export function parseYaml(source: Source): Yaml {
  const yaml = parseYamlDocuments(source);
  assertOneDocument(source.path, yaml);
  return yaml;
}

/** The first line of each string. */
export function scalarLines({ documents, lineAt }: Yaml): Map<unknown, number> {
  const lines = new Map<unknown, number>();
  for (const document of documents)
    visit(document, {
      Scalar: (_, { value, range }) => void lines.set(value, lines.get(value) ?? lineAt(range?.[0] ?? 0)),
    });
  return lines;
}
