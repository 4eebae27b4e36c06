import { openCheckpoint, type Checkpoint } from '../pretrained/checkpoint.js';
import { gpt2 } from './gpt2.js';
import type { LanguageModel } from './language-model.js';
import { llama } from './llama.js';

export function openLanguageModel(folder: string): LanguageModel {
  const checkpoint = openCheckpoint<{ model_type: 'gpt2' | 'llama' }>(folder, 'generator');
  return { gpt2, llama }[checkpoint.config.model_type](checkpoint as Checkpoint<never>);
}
