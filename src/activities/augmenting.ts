// The augmenters that take one step.
import { shortfallNote, type Account, type Dropped } from '../augmenters/account.js';
import { labelNameRows } from '../augmenters/label-names.js';
import { cbert } from '../augmenters/rivals/cbert.js';
import { cvae } from '../augmenters/rivals/cvae.js';
import { eda, edaNotes } from '../augmenters/rivals/eda.js';
import { keepSound } from '../augmenters/rivals/rival.js';
import type { Example } from '../data/example.js';
import { counted } from '../data/problems.js';
import { Bert } from '../nn/architectures/bert.js';
import type { Rival } from '../spec/augmenters.js';
import type { ModelRef } from '../spec/pretrained.js';
import type { Augmentation, BlobId, Training } from '../spec/run-spec.js';
import { isListed } from '../tracking/reviews.js';
import {
  loadList,
  loadNamed,
  loadRule,
  loadSources,
  loadWanted,
  saveAdded,
  type Counted,
  type Named,
} from './stored-rows.js';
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
        const { added, shortfall, reason } = (await loadRule(store, inputs.train, inputs.rule, inputs.seed))(0);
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
        const { kept, classes, dropped } = keepSound(name, candidates, commission);
        const notes = [...shortfallNote(classes), ...(name === 'eda' ? edaNotes(commission) : [])];
        return saveAdded(store, kept, { classes, notes }, dropped);
      }),

    /** Takes out the rows that reviewers have rejected. If there are none, the rows keep their blob. */
    applyReview: (inputs: { augmentation: Augmentation; rejected: BlobId }) =>
      steps.once('applyReview', inputs, async () => {
        const [{ augmentation }, rejected] = [inputs, new Set(await store.getJson<string[]>(inputs.rejected))];
        const rows = await store.getJson<Example[]>(augmentation.added);
        const [kept, out] = [false, true].map((is) => rows.filter(({ text }) => isListed(rejected, text) === is));
        if (out.length === 0) return { ...augmentation };
        const { classes, notes } = await store.getJson<Account>(augmentation.account);
        const reason = 'rejected in review';
        const dropped = await loadList<Dropped>(store, augmentation.dropped);
        for (const { text, label, spans, score, origin } of out) {
          dropped.push({ text, label, spans, score, reason });
          const account = origin !== 'label-names' && classes?.find((each) => each.label === label);
          if (account)
            Object.assign(account, {
              kept: account.kept - 1,
              dropped: { ...account.dropped, [reason]: (account.dropped[reason] ?? 0) + 1 },
            });
        }
        notes.push(`Left out ${counted(out.length, 'row')} that a review rejected.`);
        return { ...augmentation, ...(await saveAdded(store, kept, { classes, notes }, dropped)) };
      }),
  };
}
