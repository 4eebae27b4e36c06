// Makes sure that workers can have the pretrained models of a run, before any compute is spent.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../base/errors.js';
import { distinct } from '../base/hash.js';
import type { ModelRef } from '../base/pretrained.js';
import { isTeam } from '../base/settings.js';
import { checkGlove } from '../inference/word-vectors.js';
import { membersOf } from '../models/spec.js';
import { isOwn, VECTORS_FILE } from '../nn/pretrained/model-cache.js';
import { modelFiles } from '../nn/pretrained/model-files.js';
import type { RunSpec } from '../pipelines/spec.js';
import { OPTIONS } from '../runs/options/index.js';
import type { Services } from '../runs/services.js';
import { isUploaded, upload } from '../store/uploads.js';
import { downloadProgress, type Observer } from './events.js';

type Methods = Pick<RunSpec, 'models' | 'augmenters'>;

/** The pretrained parts of some methods, each with the role that its option gives it. */
export function neededBy(specs: Methods[]) {
  const augmenters = specs.flatMap((spec) => spec.augmenters);
  const models = [...specs.flatMap((spec) => spec.models), ...augmenters.flatMap(({ judge }) => judge ?? [])];
  const settings = [...augmenters, ...models.flatMap(membersOf)].flatMap(
    (each) => Object.entries(each) as [string, ModelRef?][],
  );
  return distinct(
    settings.flatMap(([key, ref]) => {
      const role = OPTIONS.run[key]?.role;
      return role && ref?.revision ? { ref, role } : [];
    }),
  );
}

/** Alone, this downloads them. A team's workers download their own, and get the caller's folders through the store. */
export async function providePretrained({ settings, store, models }: Services, specs: Methods[], observer: Observer) {
  for (const { ref, role } of neededBy(specs)) {
    if (isTeam(settings)) {
      if (!isOwn(ref.name) || (await isUploaded(store, ref.revision))) continue;
      if (!existsSync(ref.name)) throw new InputError(`${ref.name} is not on this machine, and not in the store.`);
    }
    const path =
      role === 'vectors'
        ? await models.vectors(ref)
        : await models.fetch(ref, role, downloadProgress(observer), observer.signal);
    if (role === 'vectors') await checkGlove(path);
    if (!isTeam(settings)) continue;
    observer.note?.(`Uploading ${ref.name} for the workers, once.`);
    await upload(
      store,
      ref.revision,
      role === 'vectors' ? [[VECTORS_FILE, path]] : modelFiles(path, role, ref).map((file) => [file, join(path, file)]),
    );
  }
}
