import type { Command } from 'commander';
import { AUGMENTERS, DEFAULT_AUGMENTER, DEFAULT_EDA_P, DEFAULT_RULE_SETTINGS } from '../spec/augmenters.js';
import { DEFAULT_EFFORT, EFFORTS } from '../spec/effort.js';
import { MODELS } from '../spec/models.js';
import { DEFAULT_GENERATOR } from '../spec/pretrained.js';
import { addReadOptions } from './read-options.js';

function catalogue(title: string, table: Record<string, { task?: string; summary: string }>): string {
  const line = ([name, { task, summary }]: [string, (typeof table)[string]]) =>
    `  ${name.padEnd(17)}${task === 'ner' ? 'entities: ' : ''}${summary}`;
  return `\n${title}:\n${Object.entries(table).map(line).join('\n')}`;
}

export const USUAL = {
  models: EFFORTS[DEFAULT_EFFORT].models,
  augmenter: `${DEFAULT_AUGMENTER.classification}, or ${DEFAULT_AUGMENTER.ner} for entities`,
};

export const addHeldOutOptions = (target: Command) =>
  target.option('--dev <file>', 'rows to choose on').option('--test <file>', 'rows to score on');

/** Adds the flags that `run` and a schedule share. */
export function addRunOptions(target: Command): Command {
  return addMethodOptions(
    addHeldOutOptions(target)
      .option(
        '--model <names>',
        `with commas (default: ${USUAL.models.classification.join()}, or ${USUAL.models.ner.join()} for entities)`,
      )
      .option('--augmenter <names>', `with commas; none is always run (default: label-names,${USUAL.augmenter})`)
      .option('--seeds <n>', 'repeat with this many seeds (default: 1)')
      .option('--tune', 'choose --p and --copies on the dev rows')
      .option('--register <name[@alias]>', 'make the best model a version of this, and promote it if it is no worse')
      .option('--concurrency <n>', 'work on this many samples at once (default: 1, and 8 in a team)'),
  );
}

/** Adds the flags that `run` and `augment` share. */
export function addMethodOptions(target: Command): Command {
  return addReadOptions(
    target
      .option(
        '--effort <level>',
        `${Object.keys(EFFORTS).join(', ')}: time against accuracy (default: ${DEFAULT_EFFORT})`,
      )
      .option('--shots <n>', 'train on this many rows a class, or sentences, drawn from the file')
      .option('--seed <n>', 'fixes every random choice (default: 1)')
      .option('--per-class <n>', 'new rows wanted: 20, or refund=40,other=0 (default: about ten times yours)')
      .option('--label-names <file>', 'a name in words for each label')
      .option('--unlabelled <file>', 'real texts without labels, for lambada and unlabelled-data')
      .option('--mentions <file>', 'names by entity type, for mr, all and lambada')
      .option(
        '--generator <model>',
        `a GPT-2 or Llama on Hugging Face, a folder, or an OpenAI-compatible address (default: ${DEFAULT_GENERATOR})`,
      )
      .option('--generator-model <name>', 'the model to ask for at that address; the key is TENFOLD_GENERATOR_KEY')
      .option('--generator-epochs <n>', 'passes over your rows in fine-tuning (default: 4, capped on large files)')
      .option('--encoder <model>', 'a BERT-family or MPNet encoder on Hugging Face, or a folder')
      .option('--vectors <file>', 'a GloVe text file for lstm and bilstm-crf')
      .option('--masked-model <model>', 'the masked language model of cbert')
      .option(
        '--p <p>',
        `how likely a rule is to change each part (default: ${DEFAULT_RULE_SETTINGS.p}, and for eda ${DEFAULT_EDA_P})`,
      )
      .option(
        '--copies <n>',
        `new sentences from each sentence, by each rule (default: ${DEFAULT_RULE_SETTINGS.copies})`,
      )
      .option('--device <name>', 'cpu or cuda (default: TENFOLD_DEVICE, or cpu)')
      .option(
        '--precision <name>',
        'of frozen weights in training and sampling: int8 or float32 (default: int8 on cpu)',
      )
      .option('--name <text>', 'what to call the run')
      .option('--tag <words>', 'with commas, to find the run by'),
  ).addHelpText('after', `${catalogue('Models', MODELS)}\n${catalogue('Augmenters', AUGMENTERS)}`);
}
