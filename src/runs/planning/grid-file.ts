// A YAML file that describes a grid.
import { existsSync } from 'node:fs';
import { basename, dirname, extname, isAbsolute, join, posix } from 'node:path';
import { closest, distance } from 'fastest-levenshtein';
import { isMap, isNode, isScalar, visit, type Document } from 'yaml';
import { groupBy } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import { sha256 } from '../../base/hash.js';
import { errorAt, place, quoted } from '../../base/messages.js';
import type { Role } from '../../base/pretrained.js';
import { parseYaml, type Yaml } from '../../formats/codecs/yaml-document.js';
import { openSource } from '../../formats/source.js';
import { isS3 } from '../../store/s3-url.js';
import { GRID } from '../options/grid.js';
import { AUGMENTER_OPTIONS, DATA_OPTIONS, listable, MODEL_OPTIONS, OPTIONS, type Options } from '../options/index.js';
import { faultsOf, type Fault } from '../options/schema-faults.js';

const RASA_KEYS = ['nlu', 'version', 'stories', 'rules', 'responses', 'intents'];
const keysWith = (...roles: Role[]) => Object.keys(OPTIONS.run).filter((key) => roles.includes(OPTIONS.run[key].role!));
const PATH_KEYS = ['train', ...keysWith('vectors'), ...DATA_OPTIONS];
/** These name a folder, or else a model on the hub. */
const FOLDER_KEYS = keysWith('encoder', 'generator');

export interface DataInput {
  /** In a grid. */
  name?: string;
  /** Absent where the classes' names are all there is. */
  file?: string;
  options: Options;
}

function keysAllowed([section, ...rest]: PropertyKey[]): string[] {
  const options = Object.keys(GRID.shape);
  if (rest.length === 0) return options;
  if (section === 'data')
    return ['name', 'train', ...options.filter((key) => !['data', 'tag', 'concurrency'].includes(key))];
  return ['name', ...listable(section === 'model' ? MODEL_OPTIONS : AUGMENTER_OPTIONS).map(([key]) => key)];
}

/** Where the key or value at `path` is written. A single value may stand for a list. */
function offsetOf({ contents }: Document.Parsed, path: PropertyKey[]): number {
  let node: unknown = contents;
  let offset: number = 0;
  for (const step of path) {
    const pair = isMap(node) && node.items.find(({ key }) => isScalar(key) && key.value === step);
    const item = typeof step === 'number' && !isMap(node) && (node as { items?: unknown[] } | null)?.items?.[step];
    const marker = pair ? pair.key : item;
    if (!isNode(marker)) continue;
    node = pair ? pair.value : item;
    offset = marker.range![0];
  }
  return offset;
}

function describe({ path, message, unknownKey }: Fault): string {
  const key = String(path.findLast((step) => typeof step === 'string'));
  if (!unknownKey) return `${key} ${message}`;
  const allowed = keysAllowed(path);
  const likely = closest(key, allowed);
  const isClose = distance(key.toLowerCase(), likely.toLowerCase()) <= Math.max(2, key.length / 3);
  return `${quoted(key)} is not a key here; ${isClose ? `did you mean ${likely}?` : `choose from ${[...new Set(allowed)].join(', ')}`}`;
}

function assertNoKeyTwice(path: string, { document, lineAt }: Yaml): void {
  visit(document, {
    Map(_, { items }) {
      for (const [name, pairs] of groupBy(items, ({ key }) => String(key))) {
        const again = pairs.at(1)?.key;
        if (isNode(again))
          throw errorAt(path, lineAt(again.range![0]), `${quoted(name)} is given twice; put both values in one list`);
      }
    },
  });
}

/** The value with each path in it taken from the grid's folder. */
function located<T>(value: T, folder: string, key = ''): T {
  if (Array.isArray(value)) return value.map((item: unknown) => located(item, folder, key)) as T;
  if (typeof value === 'object' && value) {
    return Object.fromEntries(Object.entries(value).map(([name, part]) => [name, located(part, folder, name)])) as T;
  }
  if (typeof value !== 'string' || isAbsolute(value) || isS3(value)) return value;
  const path = isS3(folder) ? `s3://${posix.join(folder.slice('s3://'.length), value)}` : join(folder, value);
  return PATH_KEYS.includes(key) || (FOLDER_KEYS.includes(key) && existsSync(path)) ? (path as T) : value;
}

/** `atis/train.csv` is called atis. */
function nameOf(file: string): string {
  const stem = basename(file, extname(file));
  return /^train(ing)?$/i.test(stem) && dirname(file) !== '.' ? basename(dirname(file)) : stem;
}

/** Undefined if the file is not a grid. Flags outrank a data set's options, and those outrank the grid's. */
export async function readGrid(
  path: string,
  flags: Options,
  local = (file: string) => Promise.resolve(file),
): Promise<{ hash: string; inputs: DataInput[]; whole: Options } | undefined> {
  if (!/\.ya?ml$/i.test(path)) return undefined;
  const source = await openSource(await local(path), flags.encoding);
  const hasKey = (keys: string[]) => new RegExp(`^["']?(${keys.join('|')})["']? *:`, 'm').test(source.text);
  // Data is seldom parsed twice, as a look at its lines mostly tells.
  if (hasKey(RASA_KEYS) || (flags.format && !hasKey(['data']))) return undefined;
  const yaml = parseYaml(source);
  if (!isMap(yaml.document.contents) || RASA_KEYS.some((key) => yaml.document.has(key))) return undefined;
  assertNoKeyTwice(path, yaml);
  const parsed = GRID.safeParse(yaml.document.toJS());
  if (!parsed.success) {
    const faults = faultsOf(parsed.error.issues).map((fault) => ({
      fault,
      line: yaml.lineAt(offsetOf(yaml.document, fault.path)),
    }));
    throw new InputError(
      faults
        .sort((a, b) => a.line - b.line)
        .map(({ fault, line }) => `${place(path, line)}: ${describe(fault)}`)
        .join('\n'),
    );
  }

  const {
    data,
    name: title,
    tag,
    concurrency,
    ...shared
  } = parsed.data as Options & { data: (string | (Options & { train: string }))[] };
  const inputs = data.map((entry) => {
    const { name, train, ...options } = located(
      { ...shared, ...(typeof entry === 'string' ? { train: entry } : entry) },
      dirname(path),
    );
    return { name: name ?? nameOf(train), file: train, options: { ...options, ...flags } };
  });
  const again = inputs.findIndex(({ name }, i) => inputs.findIndex((other) => other.name === name) < i);
  if (again >= 0) {
    const line = yaml.lineAt(offsetOf(yaml.document, ['data', again]));
    throw errorAt(path, line, `two data sets are called ${quoted(inputs[again].name)}; give each its own name`);
  }
  return { hash: sha256(source.bytes), inputs, whole: { name: title, tag, concurrency } };
}
