// A grid on two workers, under seeded faults. The tests run it with a few, and bench/faults.ts with many.
import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { Random } from '../../src/base/random.js';
import type { RunResult } from '../../src/api/index.js';
import { Folder, until } from './cli.js';
import { cuttingProxy, type Team, type WorkerProcess } from './team.js';

const KINDS = ['kill a worker', 'restart Temporal', 'restart S3', 'cut uploads'] as const;
const PHASES = ['fine-tuning', 'generation', 'tagger training'] as const;

/** Every text and label has `wombat` in it, so that a leak can be found. */
export function gridFiles(seeds: number): Record<string, string> {
  const rows = (...texts: string[]) =>
    `text,label\n${texts.map((text, i) => `${text} wombat,wombat_${['parcel', 'refund'][i % 2]}\n`).join('')}`;
  const recipes = readFileSync('examples/recipes.conll', 'utf8').replaceAll('-ingredient', '-wombat').split('\n\n');
  const held = (extension: string) => ({ dev: `dev.${extension}`, test: `test.${extension}` });
  const data = [
    {
      name: 'desk',
      train: 'train.csv',
      ...held('csv'),
      model: 'svm',
      augmenter: 'lambada-paper',
      perClass: 8,
      generatorEpochs: 12,
    },
    {
      name: 'cook',
      train: 'train.conll',
      ...held('conll'),
      model: 'bilstm-crf',
      vectors: 'vectors.txt',
      augmenter: 'none',
    },
  ];
  return {
    'train.csv': rows('where is my', 'pay me back for the', 'track my boxed', 'I want money for my'),
    'dev.csv': rows('has it shipped, the', 'money back now,').replaceAll(', ', ' '),
    'test.csv': rows('is it on its way my', 'return my payment for a'),
    'train.conll': recipes.slice(0, 8).join('\n\n'),
    'dev.conll': recipes.slice(8, 12).join('\n\n'),
    'test.conll': recipes.slice(12, 40).join('\n\n'),
    'vectors.txt': 'the 1 0\nof 0 1\n',
    'grid.yaml': JSON.stringify({ seeds, data }),
  };
}

/** The results of the same grid on one machine, with the workers' thread count. */
export const undisturbed = (path: string, seeds: number) =>
  new Folder(path, { TENFOLD_THREADS: '1' })
    .write(gridFiles(seeds))
    .json<RunResult>('run', 'grid.yaml', '--concurrency', '2');

function phaseOf({ inHand }: WorkerProcess): (typeof PHASES)[number] | undefined {
  if (inHand?.activityType === 'train') return /\/1\/\d+$/.test(inHand.workflowId!) ? 'tagger training' : undefined;
  return ({ fineTune: 'fine-tuning', generate: 'generation' } as const)[inHand?.activityType as 'generate'];
}

/** Each fault waits for a worker to be in a phase that has not had its share yet. */
export async function runWithFaults(
  team: Team,
  { seeds, faults, seed }: { seeds: number; faults: number; seed: number },
) {
  const random = new Random(seed, 'faults');
  const proxy = await cuttingProxy(team.stack.env.AWS_ENDPOINT_URL);
  const hire = () => team.worker({ AWS_ENDPOINT_URL: proxy.url });
  const workers = await Promise.all([hire(), hire()]);
  const command = team
    .member()
    .write(gridFiles(seeds))
    .start('run', 'grid.yaml', '--concurrency', String(2 * seeds), '--json');
  const landed: { kind: string; phase: string }[] = [];
  let kinds: (typeof KINDS)[number][] = [];
  const isDue = (worker: WorkerProcess) =>
    phaseOf(worker) &&
    landed.filter(({ phase }) => phase === phaseOf(worker)).length < Math.ceil(faults / PHASES.length);
  try {
    while (landed.length < faults) {
      await until(() => workers.some(isDue), command.ended);
      await setTimeout(200 + random.int(600));
      const victim = workers.findIndex(isDue);
      if (victim < 0) continue;
      if (kinds.length === 0) kinds = random.shuffled(KINDS);
      const kind = kinds.pop()!;
      landed.push({ kind, phase: phaseOf(workers[victim])! });
      if (kind === 'kill a worker') workers[victim] = await workers[victim].stop('SIGKILL').then(hire);
      else if (kind === 'restart Temporal') await team.stack.killTemporal().then(() => team.stack.startTemporal());
      else if (kind === 'restart S3') await team.stack.killS3().then(() => team.stack.startS3());
      // More than the SDK's own retries absorb.
      else proxy.cuts += 4;
    }
    const { code, stdout, stderr } = await command.ended;
    if (code !== 0 || proxy.cuts > 0)
      throw new Error(`The grid ended with ${code}, and ${proxy.cuts} cuts to go:\n${stderr}`);
    return { result: JSON.parse(stdout) as RunResult, landed, workers, stderr };
  } finally {
    command.child.kill('SIGKILL');
    await team.stopWorkers();
    proxy.close();
  }
}
