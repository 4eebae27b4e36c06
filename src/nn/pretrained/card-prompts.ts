// Prompts that an encoder's authors state only in its model card.
import { readOptional } from './json-file.js';

/** E5's cards ask for `query: ` wherever its vectors are features. Its instruction-tuned models differ. */
const PROMPTS = [{ name: /^(multilingual-)?e5-(small|base|large)(-v2|-unsupervised)?$/i, prompt: 'query: ' }];

/** A model's own name, from a hub name, a folder named after it, or a folder in Hugging Face's cache or in ours. */
function ownName(name: string): string {
  const withoutCommit = name.replace(/([\\/]snapshots)?[\\/][0-9a-f]{40}[\\/]?$/, '');
  return withoutCommit.split(/[\\/]|--|_/).findLast(Boolean) ?? '';
}

export function promptByName(name: string): string | undefined {
  return PROMPTS.find((entry) => entry.name.test(ownName(name)))?.prompt;
}

/** A copy may be known by its path, or by the name that `save_pretrained` noted. */
export function promptOfFolder(folder: string): string | undefined {
  const saved = readOptional<{ _name_or_path?: string }>(folder, 'config.json')?._name_or_path;
  return promptByName(folder) ?? promptByName(saved ?? '');
}
