// Where a model to predict with or to export comes from: a run in the store, or an exported folder.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { assertUnchanged, type Checksums } from '../base/checksums.js';
import { errorAt } from '../base/messages.js';
import { fromDisk } from '../formats/source.js';
import type { ModelSource } from '../models/load.js';
import { taskOf, type ModelFacts } from '../models/packed-model.js';
import { membersOf } from '../models/spec.js';
import { MANIFEST } from './runtime/names.js';

export const EXPORT_FORMAT = 3;

/** In it, the name of each pretrained part is a path within the folder. */
export interface Manifest extends ModelFacts {
  format: number;
  /** Exports of release 0.3.0 and earlier have none. */
  checksums?: Checksums;
}

/** The name of a member's file or folder: `model`, `model-2` and so on. */
export const numbered = (name: string, member: number) => (member === 0 ? name : `${name}-${member + 1}`);
export const weightsFile = (member: number) => `${numbered('trained', member)}.safetensors`;

export async function fromFolder(folder: string): Promise<ModelSource> {
  const path = join(folder, MANIFEST);
  if (!existsSync(path))
    throw errorAt(
      folder,
      undefined,
      `this is no exported model, as it has no ${MANIFEST}; make one with tenfold export`,
    );
  let manifest: Manifest;
  try {
    manifest = JSON.parse(await readFile(path, 'utf8')) as Manifest;
    membersOf(manifest.model);
  } catch {
    throw errorAt(path, undefined, 'the file is damaged; export the model again');
  }
  if (manifest.format > EXPORT_FORMAT)
    throw errorAt(folder, undefined, 'a later release of Tenfold exported this; upgrade to open it');
  const within = async ({ name }: { name: string }) => {
    const part = join(folder, name);
    if (!existsSync(part)) throw errorAt(part, undefined, 'this part of the model is missing; copy the whole folder');
    await assertUnchanged(folder, name, manifest.checksums ?? {}, 'copy or export the model again');
    return part;
  };
  const files = await Promise.all(membersOf(manifest.model).map((_, i) => within({ name: weightsFile(i) })));
  const saved = await Promise.all(files.map((file) => fromDisk(file, readFile(file))));
  return { ...manifest, task: taskOf(manifest), saved, locate: within };
}
