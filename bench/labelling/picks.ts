import { claim, range, sum } from '../../src/base/collections.js';
import { Random } from '../../src/base/random.js';
import { readDataset } from '../../src/formats/dataset.js';
import type { Example } from '../../src/data/example.js';
import { drawShots, seenInTrain } from '../../src/data/splits.js';
import { tokensOf } from '../../src/data/tokens.js';
import { headlineScore } from '../../src/evaluation/scores.js';
import { textId, type Answer } from '../../src/labelling/answer.js';
import { ActiveLearner } from '../../src/labelling/active-learner.js';
import { learnerFor } from '../../src/labelling/learners/index.js';
import { poolOf } from '../../src/labelling/pool.js';
import { RANDOM_EVERY } from '../../src/labelling/session.js';
import { runPeer } from '../speed/timing.js';
import { forPeer, openData, printFigures, SEEDS, splitOf } from './data.js';

const ROUNDS = 4;

/** Whoever picks, the score is that of one kind of model on the first rows, the labels' names and the picks. */
export async function simulatePicks(
  folder: string,
  sizes: Record<'shots' | 'pool' | 'round', number>,
  python?: string,
) {
  const { task, examples, choice, encoder, namesOf } = await openData(folder);
  const held = (await readDataset(splitOf(folder, process.env.SPLIT ?? 'test'), { task })).examples;
  const seen = seenInTrain(examples, held);
  const test = await encoder.encode(held.filter((_, i) => !seen[i]));

  async function sample(seed: number): Promise<Record<string, number>> {
    const rows = drawShots(examples, task, sizes.shots, seed).train;
    const names = namesOf(rows);
    const ids = new Set(rows.map(({ text }) => textId(text)));
    const truth = new Random(seed, 'pool')
      .shuffled(examples)
      .map((row) => ({ ...row, id: textId(row.text) }))
      .filter(({ id }) => claim(ids, id))
      .slice(0, sizes.pool);
    const byId = new Map(truth.map((row) => [row.id, row]));
    const pool = truth.map(({ id, text, tokens }) => ({ id, text, tokens }));
    const coach = new ActiveLearner(
      poolOf({ task, rows, names, dev: [], offTopic: [], isKnown: () => false }, choice, pool),
      encoder,
    );
    await coach.readPool();

    async function scoreWith(picks: readonly Example[]): Promise<number> {
      const model = await learnerFor(task).fit(await encoder.encode([...rows, ...names, ...picks]));
      return headlineScore(task, test, await model.guess(test))!;
    }

    /** `drawn` texts of each round are the random ones that measure. */
    async function loop(drawn: number): Promise<Answer[]> {
      const answers: Answer[] = [];
      const answerTo = ({ id }: { id: string }): Answer => ({ ...byId.get(id)!, kind: 'labelled', by: '', at: '' });
      for (let round = 0; round < ROUNDS; round++) {
        const { chosen, random } = await coach.advise(await coach.learn(answers), sizes.round - drawn);
        answers.push(...chosen.map(answerTo));
        answers.push(...random.slice(0, drawn).map((offer): Answer => ({ ...answerTo(offer), random: true })));
      }
      return answers;
    }

    const rowsOf = (answers: Answer[]) => answers.map(({ id }) => byId.get(id)!);
    const wordsIn = (picks: Example[]) => sum(picks.map((row) => tokensOf(row).length));
    const chosen = rowsOf(await loop(0));
    const random = truth.slice(-ROUNDS * sizes.round);
    const onPage = await loop(Math.floor(sizes.round / RANDOM_EVERY));
    const lesson = await coach.learn(onPage);
    const { mean = NaN, low = NaN, high = NaN } = (await coach.advise(lesson, 0)).estimate ?? {};
    const figures: Record<string, number> = {
      'at the start': await scoreWith([]),
      random: await scoreWith(random),
      '--next': await scoreWith(chosen),
      'the page': await scoreWith(rowsOf(onPage)),
      "the page's estimate": mean,
      'its low end': low,
      'its high end': high,
      'the score that it estimates': headlineScore(task, test, await lesson.model.guess(test))!,
      'words in the random texts': wordsIn(random),
      'words in those of --next': wordsIn(chosen),
    };
    if (!python) return figures;
    const start = forPeer(await encoder.encode([...rows, ...names]));
    const job = {
      start,
      pool: forPeer(await encoder.encode(truth)),
      rounds: range(ROUNDS).map(() => sizes.round),
      seed,
    };
    for (const [name, picks] of Object.entries(runPeer<Record<string, number[]>>(python, 'small_text_peer', job)))
      figures[`small-text ${name}`] = await scoreWith(picks.map((i) => truth[i]));
    return figures;
  }

  const bySeed = [];
  for (const seed of SEEDS) bySeed.push(await sample(seed));
  printFigures(bySeed);
}
