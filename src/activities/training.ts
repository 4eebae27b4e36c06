import type { Example } from '../data/example.js';
import { wordingOf } from '../evaluation/measures.js';
import { packModel } from '../models/packed-model.js';
import type { AugmenterName } from '../spec/augmenters.js';
import type { Cell, CellAddress, Measures } from '../spec/cells.js';
import type { Augmentation, BlobId, Training } from '../spec/run-spec.js';
import { saveCell } from '../tracking/cells.js';
import type { Trainer } from './trainer.js';
import type { Workbench } from './workbench.js';

export interface CellWork {
  run: string;
  address: CellAddress;
  training: Training;
  augmentation?: Augmentation;
  dev?: BlobId;
  test?: BlobId;
  /** Whether the added rows are to be measured. */
  measured: boolean;
  /** The rows that train the classifier which measures label fidelity. */
  referee?: BlobId;
}

export function trainingActivities({ store, steps, announce }: Workbench, trainer: Trainer) {
  function measure(inputs: { train: BlobId; added: BlobId; referee?: BlobId }): Promise<Measures> {
    const referee: Training | undefined = inputs.referee
      ? { model: { name: 'svm' }, train: inputs.referee }
      : undefined;
    const trainReferee = async () => {
      announce('measuring the rows for');
      return referee && trainer.train(referee);
    };
    return steps.onceAfter('measure', inputs, trainReferee, async (job, members): Promise<Measures> => {
      const added = (await store.getJson<Example[]>(inputs.added)).filter(({ origin }) => origin !== 'label-names');
      const texts = (rows: Example[]) => rows.map(({ text }) => text);
      const wording = wordingOf(texts(added), texts(await store.getJson<Example[]>(inputs.train)));
      if (!referee || added.length === 0) return wording;
      const labels = await trainer.predict(referee, members!, added, job.progress);
      return {
        ...wording,
        fidelity: (100 * added.filter(({ label }, i) => label === labels[i]).length) / added.length,
      };
    });
  }

  return {
    evaluate: ({ training, rows }: { training: Training; rows: BlobId }) => trainer.evaluate(training, rows),

    /** Trains, scores and records one cell. It is one activity, so that a cheap cell costs Temporal little. */
    async runCell({ run, address, training, augmentation, referee, measured, ...held }: CellWork) {
      const { train, added, rule } = training;
      const cell: Cell = { augmentation, rule: rule && { p: rule.p, copies: rule.copies } };
      for (const part of ['dev', 'test'] as const) {
        if (!held[part]) continue;
        const { predictions, losses } = await trainer.evaluate(training, held[part]);
        Object.assign(cell, { [part]: predictions, losses });
      }
      if (measured && added) cell.measures = await measure({ train, added, referee });
      await saveCell(store, run, address, cell);
    },

    /** The model as a blob of its own, which no tidying up deletes. */
    async handOver({ training, augmenter }: { training: Training; augmenter: AugmenterName }) {
      const members = (await trainer.train(training)).map(({ model }) => model);
      return steps.once('handOver', { training, augmenter, members }, async () => {
        const count = async (id?: BlobId) => (id ? (await store.getJson<Example[]>(id)).length : undefined);
        const facts = {
          model: training.model,
          augmenter,
          rows: (await count(training.train))!,
          added: await count(training.added),
        };
        const saved = await Promise.all(members.map((id) => store.get(id)));
        return { model: await store.put(packModel({ ...facts, saved })) };
      });
    },

    /** Their evaluations stay. */
    async discardModels(trainings: Training[]) {
      for (const training of trainings) await trainer.discard(training);
    },
  };
}
