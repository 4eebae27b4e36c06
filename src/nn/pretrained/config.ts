import { InputError } from '../../base/errors.js';

/** The settings of a config.json that change the arithmetic, each with the one value that is implemented. */
type Variant = Record<string, unknown>;

const BERT: Variant = { hidden_act: 'gelu', position_embedding_type: 'absolute' };

/** The architectures that can play each role, by the `model_type` of their config.json. */
const ARCHITECTURES: Record<'generator' | 'encoder', Record<string, Variant>> = {
  generator: {
    gpt2: { activation_function: 'gelu_new', scale_attn_by_inverse_layer_idx: false },
    llama: { hidden_act: 'silu', rope_scaling: null, rope_type: 'default', rope_interleaved: false },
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

/** Parses a config.json, and refuses an architecture that cannot play the role. */
export function parseConfig<Config>(json: string, model: string, role: NetworkRole): Config {
  let config: { model_type?: string; rope_parameters?: Variant };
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
  const settings: Variant = { ...config, ...config.rope_parameters };
  for (const [setting, value] of Object.entries(ARCHITECTURES[role][type])) {
    if ((settings[setting] ?? value) === value) continue;
    throw new InputError(
      `${model} is a variant of ${type} that is not supported: its ${setting} is ${JSON.stringify(settings[setting])}.`,
    );
  }
  return config as Config;
}
