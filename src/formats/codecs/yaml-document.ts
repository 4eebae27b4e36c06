import { LineCounter, parseDocument, visit, type Document } from 'yaml';
import { errorAt, printable } from '../../base/messages.js';
import { assertSize, LIMITS } from '../../data/limits.js';
import type { Source } from '../source.js';

const MAX_ALIASES = 100;

export interface Yaml {
  document: Document.Parsed;
  lineAt: (offset: number) => number;
  /** From 0. */
  columnAt: (offset: number) => number;
}

/** Every scalar is a string, so that the labels `01` and `no` stay as they are. */
export function parseYaml({ path, bytes, text }: Source): Yaml {
  assertSize(path, bytes.length, LIMITS.yamlBytes, 'the YAML');
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  // The check for repeated keys takes time with the square of their number.
  const document = parseDocument(text.replace(/\r(?!\n)/g, '\n'), {
    schema: 'failsafe',
    lineCounter,
    prettyErrors: false,
    uniqueKeys: false,
    logLevel: 'error',
  });
  const [error] = document.errors;
  if (error) throw errorAt(path, lineAt(error.pos[0]), `this is not valid YAML: ${printable(error.message)}`);
  // Each alias costs a search of the document, whether or not it expands to much.
  let aliases = 0;
  visit(document, { Alias: () => void aliases++ });
  if (aliases > MAX_ALIASES) throw errorAt(path, undefined, `its aliases expand past the limit of ${MAX_ALIASES} uses`);
  try {
    document.toJS({ maxAliasCount: MAX_ALIASES, mapAsMap: true });
  } catch (cause) {
    const reason = cause instanceof Error ? printable(cause.message) : '';
    throw errorAt(
      path,
      undefined,
      `its aliases are broken or expand past the limit of ${MAX_ALIASES} uses (${reason})`,
    );
  }
  return { document, lineAt, columnAt: (offset) => lineCounter.linePos(offset).col - 1 };
}
