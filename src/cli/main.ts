#!/usr/bin/env node
// The command line. Each command's code is loaded only when it runs, so that --help is quick.
import { Command, CommanderError } from 'commander';
import { InputError } from '../base/errors.js';
import { VERSION } from '../base/version.js';
import { AUGMENTERS, DEFAULT_AUGMENTER, DEFAULT_RULE_SETTINGS } from '../spec/augmenters.js';
import { DEFAULT_MODELS, MODELS } from '../spec/models.js';
import { DEFAULT_GENERATOR } from '../spec/pretrained.js';
import { printError, printJson } from './output.js';
import { addReadOptions } from './read-options.js';

const program = new Command('tenfold')
  .description('Make more labelled text from a handful of rows, train a model, and learn whether it helped.')
  .version(VERSION)
  .showHelpAfterError('(add --help for usage)')
  .exitOverride();

let exitCode = 0;

/** Adds a command whose handler takes its arguments, then its options, and returns the exit code. */
function command(usage: string, description: string, load: () => Promise<(...args: never[]) => Promise<number>>) {
  return program
    .command(usage)
    .description(description)
    .option('--json', 'print the result as JSON')
    .action(async (...args: unknown[]) => {
      exitCode = await (await load())(...(args.slice(0, -1) as never[]));
    });
}

function catalogue(title: string, table: Record<string, { task?: string; summary: string }>): string {
  const line = ([name, { task, summary }]: [string, (typeof table)[string]]) =>
    `  ${name.padEnd(15)}${task === 'ner' ? 'entities: ' : ''}${summary}`;
  return `\n${title}:\n${Object.entries(table).map(line).join('\n')}`;
}

function addMethodOptions(target: Command): Command {
  return addReadOptions(
    target
      .option('--shots <n>', 'train on this many rows a class, or sentences, drawn from the file')
      .option('--seed <n>', 'fixes every random choice (default: 1)')
      .option('--per-class <n>', 'new rows wanted: 20, or refund=40,other=0 (default: about ten times yours)')
      .option('--label-names <file>', 'a name in words for each label')
      .option('--generator <model>', `a GPT-2 on Hugging Face, or a folder (default: ${DEFAULT_GENERATOR})`)
      .option('--generator-epochs <n>', 'passes over your rows in fine-tuning (default: 4, capped on large files)')
      .option('--encoder <model>', 'a BERT-family encoder on Hugging Face, or a folder')
      .option('--p <p>', `how likely a rule is to change each part (default: ${DEFAULT_RULE_SETTINGS.p})`)
      .option(
        '--copies <n>',
        `new sentences from each sentence, by each rule (default: ${DEFAULT_RULE_SETTINGS.copies})`,
      ),
  ).addHelpText('after', `${catalogue('Models', MODELS)}\n${catalogue('Augmenters', AUGMENTERS)}`);
}

const addHeldOutOptions = (target: Command) =>
  target.option('--dev <file>', 'rows to choose on').option('--test <file>', 'rows to score on');
const work = () => import('./work.js');
const history = () => import('./history.js');
const usualAugmenter = `${DEFAULT_AUGMENTER.classification}, or ${DEFAULT_AUGMENTER.ner} for entities`;

addReadOptions(
  addHeldOutOptions(
    command(
      'check <file>',
      'show what was read, and what is wrong with it',
      async () => (await import('./check.js')).checkCommand,
    ),
  ),
);
addMethodOptions(
  command(
    'augment <file>',
    'write your rows plus new ones, in the same format',
    async () => (await work()).augmentCommand,
  )
    .option('-o, --output <file>', 'where to write (default: NAME.augmented.EXT)')
    .option('--augmenter <name>', `how to make rows (default: ${usualAugmenter})`)
    .option(
      '--model <name>',
      `the classifier that filters for lambada-paper (default: ${DEFAULT_MODELS.classification[0]})`,
    ),
);
addMethodOptions(
  addHeldOutOptions(
    command('run <file>', 'augment, train, evaluate, and say whether it helped', async () => (await work()).runCommand),
  )
    .option(
      '--model <names>',
      `with commas (default: ${DEFAULT_MODELS.classification.join()}, or ${DEFAULT_MODELS.ner.join()} for entities)`,
    )
    .option('--augmenter <names>', `with commas; none is always run (default: label-names,${usualAugmenter})`)
    .option('--seeds <n>', 'repeat with this many seeds (default: 1)')
    .option('--tune', 'choose --p and --copies on the dev rows')
    .option('--vectors <file>', 'a GloVe text file for bilstm-crf'),
);
addReadOptions(
  command(
    'convert <input> <output>',
    'write a file in another format',
    async () => (await import('./convert.js')).convertCommand,
  ).option('--to <format>', "the format to write (default: from the output's name)"),
);
command('runs', 'list the runs in this folder', async () => (await history()).runsCommand);
command(
  'status [run]',
  "show a run's progress or result (default: the latest)",
  async () => (await history()).statusCommand,
);
command('resume [run]', 'go on with an interrupted, failed or cancelled run', async () => (await work()).resumeCommand);
command('cancel [run]', 'stop a run, and keep its finished steps', async () => (await history()).cancelCommand);

// A reader such as `head` may leave early.
process.stdout.on('error', () => undefined);
try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) exitCode = error.exitCode === 0 ? 0 : 2;
  else {
    printError(error as Error);
    exitCode = error instanceof InputError ? 2 : 1;
  }
  if (exitCode !== 0 && process.argv.includes('--json')) printJson({ error: (error as Error).message });
}
// A worker whose server has died never stops by itself, so the process is ended once its output is out.
process.stderr.write('', () => process.stdout.write('', () => process.exit(exitCode)));
