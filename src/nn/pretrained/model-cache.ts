import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, resolve, win32 } from 'node:path';
import { createAtomically } from '../../base/atomic-file.js';
import { InputError, unlessMissing } from '../../base/errors.js';
import { hashFiles } from '../../base/hash.js';
import { PINNED_COMMITS, type Edition, type ModelRef, type Role } from '../../base/pretrained.js';
import { promptByName, promptOfFolder } from './card-prompts.js';
import type { NetworkRole } from './config.js';
import { checkSettings, downloadModel, type DownloadProgress } from './download-model.js';
import { findFile, type Hub } from './hub.js';
import { refuseIgnoredSettings } from './ignored-settings.js';
import { isModelFile, modelFiles } from './model-files.js';

export type { DownloadProgress };

const HUB_NAME = /^(\w[\w.-]*(?:\/\w[\w.-]*)?)(?:@(\w[\w.-]*))?$/;

export const VECTORS_FILE = 'vectors.txt';

/** Puts the files that another machine stored under a hash in a folder, and says whether there are any. */
export type Uploads = (revision: string, folder: string, accepted: (name: string) => boolean) => Promise<boolean>;

/** Whether a pinned name is a path. It may be one of another system. */
export const isOwn = (name: string) => win32.isAbsolute(name);

async function hashFolder(folder: string, role: NetworkRole, edition: Edition): Promise<string> {
  const files = modelFiles(folder, role, edition);
  await checkSettings(folder, role, edition);
  return hashFiles(files.map((file) => join(folder, file)));
}

const wholeWith = (prompt?: string): Edition => ({ whole: true, ...(prompt && { prompt }) });

function hubRef(name: string, revision: string): ModelRef {
  const isTested = PINNED_COMMITS.get(name) === revision;
  return { name, revision, ...wholeWith(promptByName(name)), ...(!isTested && { strict: true }) };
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
    if (existsSync(given)) {
      const folder = resolve(given);
      const revision = await hashFolder(folder, role, { whole: true });
      refuseIgnoredSettings(folder, role);
      return { name: folder, revision, ...wholeWith(promptOfFolder(folder)) };
    }
    const [, name, revision] = (HUB_NAME.exec(given) ?? []) as (string | undefined)[];
    if (!name) throw new InputError(`--${role} ${given} is neither a folder nor a Hugging Face model name.`);
    const pinned = revision ? undefined : PINNED_COMMITS.get(name);
    if (pinned) return hubRef(name, pinned);

    const pinFile = join(this.folderOf(name), `${revision ?? 'main'}.commit`);
    if (!existsSync(pinFile)) {
      const found = await findFile(this.hub, name, revision ?? 'main', 'config.json');
      if (!found) throw new InputError(`--${role} ${given} is neither a folder nor a model on Hugging Face.`);
      await createAtomically(pinFile, found.commit);
    }
    const commit = await readFile(pinFile, 'utf8');
    if (!/^[0-9a-f]{40}$/.test(commit)) throw new InputError(`${pinFile} is damaged. Delete it, and try again.`);
    return hubRef(name, commit);
  }

  /** The folder that holds a pinned model, downloaded first if need be. */
  async fetch(ref: ModelRef, role: NetworkRole, progress?: DownloadProgress, signal?: AbortSignal): Promise<string> {
    const { name, revision } = ref;
    if (isOwn(name)) {
      const copy = await this.uploaded(revision, isModelFile);
      if (copy || (await hashFolder(name, role, ref)) === revision) return copy ?? name;
      throw new InputError(`The model in ${name} has changed since this run began. Start the run again.`);
    }
    const folder = join(this.folderOf(name), revision);
    await downloadModel({ ...this.hub, signal }, ref, role, folder, progress);
    return folder;
  }

  /** Where a pinned part is on disk. */
  readonly locate = (ref: ModelRef, role: Role): Promise<string> =>
    role === 'vectors' ? this.vectors(ref) : this.fetch(ref, role);

  /** The path of a pinned file of word vectors. */
  async vectors({ name, revision }: ModelRef): Promise<string> {
    const copy = await this.uploaded(revision, (file) => file === VECTORS_FILE);
    if (copy) return join(copy, VECTORS_FILE);
    if ((await unlessMissing(hashFiles([name]))) === revision) return name;
    throw new InputError(`${name} has changed or gone since this run began. Start the run again.`);
  }

  private async uploaded(revision: string, accepted: (name: string) => boolean): Promise<string | undefined> {
    const folder = join(this.root, 'uploads', revision);
    return (await this.uploads?.(revision, folder, accepted)) ? folder : undefined;
  }

  private folderOf(name: string): string {
    return join(this.root, 'models', name.replace('/', '--'));
  }
}
