import { InputError } from '../../base/errors.js';
import { SCALINGS, type RopeParameters } from '../architectures/rotary.js';

/** The settings of a config.json that change the arithmetic, each with the value or values that are implemented. */
type Variant = Record<string, unknown>;

const BERT: Variant = { hidden_act: 'gelu', position_embedding_type: 'absolute' };
const LLAMA: Variant = {
  hidden_act: 'silu',
  rope_type: Object.keys(SCALINGS),
  rope_interleaved: false,
  partial_rotary_factor: 1,
  use_sliding_window: false,
};

/** The architectures that can play each role, by the `model_type` of their config.json. */
const ARCHITECTURES: Record<'generator' | 'encoder', Record<string, Variant>> = {
  generator: {
    gpt2: { activation_function: 'gelu_new', scale_attn_by_inverse_layer_idx: false },
    llama: LLAMA,
    qwen2: LLAMA,
    qwen3: LLAMA,
  },
  encoder: {
    bert: BERT,
    distilbert: { activation: 'gelu' },
    roberta: BERT,
    'xlm-roberta': BERT,
    mpnet: { hidden_act: 'gelu', relative_attention_num_buckets: 32 },
    modernbert: { hidden_activation: 'gelu', rope_scaling: null },
  },
};

export type NetworkRole = keyof typeof ARCHITECTURES;

/** transformers 5 saves `rope_parameters`, and 4 saved the others. */
export interface RopeConfig {
  rope_parameters?: RopeParameters;
  rope_scaling?: (RopeParameters & { type?: RopeParameters['rope_type'] }) | null;
  rope_theta?: number;
  max_position_embeddings?: number;
}

export function ropeOf(config: RopeConfig): RopeParameters {
  return {
    rope_type: config.rope_scaling?.type,
    rope_theta: config.rope_theta,
    original_max_position_embeddings: config.max_position_embeddings,
    ...(config.rope_scaling ?? config.rope_parameters),
  };
}

/** Parses a config.json, and refuses an architecture that cannot play the role. */
export function parseConfig<Config>(json: string, model: string, role: NetworkRole): Config {
  let config: { model_type?: string } & RopeConfig;
  try {
    config = { ...(JSON.parse(json) as typeof config) };
  } catch {
    throw new InputError(`The config.json of ${model} is not valid JSON.`);
  }
  const type = config.model_type ?? '(none stated)';
  const supported = Object.keys(ARCHITECTURES[role]);
  if (!supported.includes(type)) {
    throw new InputError(`${model} has the architecture ${type}. --${role} takes one of: ${supported.join(', ')}.`);
  }
  const settings: Variant = { ...config, ...ropeOf(config) };
  for (const [setting, value] of Object.entries(ARCHITECTURES[role][type])) {
    const implemented = [value].flat();
    if (implemented.includes(settings[setting] ?? implemented[0])) continue;
    throw new InputError(
      `${model} is a variant of ${type} that is not supported: its ${setting} is ${JSON.stringify(settings[setting])}.`,
    );
  }
  return config as Config;
}
