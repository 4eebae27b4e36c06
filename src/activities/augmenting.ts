// The augmenters that take one step.
import { shortfallNote } from '../augmenters/account.js';
import { labelNameRows } from '../augmenters/label-names.js';
import { cbert } from '../augmenters/rivals/cbert.js';
import { cvae } from '../augmenters/rivals/cvae.js';
import { eda, edaNotes } from '../augmenters/rivals/eda.js';
import { keepSound } from '../augmenters/rivals/rival.js';
import { RULES } from '../augmenters/rules/index.js';
import type { Example, Tagged } from '../data/example.js';
import { Bert } from '../nn/architectures/bert.js';
import type { Rival } from '../spec/augmenters.js';
import type { ModelRef } from '../spec/pretrained.js';
import type { BlobId, Training } from '../spec/run-spec.js';
import { loadNamed, loadSources, loadWanted, saveAdded, type Counted, type Named } from './stored-rows.js';
import type { Workbench } from './workbench.js';

export function augmentingActivities({ store, steps, models }: Workbench) {
  return {
    nameRows: (inputs: Named) =>
      steps.once('nameRows', inputs, async () => {
        const { rows, names } = await loadNamed(store, inputs);
        return saveAdded(store, labelNameRows(names, rows), { notes: [] });
      }),

    applyRule: (inputs: { train: BlobId; rule: NonNullable<Training['rule']>; seed: number }) =>
      steps.once('applyRule', inputs, async () => {
        const { name, ...settings } = inputs.rule;
        const sources = (await loadSources(store, inputs.train)) as Example[] as Tagged[];
        const { added, shortfall, reason } = RULES[name](sources, { ...settings, seed: inputs.seed });
        const notes = shortfall > 0 ? [`${shortfall} fewer sentences than wanted: ${reason}`] : [];
        return saveAdded(store, added, { notes });
      }),

    applyRival: (inputs: Counted & { name: Rival; seed: number; p?: number; masked?: ModelRef }) =>
      steps.once('applyRival', inputs, async (job) => {
        const { name, train, seed, p, masked } = inputs;
        const commission = { rows: await loadSources(store, train), wanted: await loadWanted(store, inputs), seed };
        const candidates = await {
          eda: () => eda(commission, p!),
          cvae: () => cvae(commission, job),
          cbert: async () => cbert(new Bert(await models.fetch(masked!, 'encoder')), commission, job),
        }[name]();
        const { kept, classes } = keepSound(name, candidates, commission);
        const notes = [...shortfallNote(classes), ...(name === 'eda' ? edaNotes(commission) : [])];
        return saveAdded(store, kept, { classes, notes });
      }),
  };
}
