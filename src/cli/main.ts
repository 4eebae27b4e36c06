#!/usr/bin/env node
import { Command, CommanderError, Option } from 'commander';
import { DEVICES, PRECISIONS } from '../base/device.js';
import { InputError } from '../base/errors.js';
import { homeIn } from '../base/settings.js';
import { explainFailure } from '../base/stack-trace.js';
import { VERSION } from '../base/version.js';
import { DEFAULT_MAX_REQUESTS } from '../llm/use.js';
import { AUGMENT_OPTIONS, OUT_OF_SCOPE, READ_OPTIONS, TEXT_OPTIONS } from '../runs/options/declared.js';
import { CHECK_OPTIONS, SUSPECT_OPTIONS, SUSPECTS } from '../runs/options/labelling.js';
import { PROMPT_OPTIONS } from '../runs/options/prompts.js';
import { SERVE_DEFAULTS } from '../serve/defaults.js';
import { command, ending } from './command.js';
import { addFlags, addWorkFlags } from './flags.js';
import { overviewOf } from './help.js';
import { addLabelCommand } from './label-command.js';
import { printError, printJson } from './output.js';
import { flushStdout, watchStdout } from './stdout.js';
import { addTeamCommands } from './team-commands.js';

const program = new Command('tenfold').version(VERSION).showHelpAfterError('(add --help for usage)').exitOverride();
program.helpInformation = () => overviewOf(program);

const work = () => import('./work.js');
const history = () => import('./history.js');
const deploy = () => import('./deploy.js');
const FORCE = ['--force', AUGMENT_OPTIONS.force.help] as const;
const DETACH = ['--detach', 'leave it to the standing workers, and return at once'] as const;

addFlags(
  command(
    program,
    'check <file>',
    'show what was read, and what is wrong with it',
    async () => (await import('./check.js')).checkCommand,
  ).option('--suspects [n]', SUSPECTS.help),
  { ...SUSPECT_OPTIONS, ...CHECK_OPTIONS },
);
addLabelCommand(program);
addWorkFlags(
  command(
    program,
    'augment <file>',
    'write your rows plus new ones, in the same format',
    async () => (await work()).augmentCommand,
  ).option('--dry-run', 'show what would be computed and asked of large models, and do none of it'),
  'augment',
);
addFlags(
  command(
    program,
    'prompts [file]',
    'write prompts that ask any chat for new rows',
    async () => (await import('./prompts.js')).promptsCommand,
  ),
  PROMPT_OPTIONS,
);

const addTraining = (target: Command, name: 'train' | 'run') =>
  addWorkFlags(
    target
      .option(...DETACH)
      .addOption(
        new Option('--dry-run', 'show what would be trained and asked of large models, and do none of it').conflicts(
          'detach',
        ),
      ),
    name,
  );
addTraining(
  command(program, 'train [file]', 'train the model that usually works best, and say how good it is', async () =>
    (await work()).modelCommand('train'),
  ),
  'train',
);
addTraining(
  command(
    program,
    'run [file]',
    'compare models and ways to add rows, on a file or a YAML grid, and keep the best model',
    async () => (await work()).modelCommand('run'),
  ),
  'run',
);
const addDataOption = (target: Command) =>
  target
    .option('--data <name>', "one of a grid's data sets")
    .option('--student', 'the smaller model that a run at --effort best keeps too');
const THRESHOLD = [
  '--threshold <p>',
  "give no label or mention that is less likely than this (default: the model's own)",
] as const;
const precision = (gain = 'is faster') =>
  new Option('--precision <name>', `int8 ${gain}, and may answer a doubtful text differently`)
    .choices(PRECISIONS)
    .default('float32');
addDataOption(
  command(
    program,
    'predict <model> [texts...]',
    'label texts, a file or stdin; the model is a run, latest, NAME@ALIAS or a folder',
    async () => (await deploy()).predictCommand,
  ),
)
  .option('-i, --input <file>', 'a file of texts, one a line or in any format that Tenfold reads')
  .option('-o, --output <file>', 'write the lines to a file, whole or not at all')
  .option(...FORCE)
  .option(...THRESHOLD)
  .addOption(precision())
  .addOption(new Option('--device <name>', 'what the networks compute on').choices(DEVICES).default('cpu'))
  .option('--explain', 'add the words that weighed most, and the nearest training rows')
  .addOption(new Option('--jsonl', 'print a line of JSON for each text').conflicts('json'))
  .option('--format <name>', "the input's format, if detection fails; lines is plain text")
  .option('--encoding <name>', "the input's encoding (default: UTF-8, or its byte-order mark)")
  .option('--text-column <name>', "the column or field with the text, or several as a,b (default: the model's)");
