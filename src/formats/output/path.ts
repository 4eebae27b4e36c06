import { existsSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import type { Dataset } from '../dataset.js';
import { formatNamed } from '../codecs/catalogue.js';
import type { OutputRules } from './file.js';
import { provenancePathOf } from '../provenance.js';

/** The options that may name a file or a folder. */
const PATH_OPTIONS = [
  ...['dev', 'test', 'unlabelled', 'labelNames', 'mentions', 'offTopic'],
  ...['vectors', 'encoder', 'generator', 'maskedModel'],
];

export function defaultOutput({ path, format, file }: Dataset): string {
  const isFolder = !file.sources.some((source) => source.path === path);
  const whole = isFolder ? resolve(path) : path;
  const extension = isFolder ? '' : extname(whole);
  const own = isFolder ? (formatNamed(format).extensions[0] ?? '') : extension;
  return join(dirname(whole), `${basename(whole, extension)}.augmented${file.appender ? own : '.jsonl'}`);
}

const filesOf = ({ path, file }: Dataset) => [path, provenancePathOf(path), ...file.sources.map((each) => each.path)];

/** The absolute paths of all that a command reads: the data set's files, and those that its options name. */
export function inputsOf(dataset: Dataset | undefined, options: Record<string, unknown>): string[] {
  const named = PATH_OPTIONS.map((key) => options[key]).filter((value) => typeof value === 'string');
  const paths = [...(dataset ? filesOf(dataset) : []), ...named, ...named.map(provenancePathOf)].filter((path) =>
    existsSync(path),
  );
  return [...new Set(paths.map((path) => resolve(path)))];
}

/** The rules, with the data set's files among the inputs. */
export function withInput(dataset: Dataset, rules: OutputRules): OutputRules {
  return { ...rules, inputs: [...filesOf(dataset), ...(rules.inputs ?? [])] };
}

/** For what is made from a stored run. The store is private, so only the run's own files can vouch for more. */
export function madeFrom(run?: { inputs?: string[] }): OutputRules {
  return { inputs: run?.inputs ?? [], ownerOnly: !run?.inputs?.every((path) => existsSync(path)) };
}
