// A close look at one result: its classes, its mistakes, and what its augmenter changed.
import { methodTitle } from '../../pipelines/cells.js';
import { titleOf } from '../../models/variants.js';
import type { Store } from '../../store/store.js';
import { TASKS } from '../../data/tasks/index.js';
import type { LabelScores } from '../../data/tasks/tally.js';
import { score } from '../../evaluation/scores.js';
import type { Predicted } from '../../runs/report/trials.js';
import { changesBetween, mistakesIn } from '../../runs/report/mistakes.js';
import { sizeTitle, type Findings, type Result } from '../../runs/report/report.js';
import { html, type Markup, type Html } from '../html.js';
import { locate, seedsOf, trialsAt, type Located } from '../pairing.js';
import { changedLists, confusionTable, labelTable, quotedList } from './mistakes.js';

export function resultTitle({ task, results }: Findings, result: Result): string {
  const isSized = results.some(({ shots }) => shots !== result.shots);
  return methodTitle(result) + (isSized ? `, ${sizeTitle(task, result)}` : '');
}

/** The same model at the same size, with the first augmenter. */
function baselineOf({ record, findings, result }: Located): Located | undefined {
  const [{ augmenter, augmenterVariant }] = findings.results;
  const plain = methodTitle({ ...result, augmenter, augmenterVariant });
  const found = findings.results.find((each) => each.shots === result.shots && methodTitle(each) === plain);
  return result.comparison && found && locate(record, findings, found);
}

function gainsByLabel(before: LabelScores[], after: LabelScores[]): Map<string, number> {
  const earlier = new Map(before.map(({ label, f1 }) => [label, f1]));
  return new Map(after.map(({ label, f1 }) => [label, f1 - (earlier.get(label) ?? 0)]));
}

/** All of it is about the first seed, as the headline is. `picker` lets the reader choose another result. */
export async function methodSection(store: Store, at: Located, picker?: Markup): Promise<Html> {
  const { findings, result } = at;
  const baseline = baselineOf(at);
  const seeds = seedsOf(at).filter((seed) => !baseline || seedsOf(baseline).includes(seed));
  const first = seeds.slice(0, 1);
  const trial = (await trialsAt(store, at, first)).at(0);
  const before = baseline && (await trialsAt(store, baseline, first)).at(0);
  if (!trial) return html``;
  const { task } = findings;
  const scoresOf = ({ gold, predicted }: Predicted) => score(task, gold, predicted);
  const { byLabel, byType } = scoresOf(trial);
  const mistakes = mistakesIn(task, trial);
  const augmenter = titleOf(result.augmenter, result.augmenterVariant);
  const titles = { fixed: `Test rows that ${augmenter} fixed`, broken: 'Test rows that it broke' };
  return html`<div class="bar method" ${picker !== undefined && html`id="mistakes" tabindex="-1"`}>
      <h2>Mistakes of ${resultTitle(findings, result)}${result.seeds > 1 && `, seed ${trial.seed}`}</h2>
      ${picker}
    </div>
    <div class="columns">
      ${labelTable(byLabel, TASKS[task].words.name, before && gainsByLabel(scoresOf(before).byLabel, byLabel))}
      ${byType && labelTable(byType, TASKS.ner.words.name)} ${confusionTable(mistakes)}
    </div>
    ${quotedList('Rows that it gets wrong', mistakes.wrong, ['Predicted'], trial.gold)}
    ${before && changedLists(changesBetween(task, before, trial), titles, ['Without', 'With'], trial.gold)}`;
}
