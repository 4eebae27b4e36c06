// Checkpoints with the shapes of real models, and random weights.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { range, sum } from '../../src/base/collections.js';
import { Random } from '../../src/base/random.js';
import { wordPieceDefinition } from '../../src/nn/pretrained/word-piece-definition.js';
import { saveTensors } from '../../src/nn/safetensors.js';
import { filled, sizeOf, zeros } from '../../src/nn/values.js';

type Shapes = [name: string, shape: number[]][];

export interface Architecture {
  /** As transformers reads it. */
  config: { model_type: string } & Record<string, unknown>;
  shapes: Shapes;
}

const biased = (name: string, shape: number[], outputs = shape[0]): Shapes => [
  [`${name}.weight`, shape],
  [`${name}.bias`, [outputs]],
];
const blocks = (depth: number, prefix: string, block: Shapes): Shapes =>
  range(depth).flatMap((i) => block.map(([name, shape]): Shapes[0] => [`${prefix}.${i}.${name}`, shape]));

function bert(width: number): Architecture {
  const squares = ['self.query', 'self.key', 'self.value', 'output.dense'];
  const sizes = { hidden_size: width, intermediate_size: 4 * width, num_hidden_layers: 6, num_attention_heads: 12 };
  return {
    config: { model_type: 'bert', ...sizes },
    shapes: [
      ['embeddings.word_embeddings.weight', [30_522, width]],
      ['embeddings.position_embeddings.weight', [512, width]],
      ...biased('embeddings.LayerNorm', [width]),
      ...blocks(6, 'encoder.layer', [
        ...squares.flatMap((name) => biased(`attention.${name}`, [width, width])),
        ...biased('attention.output.LayerNorm', [width]),
        ...biased('intermediate.dense', [4 * width, width]),
        ...biased('output.dense', [width, 4 * width]),
        ...biased('output.LayerNorm', [width]),
      ]),
    ],
  };
}

const distilgpt2: Architecture = {
  config: { model_type: 'gpt2', n_layer: 6, n_head: 12 },
  shapes: [
    ['wte.weight', [50_257, 768]],
    ['wpe.weight', [1024, 768]],
    ...biased('ln_f', [768]),
    ...blocks(6, 'h', [
      ...biased('ln_1', [768]),
      ...biased('ln_2', [768]),
      ...biased('attn.c_attn', [768, 2304], 2304),
      ...biased('attn.c_proj', [768, 768]),
      ...biased('mlp.c_fc', [768, 3072], 3072),
      ...biased('mlp.c_proj', [3072, 768], 768),
    ]),
  ],
};

const smolLm2: Architecture = {
  config: {
    ...{ model_type: 'llama', vocab_size: 49_152, hidden_size: 960, intermediate_size: 2560, num_hidden_layers: 32 },
    ...{ num_attention_heads: 15, num_key_value_heads: 5, tie_word_embeddings: true },
  },
  shapes: [
    ['embed_tokens.weight', [49_152, 960]],
    ['norm.weight', [960]],
    ...blocks(32, 'layers', [
      ['input_layernorm.weight', [960]],
      ['post_attention_layernorm.weight', [960]],
      ['self_attn.q_proj.weight', [960, 960]],
      ['self_attn.k_proj.weight', [320, 960]],
      ['self_attn.v_proj.weight', [320, 960]],
      ['self_attn.o_proj.weight', [960, 960]],
      ['mlp.gate_proj.weight', [2560, 960]],
      ['mlp.up_proj.weight', [2560, 960]],
      ['mlp.down_proj.weight', [960, 2560]],
    ]),
  ],
};

export const ARCHITECTURES = { MiniLM: bert(384), DistilBERT: bert(768), distilgpt2, 'SmolLM2-360M': smolLm2 };

export const parameterBytes = ({ shapes }: Architecture) => 4 * sum(shapes.map(([, shape]) => sizeOf(shape)));

export function writeRandomCheckpoint(folder: string, { config, shapes }: Architecture): void {
  const random = new Random('weights');
  // Drawing every weight would take longer than the benchmark. A prime length keeps rows from repeating.
  const drawn = filled([100_003], () => 0.02 * random.normal()).data;
  const tensors = shapes.map(([name, shape]) => {
    const tensor = zeros(shape);
    const { data } = tensor;
    if (shape.length === 1) data.fill(Number(name.endsWith('weight')));
    else for (let at = 0; at < data.length; at += drawn.length) data.set(drawn.subarray(0, data.length - at), at);
    return [name, tensor] as const;
  });
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'config.json'), JSON.stringify(config));
  writeFileSync(
    join(folder, 'tokenizer.json'),
    JSON.stringify(wordPieceDefinition('[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]', {})),
  );
  writeFileSync(join(folder, 'model.safetensors'), saveTensors(new Map(tensors), {}));
}
