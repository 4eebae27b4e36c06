import { InputError } from '../base/errors.js';
import { readSettings, type Settings } from '../base/settings.js';
import { USER } from '../data/example.js';
import { assertUsable, checkDatasets } from '../formats/check.js';
import { readDataset } from '../formats/dataset.js';
import { unpackModel } from '../models/packed-model.js';
import type { Method } from '../pipelines/cells.js';
import { DEFAULT_ALIAS } from '../pipelines/spec.js';
import {
  championOf,
  checkedName,
  deleteModel,
  findModel,
  listModels,
  rollBack,
  taskOfVersion,
  type Decision,
  type NamedModel,
} from '../registry/named-models.js';
import { promote, registerRun } from '../registry/promotion.js';
import { readTraffic, type Traffic } from '../registry/traffic.js';
import { claimStore } from '../runs/garbage.js';
import { withRemoteFiles } from '../runs/planning/remote-files.js';
import { servicesFor, type Services } from '../runs/services.js';
import { finalModelOf } from '../runs/stored-model.js';

export interface ModelSummary {
  name: string;
  aliases: Record<string, number>;
  versions: (Method & { version: number; run: string; at: string; by?: string })[];
  /** Every promotion, refusal and rollback, the oldest first. */
  decisions: (Decision & { promoted: boolean; at: string; by?: string })[];
  /** Of `show`, once it has been served: who answered its texts on each of the latest days. */
  days?: Traffic[];
}

function summaryOf(model: NamedModel): ModelSummary {
  return {
    name: model.name,
    aliases: Object.fromEntries(Array.from(model.holders.keys(), (alias) => [alias, championOf(model, alias)!])),
    versions: model.versions.map(({ version, run, model, modelVariant, augmenter, augmenterVariant, at, by }) => ({
      ...{ version, run, model, modelVariant, augmenter, augmenterVariant, at, by },
    })),
    decisions: model.events.flatMap((event) => {
      if (event.kind === 'version') return [];
      const { kind, ...decision } = event;
      return { ...decision, promoted: kind === 'promoted' };
    }),
  };
}

/** Models with names, versions and aliases. Nothing here needs Temporal. */
export class NamedModels {
  private readonly services: Services;

  constructor(settings: Settings = readSettings(process.env)) {
    this.services = servicesFor(settings);
  }

  async list(): Promise<ModelSummary[]> {
    return (await listModels(this.services.store)).map(summaryOf);
  }

  async show(name: string): Promise<ModelSummary> {
    const model = await findModel(this.services.store, name);
    const days = await readTraffic(this.services.store, name);
    return { ...summaryOf(model), ...(days.length > 0 && { days }) };
  }

  /** Makes the model of a finished run a version, which takes the alias if it is no worse than the holder. */
  async add(
    name: string,
    run = 'latest',
    { alias = DEFAULT_ALIAS, data }: { alias?: string; data?: string } = {},
  ): Promise<Decision> {
    const { store, settings } = this.services;
    const release = await claimStore(store);
    try {
      const source = await finalModelOf(this.services, run, data);
      // Stored again, the model outlasts a deletion of its run that comes before the version is on record.
      await store.put(await store.get(source.model));
      const naming = { name, alias: checkedName(alias, 'an alias'), by: settings.user };
      return await registerRun(this.services, { ...source, ...naming });
    } finally {
      await release();
    }
  }

  /** `version` is a number or an alias. `test` is a file to compare on, and `force` skips the comparison. */
  async promote(
    name: string,
    version: string | number,
    { alias = DEFAULT_ALIAS, force, test }: { alias?: string; force?: boolean; test?: string } = {},
  ): Promise<Decision> {
    if (force && test) throw new InputError('--force compares nothing, so it takes no --test.');
    const { versions } = await findModel(this.services.store, name);
    const task = taskOfVersion(versions[0]);
    const { taught, packed } = versions.at(-1)!;
    const counts = test && taught ? await this.services.store.getJson<[string, number][]>(taught) : [];
    const read = (path: string) =>
      withRemoteFiles(async ({ local }) => {
        const { textColumns: knownColumns } = unpackModel(await this.services.store.get(packed));
        const dataset = await readDataset(
          await local(path),
          { task, knownColumns },
          { names: counts.map(([label]) => label) },
        );
        assertUsable(checkDatasets({ train: dataset }));
        return dataset.examples.filter(({ origin }) => origin === USER);
      });
    const bid = {
      name,
      version: String(version),
      alias: checkedName(alias, 'an alias'),
      force,
      by: this.services.settings.user,
    };
    return promote(this.services, { ...bid, rows: test ? await read(test) : undefined });
  }

  rollBack(name: string, alias = DEFAULT_ALIAS): Promise<Decision> {
    return rollBack(this.services.store, name, alias, this.services.settings.user);
  }

  /** With all its versions, aliases and feedback. `gc` then frees the space. */
  delete(name: string): Promise<void> {
    return deleteModel(this.services.store, name);
  }
}
