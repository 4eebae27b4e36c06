// Prompts that an encoder's authors state only in its model card.
import { readOptional } from './json-file.js';

/** What each card asks for where the vectors are features. E5's instruction-tuned model wants the task in a sentence. */
const PROMPTS = [
  { name: /^(multilingual-)?e5-(small|base|large)(-v2|-unsupervised)?$/i, prompt: 'query: ' },
  { name: /^multilingual-e5-large-instruct$/i, prompt: 'Instruct: Classify the given text\nQuery: ' },
  { name: /^modernbert-embed-(base|large)(-unsupervised)?$/i, prompt: 'classification: ' },
];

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
