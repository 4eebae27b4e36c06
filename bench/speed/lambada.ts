import { labelNames } from '../../src/augmenters/label-names/names.js';
import { shardsOf, SPARE, wantedCounts } from '../../src/augmenters/lambada/counts.js';
import { filterCandidates } from '../../src/augmenters/lambada/filter.js';
import { fineTune, VOCABULARY } from '../../src/augmenters/lambada/fine-tune.js';
import { loadGenerator, type Candidate } from '../../src/augmenters/lambada/generate.js';
import { promptsFor } from '../../src/augmenters/lambada/prompts.js';
import { screenCandidates } from '../../src/augmenters/lambada/screen.js';
import { UNTRACKED } from '../../src/base/job.js';
import { labelsIn, type Labelled } from '../../src/data/example.js';
import { teach } from '../../src/models/heads/index.js';
import { openLanguageModel } from '../../src/nn/architectures/open-language-model.js';
import { DEFAULT_GENERATOR } from '../../src/spec/pretrained.js';
import { pretrained, Trainer } from '../../test/support/models.js';
import { operationsOf, runPeer, timed, type Line } from './timing.js';

const EPOCHS = 4;
const WANTED = 10;

function peerJob(model: string, rows: Labelled[]) {
  const labels = labelsIn(rows);
  return { model, rows, prompts: [...promptsFor(labels, labelNames(labels))], epochs: EPOCHS, candidates: 10 * WANTED };
}

/** From rows to filtered rows, with the loading of the generator. */
export async function lambadaSpeed(rows: Labelled[], python: string): Promise<Line[]> {
  const folder = await pretrained(DEFAULT_GENERATOR, 'generator');
  const job = peerJob(folder, rows);
  let tokens = 0;
  const [tuning, { model, saved }] = await timed(async () => {
    const plain = openLanguageModel(folder);
    const model: typeof plain = {
      ...plain,
      feeds: (ids, positions) => ((tokens += ids.length), plain.feeds(ids, positions)),
    };
    return {
      model,
      saved: await fineTune(model, { rows, prompts: job.prompts, seed: 1, epochs: EPOCHS }, UNTRACKED),
    };
  });
  const trained = tokens;
  const [sampling, { kept }] = await timed(async () => {
    const wanted = wantedCounts(rows, SPARE.paper, WANTED);
    const generator = await loadGenerator(model, saved);
    const candidates = [] as Candidate[];
    const counts = new Map([...wanted].map(([label, count]) => [label, SPARE.paper * count]));
    for (const orders of shardsOf(counts)) candidates.push(...(await generator.generate(orders, 1)));
    await generator.release();
    const { sound, flawed } = screenCandidates(candidates, rows, []);
    const outputs = await (await new Trainer().fit('svm', rows)).read(sound);
    const judged = { labels: outputs.labels, lessons: teach('classification', outputs, sound) };
    return filterCandidates({
      name: 'lambada-paper',
      task: 'classification',
      selection: 'double vote',
      sound,
      flawed,
      judged,
      own: [],
      wanted,
      seed: 1,
    });
  });

  const peer = runPeer<{ seconds: number; fineTuning: number; note: string }>(python, 'lambada', job);
  const width = model.outputLayer.shape[1];
  const each = operationsOf(model.depth, width) + 2 * VOCABULARY * width;
  const note = `kept ${kept.length}; peer: ${peer.note}`;
  return [
    { job: 'LAMBADA', seconds: tuning + sampling, operations: each * (trained + tokens), peer: peer.seconds, note },
    { job: '- fine-tuning', seconds: tuning, operations: 2 * each * trained, peer: peer.fineTuning },
    {
      job: '- generating and filtering',
      seconds: sampling,
      operations: each * (tokens - trained),
      peer: peer.seconds - peer.fineTuning,
    },
  ];
}
