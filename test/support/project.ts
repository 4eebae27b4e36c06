import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { readSettings } from '../../src/base/settings.js';
import { temporalBinary } from '../../src/client/server/binary.js';
import { DATA_OPTIONS, type Options } from '../../src/runs/options/index.js';
import { Folder } from './cli.js';
import { DATA } from './data.js';
import { Runner } from './runner.js';
import { TASK_DATA } from './task-data.js';
import { writeTinyCache } from './tiny.js';

/** Any use of the hub or of Temporal fails. */
const OFFLINE = { HF_ENDPOINT: 'absent:', TENFOLD_TEMPORAL_BINARY: 'absent' };
const FILE_OPTIONS = [...DATA_OPTIONS, 'vectors', 'output'];

/**
 * A user's folder with the files of data.ts, in which every default model is tiny. `train`, `compare` (which is `run`) and `augment` work in this
 * process with no Temporal, and the built command sees the same store.
 */
export class Project extends Folder {
  readonly runner: Runner;

  constructor(root: string, env: Record<string, string> = {}, main?: string) {
    const cache = writeTinyCache(join(root, 'cache'));
    super(join(root, 'work'), { TENFOLD_CACHE: cache, TENFOLD_THREADS: '1', ...OFFLINE, ...env }, main);
    mkdirSync(this.path);
    this.write({ ...DATA, ...TASK_DATA });
    this.runner = new Runner(readSettings({ ...this.env, TENFOLD_HOME: this.at('.tenfold') }));
  }

  get store() {
    return this.runner.own.store;
  }

  /** Lets its commands start a real Temporal server. */
  async withTemporal(): Promise<this> {
    this.env.TENFOLD_TEMPORAL_BINARY = await temporalBinary(readSettings(process.env));
    return this;
  }

  /** The options with their files in this folder. */
  placed(options: Options): Options {
    const placed: Record<string, unknown> = { ...options };
    for (const key of FILE_OPTIONS) placed[key] &&= this.at(placed[key] as string);
    return placed;
  }

  train(file: string | undefined, options: Options = {}) {
    return this.runner.train(file && this.at(file), this.placed(options));
  }

  compare(file: string | undefined, options: Options = {}) {
    return this.runner.run(file && this.at(file), this.placed(options));
  }

  augment(file: string, options: Options = {}) {
    return this.runner.augment(this.at(file), this.placed(options));
  }
}
