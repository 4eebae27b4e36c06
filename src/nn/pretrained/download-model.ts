import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { removeAbandoned, writeAtomically } from '../../base/atomic-file.js';
import { InputError, unlessMissing } from '../../base/errors.js';
import type { Edition, ModelRef } from '../../base/pretrained.js';
import { parseConfig, type NetworkRole } from './config.js';
import { downloadFile, findFile, type Hub } from './hub.js';
import { refuseIgnoredSettings } from './ignored-settings.js';
import { CONFIG_FILE, dataFiles, settingFiles, TOKENIZER, type Wanted } from './model-files.js';
import { readSentenceConfig } from './sentence-config.js';

export type DownloadProgress = (what: string, bytes: number, total: number) => void;

type Sizes = Record<string, number>;

/** Written last: the size of each file of a finished download. */
const manifestOf = ({ whole }: Edition) => (whole ? 'tenfold-all-files.json' : 'tenfold-files.json');

/** Empty if the manifest is missing or damaged. */
async function listedIn(folder: string, edition: Edition): Promise<Sizes> {
  const manifest = await unlessMissing(readFile(join(folder, manifestOf(edition)), 'utf8'));
  try {
    const sizes = JSON.parse(manifest ?? '') as Sizes;
    return CONFIG_FILE in sizes ? sizes : {};
  } catch {
    return {};
  }
}

/** Refuses a folder whose settings ask for something that is not implemented. */
export async function checkSettings(folder: string, role: NetworkRole, edition: Edition, model = folder) {
  parseConfig(await readFile(join(folder, CONFIG_FILE), 'utf8'), model, role);
  readSentenceConfig(folder, edition, model);
}

/** Fetches the files that `folder` lacks. Each is put in place atomically, so processes can share the folder. */
export async function downloadModel(
  hub: Hub,
  ref: ModelRef,
  role: NetworkRole,
  folder: string,
  progress?: DownloadProgress,
): Promise<void> {
  const { name, revision } = ref;
  const sizeOf = async (file: string) => (await unlessMissing(stat(join(folder, file))))?.size;
  const listed = await listedIn(folder, ref);
  const intact = new Set<string>();
  for (const [file, size] of Object.entries({ ...(await listedIn(folder, {})), ...listed })) {
    if ((await sizeOf(file)) === size) intact.add(file);
  }
  if (CONFIG_FILE in listed && Object.keys(listed).every((file) => intact.has(file))) {
    await checkSettings(folder, role, ref, name);
    if (ref.strict) refuseIgnoredSettings(folder, role, name);
    return removeAbandoned(folder);
  }

  const sizes: Sizes = {};
  const provide = async ({ choices, optional }: Wanted) => {
    for (const file of choices) {
      if (!intact.has(file)) {
        const remote = await findFile(hub, name, revision, file);
        if (!remote) continue;
        await downloadFile(hub, remote, join(folder, file), (...bytes) => progress?.(`${name} ${file}`, ...bytes));
      }
      sizes[file] = (await sizeOf(file))!;
      return;
    }
    if (!optional) throw new InputError(`${name} has no ${choices[0]}, which Tenfold needs. Choose another --${role}.`);
  };
  // The settings come first, so that an unsupported model is refused before its weights are downloaded.
  for (const wanted of settingFiles(folder, role, ref, name)) await provide(wanted);
  await checkSettings(folder, role, ref, name);
  await provide(TOKENIZER);
  if (ref.strict) refuseIgnoredSettings(folder, role, name);
  for (const wanted of dataFiles(folder, ref)) await provide(wanted);
  await writeAtomically(join(folder, manifestOf(ref)), JSON.stringify(sizes));
}
