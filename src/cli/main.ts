#!/usr/bin/env node
// The command line. Each command's code is loaded only when it runs, so that --help is quick.
import { Command, CommanderError, Option } from 'commander';
import { InputError } from '../base/errors.js';
import { VERSION } from '../base/version.js';
import { DEFAULT_AUGMENTER } from '../spec/augmenters.js';
import { DEFAULT_EFFORT, EFFORTS } from '../spec/effort.js';
import { addMethodOptions } from './method-options.js';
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

const addHeldOutOptions = (target: Command) =>
  target.option('--dev <file>', 'rows to choose on').option('--test <file>', 'rows to score on');
const work = () => import('./work.js');
const history = () => import('./history.js');
const deploy = () => import('./deploy.js');
const usualModels = EFFORTS[DEFAULT_EFFORT].models;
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
      `the classifier that filters for lambada-paper and unlabelled-* (default: ${usualModels.classification[0]})`,
    ),
);
addMethodOptions(
  addHeldOutOptions(
    command(
      'run <file>',
      'augment, train, evaluate, and say whether it helped; the file may be a grid',
      async () => (await work()).runCommand,
    ),
  )
    .option(
      '--model <names>',
      `with commas (default: ${usualModels.classification.join()}, or ${usualModels.ner.join()} for entities)`,
    )
    .option('--augmenter <names>', `with commas; none is always run (default: label-names,${usualAugmenter})`)
    .option('--seeds <n>', 'repeat with this many seeds (default: 1)')
    .option('--tune', 'choose --p and --copies on the dev rows')
    .option('--concurrency <n>', 'work on this many samples at once (default: 1)')
    .option('--dry-run', 'show the cells and steps, and which are stored'),
);
const addDataOption = (target: Command) => target.option('--data <name>', "one of a grid's data sets");
addDataOption(
  command(
    'predict <model> [texts...]',
    'label texts, a file or stdin; the model is a run, latest, or a folder',
    async () => (await deploy()).predictCommand,
  ),
)
  .option('-i, --input <file>', 'a file of texts, one a line or in any format that Tenfold reads')
  .option('--threshold <p>', 'give no label or mention that is less likely than this')
  .addOption(new Option('--jsonl', 'print a line of JSON for each text').conflicts('json'))
  .option('--format <name>', "the input's format, if detection fails; lines is plain text")
  .option('--encoding <name>', "the input's encoding (default: UTF-8, or its byte-order mark)")
  .option('--text-column <name>', 'the column or field with the text');
addDataOption(
  command(
    'export <run> <folder>',
    "write a run's best model to a folder that needs nothing else",
    async () => (await deploy()).exportCommand,
  ),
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
command(
  'report [run]',
  "a run's table of results, also while it is unfinished",
  async () => (await history()).reportCommand,
).addOption(
  new Option('--format <name>', 'how to print it')
    .choices(['table', 'markdown', 'csv', 'latex', 'json'])
    .default('table'),
);
command('resume [run]', 'go on with an interrupted, failed or cancelled run', async () => (await work()).resumeCommand);
command('cancel [run]', 'stop a run, and keep its finished steps', async () => (await history()).cancelCommand);
command('schema', 'print the JSON Schema of a grid file, for editors', async () => {
  const { gridJsonSchema } = await import('../spec/grid.js');
  return () => {
    printJson(gridJsonSchema());
    return Promise.resolve(0);
  };
});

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
