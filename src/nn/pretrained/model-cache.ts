import { existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { join, resolve, win32 } from 'node:path';
import { createAtomically, removeAbandoned, writeAtomically } from '../../base/atomic-file.js';
import { InputError, unlessMissing } from '../../base/errors.js';
import { hashFiles } from '../../base/hash.js';
import { PINNED_COMMITS, type ModelRef, type Role } from '../../spec/pretrained.js';
import { parseConfig, type NetworkRole } from './config.js';
import { downloadFile, findFile, type Hub } from './hub.js';
import { LENGTH_FILE, POOLING_FILE, readPooling } from './pooling.js';

const REQUIRED = ['config.json', 'tokenizer.json', 'model.safetensors'];
const OPTIONAL = [POOLING_FILE, LENGTH_FILE];
/** Written last: the size of each file of a finished download. */
const MANIFEST = 'tenfold-files.json';
const HUB_NAME = /^(\w[\w.-]*(?:\/\w[\w.-]*)?)(?:@(\w[\w.-]*))?$/;

export const VECTORS_FILE = 'vectors.txt';

/** Puts the files that another machine stored under a hash in a folder, and says whether there are any. */
export type Uploads = (revision: string, folder: string, names: string[]) => Promise<boolean>;

export type DownloadProgress = (what: string, bytes: number, total: number) => void;

/** Whether a pinned name is a path. It may be one of another system. */
export const isOwn = (name: string) => win32.isAbsolute(name);

/** The names of the files in a model's folder that Tenfold reads. */
export function modelFiles(folder: string): string[] {
  return [...REQUIRED, ...OPTIONAL].filter((file) => existsSync(join(folder, file)));
}

async function hashFolder(folder: string, role: NetworkRole): Promise<string> {
  const missing = REQUIRED.filter((file) => !existsSync(join(folder, file)));
  if (missing.length > 0) throw new InputError(`The model folder ${folder} lacks ${missing.join(', ')}.`);
  parseConfig(await readFile(join(folder, 'config.json'), 'utf8'), folder, role);
  return hashFiles(modelFiles(folder).map((file) => join(folder, file)));
}

/** Undefined if the manifest is missing or damaged. The files are then checked against the hub again. */
function sizesIn(manifest = ''): Record<string, number> | undefined {
  try {
    const sizes = JSON.parse(manifest) as Record<string, number>;
    return REQUIRED.every((file) => file in sizes) ? sizes : undefined;
  } catch {
    return undefined;
  }
}

/** Pretrained models on disk. Every file is put in place atomically, so processes can share one cache. */
export class ModelCache {
  constructor(
    private readonly root: string,
    private readonly hub: Hub,
    private readonly uploads?: Uploads,
  ) {}

  /** Fixes a folder by its content, or `name` or `name@revision` by a commit. Only the first time needs the network. */
  async pin(given: string, role: NetworkRole): Promise<ModelRef> {
    if (existsSync(given)) return { name: resolve(given), revision: await hashFolder(resolve(given), role) };
    const [, name, revision] = (HUB_NAME.exec(given) ?? []) as (string | undefined)[];
    if (!name) throw new InputError(`--${role} ${given} is neither a folder nor a Hugging Face model name.`);
    const pinned = revision ? undefined : PINNED_COMMITS.get(name);
    if (pinned) return { name, revision: pinned };

    const pinFile = join(this.folderOf(name), `${revision ?? 'main'}.commit`);
    if (!existsSync(pinFile)) {
      const found = await findFile(this.hub, name, revision ?? 'main', 'config.json');
      if (!found) throw new InputError(`--${role} ${given} is neither a folder nor a model on Hugging Face.`);
      await createAtomically(pinFile, found.commit);
    }
    const commit = await readFile(pinFile, 'utf8');
    if (!/^[0-9a-f]{40}$/.test(commit)) throw new InputError(`${pinFile} is damaged. Delete it, and try again.`);
    return { name, revision: commit };
  }

  /** The folder that holds a pinned model, downloaded first if need be. */
  async fetch(
    { name, revision }: ModelRef,
    role: NetworkRole,
    progress?: DownloadProgress,
    signal?: AbortSignal,
  ): Promise<string> {
    if (isOwn(name)) {
      const copy = await this.uploaded(revision, [...REQUIRED, ...OPTIONAL]);
      if (copy || (await hashFolder(name, role)) === revision) return copy ?? name;
      throw new InputError(`The model in ${name} has changed since this run began. Start the run again.`);
    }
    const folder = join(this.folderOf(name), revision);
    const checkConfig = async () => parseConfig(await readFile(join(folder, 'config.json'), 'utf8'), name, role);
    if (await this.isComplete(folder)) {
      await checkConfig();
      await removeAbandoned(folder);
      return folder;
    }
    const hub = { ...this.hub, signal };
    const sizes: Record<string, number> = {};
    // The settings come first, so that an unsupported model is refused before its weights are downloaded.
    for (const file of [REQUIRED[0], ...OPTIONAL, ...REQUIRED.slice(1)]) {
      const remote = await findFile(hub, name, revision, file);
      if (!remote && OPTIONAL.includes(file)) continue;
      if (!remote) throw new InputError(`${name} has no ${file}, which Tenfold needs. Choose another --${role}.`);
      await downloadFile(hub, remote, join(folder, file), (...bytes) => progress?.(`${name} ${file}`, ...bytes));
      sizes[file] = (await stat(join(folder, file))).size;
      if (file === 'config.json') await checkConfig();
      if (file === POOLING_FILE) readPooling(folder, name);
    }
    await writeAtomically(join(folder, MANIFEST), JSON.stringify(sizes));
    return folder;
  }

  /** Where a pinned part is on disk. */
  readonly locate = (ref: ModelRef, role: Role): Promise<string> =>
    role === 'vectors' ? this.vectors(ref) : this.fetch(ref, role);

  /** The path of a pinned file of word vectors. */
  async vectors({ name, revision }: ModelRef): Promise<string> {
    const copy = await this.uploaded(revision, [VECTORS_FILE]);
    if (copy) return join(copy, VECTORS_FILE);
    if ((await unlessMissing(hashFiles([name]))) === revision) return name;
    throw new InputError(`${name} has changed or gone since this run began. Start the run again.`);
  }

  private async uploaded(revision: string, names: string[]): Promise<string | undefined> {
    const folder = join(this.root, 'uploads', revision);
    return (await this.uploads?.(revision, folder, names)) ? folder : undefined;
  }

  private folderOf(name: string): string {
    return join(this.root, 'models', name.replace('/', '--'));
  }

  private async isComplete(folder: string): Promise<boolean> {
    const manifest = await unlessMissing(readFile(join(folder, MANIFEST), 'utf8'));
    const sizes = sizesIn(manifest);
    if (!sizes) return false;
    for (const [file, size] of Object.entries(sizes)) {
      if ((await unlessMissing(stat(join(folder, file))))?.size !== size) return false;
    }
    return true;
  }
}
