// The scores of two runs, like against like, and the rows on which a pair differs.
import { counted } from '../../base/messages.js';
import { TASKS } from '../../data/tasks/index.js';
import { compare, meanAndSd } from '../../evaluation/compare.js';
import { headlineScore } from '../../evaluation/scores.js';
import { titleOf, type Named } from '../../models/variants.js';
import { changesBetween } from '../../runs/report/mistakes.js';
import { headlineOf, metricOf, resultOf, sizeTitle } from '../../runs/report/report.js';
import { signed, withSpread } from '../../runs/report/result-columns.js';
import { onCommonRows, type Predicted } from '../../runs/report/trials.js';
import type { Store } from '../../store/store.js';
import { badge, html, paged, positionIn, table, urlOf, type Markup, type Query } from '../html.js';
import { pairResults, seedsOf, settingsKey, trialsAt, type Located } from '../pairing.js';
import { changedLists } from './mistakes.js';

const PAGE_SIZE = 20;

interface Side {
  results: Located[];
  /** Until then it has no best. */
  isFinished: boolean;
}

type Pair = [Located, Located];

const isBest = ({ findings, result }: Located) => result === resultOf(findings, findings.best);

/** Seed by seed, on the rows that both scored. Runs with no seed in common have theirs paired in order. */
async function pairedTrials(store: Store, pair: Pair): Promise<[Predicted, Predicted][]> {
  const common = seedsOf(pair[0]).filter((seed) => seedsOf(pair[1]).includes(seed));
  const [a, b] = await Promise.all(
    pair.map((each) => trialsAt(store, each, common.length > 0 ? common : seedsOf(each))),
  );
  return a
    .slice(0, b.length)
    .map((trial, i) => onCommonRows(trial, b[i]))
    .filter((trials) => trials !== undefined);
}

/** Titles a result or a pair. It names the data set and the size only where a run has several. */
function titler(sides: Side[]) {
  const varies = (of: (each: Located) => unknown) => sides.some(({ results }) => new Set(results.map(of)).size > 1);
  const withData = varies(({ data }) => data);
  const withSize = varies(({ result }) => result.shots);
  return (...members: Located[]) => {
    const part = (of: (each: Located) => string | undefined) =>
      [...new Set(members.map(of))].filter(Boolean).join(' against ');
    const methodPart = (of: (each: Located) => Named<string>) => {
      const methods = members.map(of);
      // A grid names settings that a single run may have too.
      const areAlike = new Set(methods.map(settingsKey)).size === 1;
      const titles = methods.map(({ name, variant }) => titleOf(name, variant));
      return areAlike ? titles.toSorted((a, b) => b.length - a.length)[0] : [...new Set(titles)].join(' against ');
    };
    const model = methodPart(({ spec, model }) => spec.models[model]);
    const augmenter = methodPart(({ spec, augmenter }) => spec.augmenters[augmenter]);
    const size = withSize && part(({ spec, result }) => sizeTitle(spec.task, result));
    return [withData && part(({ spec }) => spec.data), `${model} with ${augmenter}`, size].filter(Boolean).join(', ');
  };
}

function differenceCells([a, b]: Pair, trials: [Predicted, Predicted][]): Markup[] {
  const { task } = a.spec;
  if (trials.length === 0) {
    const difference = headlineOf(task, b.result).mean - headlineOf(task, a.result).mean;
    return [signed(difference), '', html`<span class="quiet">different rows, so not tested</span>`];
  }
  const { difference, low, high } = compare(
    task,
    trials.map(([before]) => before),
    trials.map(([, after]) => after),
  );
  const scope = `${counted(trials[0][0].gold.length, TASKS[task].words.row)}, ${counted(trials.length, 'seed')}`;
  return [
    html`<span class="${low > 0 ? 'up' : high < 0 ? 'down' : ''}">${signed(difference)}</span>`,
    `${signed(low)} to ${signed(high)}`,
    html`<span class="whole">${scope}</span>`,
  ];
}

