// Declares the commands for shared and standing work.
import { Option, type Command } from 'commander';
import { DEVICES } from '../base/device.js';
import { command } from './command.js';
import { addWorkFlags } from './flags.js';

const models = () => import('./models.js');
const schedules = () => import('./schedules.js');
const cleanUp = () => import('./clean-up.js');
const YES = ['-y, --yes', 'remove without asking'] as const;
const ALIAS = ['--alias <name>', 'the alias to take (default: production)'] as const;

export function addTeamCommands(program: Command, runs: Command): void {
  command(
    program,
    'view',
    'browse runs, rows, models and schedules in the browser',
    async () => (await import('./view.js')).viewCommand,
  )
    .option('--port <n>', 'the port; 0 takes a free one', '7010')
    .option('--host <address>', 'any but loopback needs TENFOLD_VIEW_TOKEN', '127.0.0.1');
  command(
    program,
    'worker',
    'work on detached, scheduled and team runs until stopped',
    async () => (await import('./worker.js')).workerCommand,
  )
    .addOption(
      new Option('--device <name>', 'webgpu serves the GPU queue, and cpu all else; cuda has never run on a GPU')
        .choices(DEVICES)
        .default('cpu'),
    )
    .option('--slots <n>', 'steps at once', '1')
    .option('--threads <n>', 'threads for each step (default: the cores shared out, at most 8)')
    .option('--metrics <[host:]port>', 'serve Prometheus metrics; the host defaults to 127.0.0.1');

  const schedule = command(program, 'schedule', 'retrain at set times', async () => (await schedules()).listCommand);
  addWorkFlags(
    command(
      schedule,
      'create <name> <file>',
      'retrain whenever the file has changed',
      async () => (await schedules()).createCommand,
    )
      .requiredOption('--cron <expression>', 'when to look, such as "0 3 * * *" or @daily')
      .option('--timezone <zone>', "of the expression (default: this machine's)"),
    'run',
  );
  command(
    schedule,
    'list',
    'show when each last ran, and when it runs next',
    async () => (await schedules()).listCommand,
  );
  const verbs = {
    pause: 'stop it until it is resumed',
    resume: 'let it run again',
    trigger: 'run it now',
    delete: 'delete it; its runs and model stay',
  };
  for (const [verb, description] of Object.entries(verbs)) {
    command(schedule, `${verb} <name>`, description, async () =>
      (await schedules()).changeCommand(verb as keyof typeof verbs),
    );
  }

  const named = command(
    program,
    'models',
    'named models with versions and aliases',
    async () => (await models()).listCommand,
  );
  command(named, 'list', 'show each with its aliases', async () => (await models()).listCommand);
  command(named, 'show <name>', 'show its versions and promotions', async () => (await models()).showCommand);
  command(
    named,
    'add <name> [run]',
    "make a run's model a version, and promote it if it is no worse",
    async () => (await models()).addCommand,
  )
    .option(...ALIAS)
    .option('--data <name>', "one of a grid's data sets");
  command(
    named,
    'promote <name@version>',
    'give a version the alias, if it is no worse than the version that has it',
    async () => (await models()).promoteCommand,
  )
    .option(...ALIAS)
    .option('--test <file>', 'rows to compare on (default: those that the runs held out)')
    .option('--force', 'without comparing');
  command(
    named,
    'rollback <name@alias>',
    'give the alias back to the version that had it before',
    async () => (await models()).rollBackCommand,
  );
  command(named, 'delete <name>', 'delete it with all its versions', async () => (await models()).deleteCommand).option(
    ...YES,
  );

  command(program, 'gc', 'remove what no run, model or schedule refers to', async () => (await cleanUp()).gcCommand)
    .option(
      '--also <kinds>',
      'also delete answers (of label), reviews, replies (of large models) or feedback (of serve), with commas',
    )
    .option('--all', 'delete all that is stored, with the runs, named models and schedules')
    .option(...YES);
  command(
    runs,
    'delete [runs...]',
    'delete runs with their stored texts; named models stay',
    async () => (await cleanUp()).deleteCommand,
  )
    .option('--older-than <age>', 'all that were last started before this, such as 30d or 12h')
    .option(...YES);
}
