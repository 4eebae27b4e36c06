import { existsSync } from 'node:fs';
import { trainsModels, type RunRecord } from '../runs/records.js';

/**
 * The record of a run that is asked for again. It keeps its start, owner, name, tags and workers. It also keeps its file,
 * with the options that read it, if another has the same rows. Only an `augment` whose file has gone takes the new one.
 */
export function repeated(known: RunRecord, fresh: RunRecord): RunRecord {
  const { started, owner = fresh.owner, generation, options: earlier } = known;
  const keepsFile = known.file !== fresh.file && (trainsModels(known) || existsSync(known.file));
  const source = keepsFile ? known : fresh;
  const tags = [...new Set([...(earlier.tag ?? []), ...(fresh.options.tag ?? [])])];
  const options = {
    ...source.options,
    concurrency: fresh.options.concurrency,
    name: earlier.name ?? fresh.options.name,
    tag: tags.length > 0 ? tags : undefined,
  };
  const inputs = [...new Set([...(source.inputs ?? []), ...(fresh.inputs ?? [])])];
  return { ...source, version: fresh.version, started, resumed: fresh.started, owner, generation, inputs, options };
}
