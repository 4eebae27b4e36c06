// Random checkpoints in Hugging Face's layout, which train in a moment: a BERT with its masked head, and a GPT-2.
import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { range } from '../../src/base/collections.js';
import { Random } from '../../src/base/random.js';
import { wordPieceDefinition } from '../../src/nn/pretrained/word-piece-definition.js';
import { saveTensors } from '../../src/nn/safetensors.js';
import { filled, rowOf, zeros, type Tensors } from '../../src/nn/values.js';
import { DEFAULT_WRITER, PINNED_COMMITS } from '../../src/base/pretrained.js';
import { DATA } from './data.js';

const WIDTH = 32;
const POSITIONS = 256;
const WORDS = [
  ...new Set(
    Object.values(DATA)
      .join()
      .match(/[A-Za-z]{2,}/g),
  ),
].sort();
const PRINTABLE = range(94).map((i) => String.fromCharCode(33 + i));

/** By file name. */
type Files = Record<string, string | Uint8Array>;

function drawing(seed: string) {
  const random = new Random('tiny', seed);
  const tensors: Tensors = new Map();
  const table = (name: string, shape: number[], size: number) =>
    tensors
      .set(
        name,
        filled(shape, () => size * (2 * random.float() - 1)),
      )
      .get(name)!;
  const layer = (name: string, shape: number[], outputs: number) => {
    table(`${name}.weight`, shape, 0.15);
    table(`${name}.bias`, [outputs], 0.02);
  };
  const norm = (name: string) =>
    tensors
      .set(
        `${name}.weight`,
        filled([WIDTH], () => 1),
      )
      .set(`${name}.bias`, zeros([WIDTH]));
  return { tensors, table, layer, norm };
}

const idsOf = (tokens: string[]) => Object.fromEntries(tokens.map((token, id) => [token, id]));
const special = (tokens: string[]) => tokens.map((content, id) => ({ id, content, special: true }));

function filesOf(config: object, tokenizer: object, tensors: Tensors): Files {
  return {
    'config.json': JSON.stringify(config),
    'tokenizer.json': JSON.stringify({ normalizer: null, post_processor: null, ...tokenizer }),
    'model.safetensors': saveTensors(tensors, {}),
  };
}

/** `vocabulary` is the size of a tokenizer that will take the place of its own. */
export function tinyBert(seed = 'bert', vocabulary?: number): Files {
  const marks = ['[PAD]', '[UNK]', '[CLS]', '[SEP]', '[MASK]'];
  const words = WORDS.map((word) => word.toLowerCase());
  const tokens = [...new Set([...marks, ...words, ...PRINTABLE, ...PRINTABLE.map((letter) => `##${letter}`)])];
  const { tensors, table, layer, norm } = drawing(seed);
  const dense = (name: string, inputs = WIDTH, outputs = WIDTH) => layer(name, [outputs, inputs], outputs);
  table('embeddings.word_embeddings.weight', [vocabulary ?? tokens.length, WIDTH], 1);
  table('embeddings.position_embeddings.weight', [POSITIONS, WIDTH], 0.1);
  norm('embeddings.LayerNorm');
  for (const name of ['self.query', 'self.key', 'self.value', 'output.dense'])
    dense(`encoder.layer.0.attention.${name}`);
  norm('encoder.layer.0.attention.output.LayerNorm');
  dense('encoder.layer.0.intermediate.dense', WIDTH, 2 * WIDTH);
  dense('encoder.layer.0.output.dense', 2 * WIDTH);
  norm('encoder.layer.0.output.LayerNorm');
  dense('cls.predictions.transform.dense');
  norm('cls.predictions.transform.LayerNorm');
  table('cls.predictions.bias', [tokens.length], 0.02);
  const tokenizer = wordPieceDefinition(tokens.join('\n'), {})!;
  return filesOf({ model_type: 'bert', num_hidden_layers: 1, num_attention_heads: 2 }, tokenizer, tensors);
}

/** Even untrained, it writes lists of whole words and comes to an end. */
export function tinyGpt2(): Files {
  const end = '<|endoftext|>';
  const bytes = range(0x144 - 33).map((i) => String.fromCharCode(33 + i));
  const words = WORDS.map((word) => `Ġ${word}`);
  const starts = [...new Set(words.flatMap((word) => range(word.length - 1).map((i) => word.slice(0, i + 2))))];
  const tokens = [end, ...bytes, ...starts];
  const { tensors, table, layer, norm } = drawing('gpt2');
  const dense = (name: string, inputs: number, outputs: number) => layer(`h.0.${name}`, [inputs, outputs], outputs);
  table('wte.weight', [tokens.length, WIDTH], 0.5);
  table('wpe.weight', [POSITIONS, WIDTH], 0.1);
  dense('attn.c_attn', WIDTH, 3 * WIDTH);
  dense('attn.c_proj', WIDTH, WIDTH);
  dense('mlp.c_fc', WIDTH, 2 * WIDTH);
  dense('mlp.c_proj', 2 * WIDTH, WIDTH);
  for (const name of ['h.0.ln_1', 'h.0.ln_2', 'ln_f']) norm(name);
  // The first number of the last state is always 1, so the output layer's first column is each token's prior.
  tensors.get('ln_f.weight')!.data[0] = 0;
  tensors.get('ln_f.bias')!.data[0] = 1;
  const output = table('lm_head.weight', [tokens.length, WIDTH], 0.4);
  const priorOf = (token: string) => (token === end || token === ';' ? 2.5 : words.includes(token) ? 0 : -6);
  tokens.forEach((token, id) => (rowOf(output, id)[0] = priorOf(token)));
  const tokenizer = {
    added_tokens: special([end]),
    pre_tokenizer: { type: 'ByteLevel', add_prefix_space: false, use_regex: true },
    decoder: { type: 'ByteLevel' },
    model: { type: 'BPE', vocab: idsOf(tokens), merges: starts.map((start) => [start.slice(0, -1), start.at(-1)]) },
  };
  return filesOf({ model_type: 'gpt2', n_layer: 1, n_head: 2, eos_token_id: 0 }, tokenizer, tensors);
}

export function writeCheckpoint(folder: string, files: Files): string {
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

/** Fills a TENFOLD_CACHE in which every default model is a tiny one. */
export function writeTinyCache(cache: string): string {
  const encoder = tinyBert();
  const generator = tinyGpt2();
  const template = '{% for message in messages %}{{ message.content }}\n{% endfor %}';
  const writer = { ...generator, 'tokenizer_config.json': JSON.stringify({ chat_template: template }) };
  for (const [name, commit] of PINNED_COMMITS) {
    const files = name === DEFAULT_WRITER ? writer : /gpt|smollm/i.test(name) ? generator : encoder;
    const folder = writeCheckpoint(join(cache, 'models', name.replace('/', '--'), commit), files);
    const sizes = Object.keys(files).map((file) => [file, statSync(join(folder, file)).size]);
    for (const manifest of ['tenfold-files.json', 'tenfold-all-files.json'])
      writeFileSync(join(folder, manifest), JSON.stringify(Object.fromEntries(sizes)));
  }
  return cache;
}
