import { InputError } from '../../base/errors.js';

/** The architectures that can play each role, by the `model_type` of their config.json. */
const ARCHITECTURES = {
  generator: ['gpt2'],
  encoder: ['bert', 'distilbert', 'roberta', 'xlm-roberta'],
};

export type Role = keyof typeof ARCHITECTURES;

/** Parses a config.json, and refuses an architecture that cannot play the role. */
export function parseConfig<Config>(json: string, model: string, role: Role): Config {
  let config: { model_type?: string };
  try {
    config = JSON.parse(json) as typeof config;
  } catch {
    throw new InputError(`The config.json of ${model} is not valid JSON.`);
  }
  if (!ARCHITECTURES[role].includes(config.model_type ?? '')) {
    throw new InputError(
      `${model} has the architecture ${config.model_type ?? '(none stated)'}. ` +
        `--${role} takes one of: ${ARCHITECTURES[role].join(', ')}.`,
    );
  }
  return config as Config;
}