/** Those of the best against the best come first, whether or not they are alike. */
function pairsOf(a: Side, b: Side): Pair[] {
  const alike = pairResults(a.results, b.results);
  const [bestOfA, bestOfB] = [a, b].map(({ results, isFinished }) => (isFinished ? results.filter(isBest) : []));
  const isOfBest = (pair: Pair) => bestOfA.includes(pair[0]) && bestOfB.includes(pair[1]);
  const shareData = (x: Located, y: Located) => alike.some(([p, q]) => p.data === x.data && q.data === y.data);
  const best = bestOfA.flatMap((x) => bestOfB.filter((y) => shareData(x, y)).map((y): Pair => [x, y]));
  return [...best, ...alike.filter((pair) => !isOfBest(pair))];
}

export async function scoresSection(store: Store, a: Side, b: Side, address: string, query: Query): Promise<Markup> {
  const titleFor = titler([a, b]);
  /** With `trials` it is the score on those alone, so that two scores differ by their difference. */
  const score = (each: Located, { isFinished }: Side, trials: Predicted[] = []) => {
    const { spec, result } = each;
    const scores = trials.map(({ gold, predicted }) => headlineScore(spec.task, gold, predicted)!);
    return [
      isFinished && isBest(each) && html`${badge('your model')} `,
      scores.length > 0
        ? withSpread(meanAndSd(scores), { ...result, seeds: scores.length })
        : withSpread(headlineOf(spec.task, result), result),
    ];
  };
  const pairs = pairsOf(a, b);
  const paired = new Set(pairs.flat());
  const unpaired = (side: Side, name: string) => {
    const rest = side.results.filter((each) => !paired.has(each));
    const rows = rest.map((each) => [
      titleFor(each),
      metricOf({ ...each.spec, results: [each.result] }),
      score(each, side),
    ]);
    return (
      rest.length > 0 &&
      html`<details id="only-${name}" ${pairs.length === 0 && 'open'}>
        <summary>Only in ${name}: ${counted(rest.length, 'result')}</summary>
        ${table(`Only in ${name}`, ['Method', 'Measure', 'Score'], rows, 'llr')}
      </details>`
    );
  };
  const others = [unpaired(a, 'A'), unpaired(b, 'B')];
  if (pairs.length === 0) return others;

  const { shown, pager, first } = paged(pairs, PAGE_SIZE, address, { from: query.from });
  const chosen = shown[positionIn(shown, String(Number(query.pair) - first))];
  const rows: Markup[][] = [];
  let changes: Markup;
  for (const [i, pair] of shown.entries()) {
    const trials = await pairedTrials(store, pair);
    const title = titleFor(...pair);
    const link = `${urlOf(address, { from: query.from, pair: first + i })}#changed`;
    rows.push([
      trials.length > 0 ? html`<a href="${link}" aria-current="${String(pair === chosen)}">${title}</a>` : title,
      ...[a, b].map((side, k) =>
        score(
          pair[k],
          side,
          trials.map((both) => both[k]),
        ),
      ),
      ...differenceCells(pair, trials),
    ]);
    if (pair !== chosen || trials.length === 0) continue;
    const titles = { fixed: 'Test rows that B does better', broken: 'Test rows that A does better' };
    changes = html`<h2 id="changed" tabindex="-1">Rows that changed: ${title}, seed ${trials[0][0].seed}</h2>
      ${changedLists(changesBetween(pair[0].spec.task, ...trials[0]), titles, ['A', 'B'], trials[0][0].gold)}`;
  }
  const metrics = [...new Set(pairs.map(([{ spec, result }]) => metricOf({ ...spec, results: [result] })))].join(
    ' or ',
  );
  return html`<h2>Scores</h2>
    ${table('Scores', ['Method', 'A', 'B', 'B − A', 'Likely range', 'Paired on'], rows, 'lrrrrl', 'stacked')}${pager}
    <p class="quiet">
      Scores are points of ${metrics}. Each pair is scored on the rows and seeds that both runs have. Each range is a
      95% interval by itself: among many, one can miss zero by luck.
    </p>
    ${others}${changes}`;
}
