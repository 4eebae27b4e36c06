// A close look at one result: its classes, its mistakes, and what its augmenter changed.
import { methodTitle } from '../../pipelines/cells.js';
import { titleOf } from '../../models/variants.js';
import type { Store } from '../../store/store.js';
import { TASKS } from '../../data/tasks/index.js';
import { changesBetween, f1ByLabel, mistakesIn } from '../../runs/report/mistakes.js';
import { sizeTitle, type Findings, type Result } from '../../runs/report/report.js';
import { html, type Markup, type Html } from '../html.js';
import { locate, seedsOf, trialsAt, type Located } from '../pairing.js';
import { changedLists, confusionTable, labelTable, quotedList } from './mistakes.js';

export function resultTitle({ task, results }: Findings, result: Result): string {
  const isSized = results.some(({ shots }) => shots !== result.shots);
  return methodTitle(result) + (isSized ? `, ${sizeTitle(task, result)}` : '');
}

/** The same model at the same size, with no augmenter. */
function baselineOf({ record, findings, result }: Located): Located | undefined {
  const plain = methodTitle({ ...result, augmenter: 'none', augmenterVariant: undefined });
  const found = findings.results.find((each) => each.shots === result.shots && methodTitle(each) === plain);
  return result.comparison && found && locate(record, findings, found);
}

/** Each label's gain in F1 over the `seeds` that both have finished. */
async function gainsByLabel(store: Store, baseline: Located, treated: Located, seeds: number[]) {
  const scoresOf = async (at: Located) =>
    at.result.seeds === seeds.length ? at.result.byLabel : f1ByLabel(at.spec.task, await trialsAt(store, at, seeds));
  const before = new Map((await scoresOf(baseline)).map(({ label, f1 }) => [label, f1]));
  return new Map((await scoresOf(treated)).map(({ label, f1 }) => [label, f1 - (before.get(label) ?? 0)]));
}

/** `picker` lets the reader choose another result. */
export async function methodSection(store: Store, at: Located, picker?: Markup): Promise<Html> {
  const { findings, result } = at;
  const baseline = baselineOf(at);
  const seeds = seedsOf(at).filter((seed) => !baseline || seedsOf(baseline).includes(seed));
  const first = seeds.slice(0, 1);
  const trial = (await trialsAt(store, at, first)).at(0);
  const before = baseline && (await trialsAt(store, baseline, first)).at(0);
  const mistakes = trial && mistakesIn(findings.task, trial);
  const augmenter = titleOf(result.augmenter, result.augmenterVariant);
  const titles = { fixed: `Test rows that ${augmenter} fixed`, broken: 'Test rows that it broke' };
  return html`<div class="bar method" ${picker !== undefined && html`id="mistakes" tabindex="-1"`}>
      <h2>Mistakes of ${resultTitle(findings, result)}</h2>
      ${picker}
    </div>
    <div class="columns">
      ${labelTable(result.byLabel, TASKS[findings.task].words.name, baseline && (await gainsByLabel(store, baseline, at, seeds)))}
      ${result.byType && labelTable(result.byType, TASKS.ner.words.name)} ${mistakes && confusionTable(mistakes)}
    </div>
    ${mistakes && quotedList(`Test rows that seed ${mistakes.seed} gets wrong`, mistakes.wrong, ['Predicted'], trial.gold)}
    ${trial && before && changedLists(changesBetween(findings.task, before, trial), titles, ['Without', 'With'], trial.gold)}`;
}
