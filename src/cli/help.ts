// The help of `tenfold` itself, which fits one screen. Each command's own help says the rest.
import type { Command } from 'commander';

/** The commands of the users' jobs, each in a few words. */
const JOBS: Record<string, Record<string, string>> = {
  'Get more rows, and better ones': {
    check: 'show what a file holds, and which labels look wrong',
    label: 'label the most useful of your unlabelled texts',
    prompts: 'write prompts that ask any chat for new rows',
    augment: 'write your rows plus new ones',
    convert: 'write a file in another format',
  },
  'Train a model, and learn how good it is': {
    train: 'train on a file, or on the names of your classes',
    run: 'compare several models and ways to add rows',
    evaluate: 'score a model on a labelled file',
    view: 'see runs, mistakes and new rows in the browser',
  },
  'Ship it': {
    predict: 'label texts',
    export: 'write a folder that runs without Tenfold',
    serve: 'answer over HTTP',
  },
};
const FOR_RUNS = ['runs', 'status', 'report', 'resume', 'cancel'];

export function overviewOf(program: Command): string {
  const jobs = Object.entries(JOBS).flatMap(([job, commands]) => [
    `${job}:`,
    ...Object.entries(commands).map(([name, summary]) => `  ${name.padEnd(10)}${summary}`),
  ]);
  const listed = [...Object.values(JOBS).flatMap(Object.keys), ...FOR_RUNS];
  const others = program.commands.map((each) => each.name()).filter((name) => !listed.includes(name));
  return [
    'Usage: tenfold COMMAND [options]',
    '',
    ...jobs,
    'Follow your runs:',
    `  ${FOR_RUNS.join(', ')}`,
    'For teams and grids:',
    `  ${others.join(', ')}`,
    '',
    'To start: tenfold train rows.csv',
    'tenfold COMMAND --help explains a command, and --version gives the version.',
    '',
  ].join('\n');
}