addFlags(
  addDataOption(
    command(
      program,
      'evaluate <model> <file>',
      'score a run, NAME@ALIAS or an exported folder on a labelled file',
      async () => (await import('./evaluate.js')).evaluateCommand,
    ),
  )
    .option('--at-least <score>', 'exit with 1 if the accuracy, or the F1 of other tasks, is below this')
    .option('--off-topic <file>', 'texts that the model should not answer')
    .option(...THRESHOLD)
    .addOption(precision()),
  { ...TEXT_OPTIONS, labelColumn: READ_OPTIONS.labelColumn, outOfScope: OUT_OF_SCOPE },
);
addDataOption(
  command(
    program,
    'export <model> <folder>',
    "write a run's best model, or NAME@ALIAS, to a folder that needs nothing else",
    async () => (await deploy()).exportCommand,
  ),
)
  .option('--small', 'keep one small encoder, in fewer bits, and say what that loses')
  .addOption(precision('is about a quarter of the size'))
  .option(...FORCE);
addDataOption(
  command(
    program,
    'serve <model>',
    'answer over HTTP, with a run, a folder, or whichever version NAME@ALIAS has',
    async () => (await import('./serve.js')).serveCommand,
  ),
)
  .option('--port <n>', 'the port; 0 takes a free one', String(SERVE_DEFAULTS.port))
  .option('--host <address>', 'any but loopback needs TENFOLD_SERVE_TOKEN', SERVE_DEFAULTS.host)
  .option(...THRESHOLD)
  .addOption(precision())
  .option('--fallback <model>', 'PROVIDER:MODEL or an OpenAI-compatible address, for the texts that get no answer')
  .option('--fallback-model <name>', 'the model to ask for at the address of --fallback')
  .option('--max-requests <n>', `the most requests that go to the fallback in a day (default: ${DEFAULT_MAX_REQUESTS})`)
  .option('--no-keep', "store neither feedback nor the fallback's answers")
  .option('--max-body <bytes>', 'refuse a larger request', String(SERVE_DEFAULTS.maxBody))
  .option('--max-texts <n>', 'refuse a request with more texts', String(SERVE_DEFAULTS.maxTexts))
  .option('--max-queue <n>', 'refuse a request while this many texts wait', String(SERVE_DEFAULTS.maxQueue));
addFlags(
  command(
    program,
    'convert <input> <output>',
    'write a file in another format',
    async () => (await import('./convert.js')).convertCommand,
  )
    .option('--to <format>', "the format to write (default: from the output's name)")
    .option(...FORCE),
  READ_OPTIONS,
);
const runs = command(program, 'runs', 'list the runs, or delete some', async () => (await history()).runsCommand);
command(
  program,
  'status [run]',
  "show a run's progress or result (default: your latest)",
  async () => (await history()).statusCommand,
);
command(
  program,
  'report [run]',
  "a run's table of results, also while it is unfinished",
  async () => (await history()).reportCommand,
)
  .addOption(
    new Option('--format <name>', 'how to print it')
      .choices(['table', 'markdown', 'csv', 'latex', 'json'])
      .default('table'),
  )
  .option('--html [file]', 'write one self-contained page (default: tenfold-RUN.html)')
  .option(...FORCE);
command(
  program,
  'resume [run]',
  'follow a run, or go on with one that stopped',
  async () => (await work()).resumeCommand,
)
  .option(...DETACH)
  .option(...FORCE);
command(
  program,
  'cancel [run]',
  'stop a run, and keep its finished steps',
  async () => (await history()).cancelCommand,
);
addTeamCommands(program, runs);
command(program, 'schema', 'print the JSON Schema of a grid file, for editors', async () => {
  const { gridJsonSchema } = await import('../runs/options/grid.js');
  return () => {
    printJson(gridJsonSchema());
    return Promise.resolve(0);
  };
});

watchStdout();
try {
  await program.parseAsync();
} catch (error) {
  const isUsage = error instanceof CommanderError;
  const message = isUsage ? error.message : explainFailure(error as Error, homeIn(process.env));
  if (isUsage) ending.code = error.exitCode === 0 ? 0 : 2;
  else {
    printError(new Error(message));
    ending.code = error instanceof InputError ? 2 : 1;
  }
  if (ending.code !== 0 && process.argv.includes('--json')) printJson({ error: message });
}
const lost = await flushStdout();
if (lost) {
  printError(lost);
  ending.code ||= 1;
}
// A worker whose server has died never stops by itself, so the process is ended once its output is out.
process.stderr.write('', () => process.exit(ending.code));
