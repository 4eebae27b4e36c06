import { isAlias, isMap, isScalar, isSeq, type Scalar, type YAMLMap } from 'yaml';
import { errorAt, quoted } from '../../base/messages.js';
import type { ProblemList } from '../../data/problems.js';
import type { Block, Content, Row } from '../../data/row.js';
import { Source } from '../source.js';
import type { Codec, Parsed, ReadContext, Writer } from './format.js';
import { readNested } from './nested.js';
import { asList, isObject } from './printed.js';
import { BLOCK_KINDS, byIntent, endOfLine, parseMarkup, refuseInRasa, writeMarkup } from './rasa-markup.js';
import { readFields } from './records.js';
import { readSnipsYaml } from './snips.js';
import { assertOneDocument, parseYamlDocuments, scalarLines, type Yaml } from './yaml-document.js';

/** Where lines can be added, and how far they are indented. */
interface Slot {
  at: number;
  indent: string;
}

/** Of Rasa's other files, whose lists of names are no examples. */
const RASA_KEYS = ['stories', 'rules', 'actions', 'slots', 'entities', 'pipeline', 'policies'];

/** Quoted unless every YAML version reads it as a string. */
function yamlString(text: string): string {
  return /^[a-z_][\w/.+-]*$/i.test(text) && !/^(y|n|yes|no|on|off|true|false|null)$/i.test(text)
    ? text
    : JSON.stringify(text);
}

/** Rows join their intent's block. Where it has none that can grow, they get a new one, which Rasa merges with it. */
function yamlWriter(source: Source, blocks: Map<string, Slot>, list: Slot, more: readonly Block[] = []): Writer {
  const insertion = ({ at, indent }: Slot, lines: string[]) => ({
    at,
    text: lines.map((line) => source.lineEnd + indent + line).join(''),
  });
  const examples = (rows: Content[], indent = ''): string[] => rows.map((row) => `${indent}- ${writeMarkup(row)}`);
  return {
    oneLine: true,
    keepsBlocks: true,
    refuse: (row) =>
      /(?!\t)[\p{Cc}\ufffe\uffff]/u.test(row.text) ? 'YAML cannot hold a control character' : refuseInRasa(row),
    write(rows) {
      const intents = byIntent(rows);
      const grown = intents.flatMap(([intent, own]) =>
        blocks.has(intent) ? insertion(blocks.get(intent)!, examples(own)) : [],
      );
      const fresh = intents
        .filter(([intent]) => !blocks.has(intent))
        .flatMap(([intent, own]) => [`- intent: ${yamlString(intent)}`, '  examples: |', ...examples(own, '    ')]);
      const others = more.flatMap(({ kind, name, items }) => [
        `- ${kind}: ${yamlString(name)}`,
        '  examples: |',
        ...items.map((item) => `    - ${item.replace(/[\r\n]+/g, ' ')}`),
      ]);
      return source.withInsertions([...grown, insertion(list, [...fresh, ...others])]);
    },
  };
}

function blockRows(block: Scalar, intent: string, { lineAt }: Yaml, problems: ProblemList): Row[] {
  const first = lineAt(block.range?.[0] ?? 0) + (block.type?.startsWith('BLOCK') ? 1 : 0);
  return String(block.value)
    .split(/\r\n?|\n/)
    .flatMap((content, i): Row[] => {
      const example = content.trim();
      const line = first + i;
      if (example.startsWith('-')) return [{ line, labels: [intent], ...parseMarkup(example.slice(1).trim()) }];
      if (example && !example.startsWith('#')) {
        problems.add(
          'warning',
          'skipped-line',
          { line },
          () => `${quoted(example)} does not start with "-", so it is no example`,
        );
      }
      return [];
    });
}

function itemsOf(examples: unknown): string[] {
  if (isSeq(examples)) return examples.items.map((item) => String(isMap(item) ? item.get('text') : item).trim());
  const lines = isScalar(examples) ? String(examples.value).split(/\r\n?|\n/) : [];
  return lines.flatMap((line) => /^\s*-\s*(\S.*)/.exec(line)?.[1].trimEnd() ?? []);
}

