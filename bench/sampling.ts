// Sampling beside llama.cpp at 8 bits, on one thread, by CPU time: npx tsx bench/sampling.ts [PYTHON LLAMA_BATCHED_BENCH]
// PYTHON needs gguf, safetensors and torch. The model is the one in MODEL, or else SmolLM2-360M-Instruct.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { range, sum } from '../src/base/collections.js';
import { Random } from '../src/base/random.js';
import { readSettings } from '../src/base/settings.js';
import type { LanguageModel } from '../src/nn/architectures/language-model.js';
import { openLanguageModel } from '../src/nn/architectures/open-language-model.js';
import { engine } from '../src/nn/engine.js';
import { ModelCache } from '../src/nn/pretrained/model-cache.js';
import { Sampler } from '../src/nn/sampling/sampler.js';
import { bareRate } from './speed/timing.js';

const PROMPT_TOKENS = 176;
const SEQUENCES = 80;
const PROMPTS = 4;
const SAMPLED_TOKENS = 16;

async function cpuSeconds(work: () => Promise<unknown>): Promise<number> {
  const start = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1e6;
}

/** In the products of a Llama's weights with one token. */
function operationsOf({ weights, depth, outputLayer }: LanguageModel): number {
  const layers = ['self_attn.q', 'self_attn.k', 'self_attn.v', 'self_attn.o', 'mlp.gate', 'mlp.up', 'mlp.down'];
  const sizeOf = ([rows, columns]: readonly number[]) => rows * columns;
  const block = sum(layers.map((name) => sizeOf(weights.shapeOf(`layers.0.${name}_proj.weight`))));
  return 2 * (depth * block + sizeOf(outputLayer.shape));
}

async function tenfold(folder: string) {
  engine.precision = 'int8';
  engine.threads = 1;
  // With no end mark, every sequence runs to its limit, as llama.cpp's do.
  const model = { ...openLanguageModel(folder), endMarks: [] };
  // Sequences that start alike share their first tokens. Only those that are computed count.
  let computed = 0;
  const feeds = model.feeds.bind(model);
  model.feeds = (ids, positions) => ((computed += ids.length), feeds(ids, positions));
  const sampler = await Sampler.create(model, { topK: 40, topP: 0.95 });
  const random = new Random('prompts');
  const prompts = range(PROMPTS).map(() => range(PROMPT_TOKENS).map(() => random.pick(range(5000))));
  const requests = range(SEQUENCES).map((i) => ({ prompt: prompts[i % PROMPTS], random: new Random(i) }));
  // The first token comes from the prompt's own scores.
  const reading = await cpuSeconds(() => sampler.sample(requests, 1));
  const both = await cpuSeconds(() => sampler.sample(requests, 1 + SAMPLED_TOKENS));
  const rate = (computed - 2 * PROMPTS * PROMPT_TOKENS) / (both - reading);
  return {
    'prompt tokens/s': Math.round((PROMPTS * PROMPT_TOKENS) / reading),
    'sampled tokens/s': Math.round(rate),
    '% of a bare product': Math.round((100 * rate * operationsOf(model)) / (await bareRate('int8'))),
    'peak MB': Math.round(process.resourceUsage().maxRSS / 1024),
  };
}

/** Its sequences all share one prompt, and it draws no tokens. Its own rates are by the clock, so they are scaled. */
function llamaCpp(folder: string, python: string, program: string) {
  const scratch = mkdtempSync(join(tmpdir(), 'tenfold-bench-'));
  try {
    const file = join(scratch, 'model.gguf');
    execFileSync(python, [fileURLToPath(new URL('peers/to_gguf.py', import.meta.url)), folder, file]);
    const sizes = `-c 2048 -npp ${PROMPT_TOKENS} -ntg ${SAMPLED_TOKENS} -npl ${SEQUENCES}`;
    const options = `${sizes} -pps -kvu -t 1 -tb 1 --output-format jsonl`.split(' ');
    const timed = ['-c', 'time -p "$@"', 'bash', program, '-m', file, ...options];
    const { stdout, stderr } = spawnSync('bash', timed, { encoding: 'utf8' });
    const rates = JSON.parse(/^\{.*"speed_tg".*$/m.exec(stdout + stderr)![0]) as Record<string, number>;
    const [clock, user, system] = /real (\S+)\nuser (\S+)\nsys (\S+)/.exec(stderr)!.slice(1).map(Number);
    const busy = (user + system) / clock;
    return {
      'prompt tokens/s': Math.round(rates.speed_pp / busy),
      'sampled tokens/s': Math.round(rates.speed_tg / busy),
    };
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

const [python, program] = process.argv.slice(2);
const { cache, hub } = readSettings(process.env);
const models = new ModelCache(cache, hub);
const ref = await models.pin(process.env.MODEL ?? 'HuggingFaceTB/SmolLM2-360M-Instruct', 'generator');
const folder = await models.fetch(ref, 'generator');
console.table({ Tenfold: await tenfold(folder), ...(program && { 'llama.cpp': llamaCpp(folder, python, program) }) });
