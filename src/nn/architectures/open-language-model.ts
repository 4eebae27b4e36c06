import { endTokenOf, loadChat } from '../pretrained/chat-template.js';
import { openCheckpoint, type Checkpoint } from '../pretrained/checkpoint.js';
import { readOptional } from '../pretrained/json-file.js';
import { GENERATION_CONFIG } from '../pretrained/model-files.js';
import { gpt2 } from './gpt2.js';
import type { LanguageModel } from './language-model.js';
import { llama } from './llama.js';

interface Ends {
  eos_token_id?: number | number[] | null;
}

export function openLanguageModel(folder: string): LanguageModel {
  const checkpoint = openCheckpoint<{ model_type: string } & Ends>(folder, 'generator');
  const { config, tokenizer } = checkpoint;
  const stated = [
    config.eos_token_id,
    readOptional<Ends>(folder, GENERATION_CONFIG)?.eos_token_id,
    tokenizer.specials.get(endTokenOf(folder) ?? ''),
  ];
  const endMarks = [...new Set(stated.flatMap((marks) => marks ?? []))];
  const architecture = config.model_type === 'gpt2' ? gpt2 : llama;
  return {
    ...architecture(checkpoint as Checkpoint<never>),
    tokenizer,
    endMark: endMarks[0],
    endMarks,
    chat: loadChat(folder, tokenizer),
  };
}