/** Examples under their class, or a list of records. */
function readOtherYaml(path: string, yaml: Yaml, context: ReadContext): Parsed {
  const lines = scalarLines(yaml);
  const values = yaml.documents.map((document): unknown => document.toJS());
  const snips = readSnipsYaml(path, values, lines, context.problems);
  if (snips) return snips;
  assertOneDocument(path, yaml);
  const [value] = values;
  const nested =
    isObject(value) && RASA_KEYS.some((key) => key in value)
      ? undefined
      : readNested(path, value, () => lines, context);
  if (nested) return nested;
  const records = asList(value)
    .filter(isObject)
    .map((fields, i) => ({ line: lines.get(fields.text) ?? 1, id: String(i + 1), fields, json: '' }));
  if (records.length > 0) return readFields(path, records, context);
  throw errorAt(
    path,
    1,
    'expected Rasa training data, with a list of intents under "nlu:", or examples under their class',
  );
}

export const rasaYaml: Codec = {
  async read(path, context) {
    const { open, problems } = context;
    const source = await open(path);
    const { text } = source;
    const yaml = parseYamlDocuments(source);
    const { document } = yaml;
    const resolved = (node: unknown): unknown => (isAlias(node) ? node.resolve(document) : node);
    const field = (map: YAMLMap, key: string): unknown => resolved(map.get(key, true));
    const lineOf = (node: unknown): number => yaml.lineAt((node as Scalar | null)?.range?.[0] ?? 0);
    const nlu = yaml.documents.length === 1 && isMap(document.contents) ? field(document.contents, 'nlu') : undefined;
    if (!isSeq(nlu)) return readOtherYaml(path, yaml, context);

    const rows: Row[] = [];
    const others: Block[] = [];
    const blocks = new Map<string, Slot>();
    for (const item of nlu.items.map(resolved)) {
      if (!isMap(item))
        throw errorAt(path, lineOf(item), 'expected an intent, synonym, regex or lookup, with its examples');
      const name = field(item, 'intent');
      const examples = field(item, 'examples');
      const kind = BLOCK_KINDS.find((key) => isScalar(field(item, key)));
      if (kind) others.push({ kind, name: String(field(item, kind)), items: itemsOf(examples) });
      if (name === undefined) continue;
      if (!isScalar(name) || !name.value) throw errorAt(path, lineOf(item), 'this intent has no name');
      const intent = name.source ?? '';
      if (isScalar(examples)) {
        if (examples.type !== 'BLOCK_LITERAL' && /^-.* - /.test(String(examples.value))) {
          throw errorAt(
            path,
            lineOf(examples),
            'YAML joins these examples into one line; write "examples: |" above them',
          );
        }
        for (const row of blockRows(examples, intent, yaml, problems)) rows.push(row);
        const [start, end] = examples.range ?? [0, 0];
        const indent = /[\r\n]( +)\S/.exec(text.slice(start, end))?.[1];
        const canGrow = examples.type === 'BLOCK_LITERAL' && !examples.anchor && indent;
        if (canGrow) blocks.set(intent, { at: endOfLine(text, end), indent });
      } else if (isSeq(examples)) {
        for (const entry of examples.items.map(resolved)) {
          const example = isMap(entry) ? field(entry, 'text') : entry;
          if (!isScalar(example)) throw errorAt(path, lineOf(entry), 'this example has no "text"');
          rows.push({ line: lineOf(entry), labels: [intent], ...parseMarkup(String(example.value).trim()) });
        }
      } else throw errorAt(path, lineOf(item), `the intent ${quoted(intent)} has no "examples"`);
    }
    // An alias or a list in brackets puts several examples on one line.
    if (new Set(rows.map(({ line }) => line)).size < rows.length)
      rows.forEach((row, i) => (row.id = `${row.line}:${i + 1}`));

    const [start, end] = nlu.range ?? [0, 0];
    const list = { at: endOfLine(text, end), indent: ' '.repeat(yaml.columnAt(start)) };
    return { rows, detected: [], blocks: others, appender: nlu.flow ? undefined : yamlWriter(source, blocks, list) };
  },
  create(_, blocks) {
    const head = 'version: "3.1"\nnlu:';
    return yamlWriter(new Source('', Buffer.from(`${head}\n`)), new Map(), { at: head.length, indent: '' }, blocks);
  },
};
