import { basename, isAbsolute } from 'node:path';
import { augmenterFor } from '../augmenters/index.js';
import type { AugmenterName } from '../augmenters/spec.js';
import type { Precision } from '../base/device.js';
import { counted, markdownText, printable } from '../base/messages.js';
import { TASKS } from '../data/tasks/index.js';
import type { TaskName } from '../data/tasks/task.js';
import { abstains } from '../evaluation/trust.js';
import { MODELS } from '../models/index.js';
import type { ModelFacts } from '../models/packed-model.js';
import { membersOf } from '../models/spec.js';
import { headlineFor } from '../runs/report/headline.js';
import { resultOf, type Findings } from '../runs/report/report.js';
import type { Origin } from '../runs/stored-model.js';
import type { PrecisionCost } from './precision-cost.js';

const shown = (text: string) => markdownText(printable(text));

function scores(findings: Findings): string[] {
  const { task, results, scoredOn, trust } = findings;
  const { warning = [], sentences, next } = headlineFor(findings);
  const result = results.length > 0 ? resultOf(findings, findings.best) : undefined;
  return [
    warning,
    sentences,
    result &&
      `${TASKS[task].describe({ accuracy: result.accuracy.mean, f1: result.f1.mean, macroF1: result.macroF1?.mean, spanF1: result.spanF1?.mean })}.`,
    scoredOn === 'cross-validation' &&
      'Those scores are of models that each trained on a part of the rows. This one trained on all.',
    result && result.seeds > 1 && `They are means over ${result.seeds} seeds, and this is the model of the first.`,

    trust?.calibrationError !== undefined &&
      `Its probabilities were off by ${trust.calibrationError.toFixed(1)} points on average.`,
    next,
  ]
    .flat()
    .filter((line) => typeof line === 'string')
    .map(markdownText);
}

export interface Exported {
  labels: string[];
  /** Those that predict.mjs needs. Absent if the model has no scripts. */
  packages?: string[];
  precision: Precision;
  cost?: PrecisionCost;
}

function precisionNote(task: TaskName, cost?: PrecisionCost): string {
  const opening = 'This export has its weights in 8 bits, and the scores above are of the model in float32.';
  if (!cost) return `${opening} Its run has no rows to measure the cost on, so score it with \`tenfold evaluate\`.`;
  const { rows, split, float32, int8, changed } = cost;
  const measured = `On ${counted(rows, `${split} row`)}, int8 changes the answer for ${changed}`;
  if (split === 'training')
    return `${opening} ${measured}. No rows were held out, so score it on new ones with \`tenfold evaluate\`.`;
  const name = TASKS[task].words.metric.replace(/^./, (first) => first.toUpperCase());
  return `${opening} ${measured}. ${name} is ${float32.toFixed(2)} in float32 and ${int8.toFixed(2)} in int8.`;
}

function scriptUse(packages: string[]): string {
  const install = packages.length > 0 ? `npm install ${packages.join(' ')}\n` : '';
  return `Without Tenfold:

\`\`\`
pip install onnxruntime tokenizers
python predict.py "a text"

${install}node predict.mjs "a text"
\`\`\`

Both scripts take \`--threshold\`, read stdin if they get no text, and have a \`predict\` function to import.
`;
}

/** It holds the labels, and none of the user's texts or paths. */
export function modelCard(facts: ModelFacts, { run, version, findings }: Origin, exported: Exported): string {
  const { labels, packages, precision, cost } = exported;
  const { model, augmenter, rows, added, calibration } = facts;
  const bases = membersOf(model).flatMap(({ encoder, vectors }) => encoder ?? vectors ?? []);
  const credits = bases.map(
    ({ name, revision }) => `${shown(isAbsolute(name) ? basename(name) : name)} (${revision.slice(0, 12)})`,
  );
  const { words, heads } = TASKS[findings.task];
  const isTagger = heads.includes('spans');
  return `# ${words.model}

This is \`${model.name}\`, ${MODELS[model.name].summary}. Tenfold ${version} trained it in run ${run}, on ${counted(rows, 'row')}, with the augmenter \`${augmenter}\`: ${augmenterFor(augmenter as AugmenterName, findings.task).summary}${added ? ` (${counted(added, 'row')} added by machine)` : ''}.
${credits.length > 0 ? `\nIt contains ${credits.join(' and ')}, whose licence applies to it too.\n` : ''}
## Scores

${scores(findings).join(' ')}
${precision === 'int8' ? `\n${precisionNote(findings.task, cost)}\n` : ''}
## Use

\`\`\`
tenfold predict THIS_FOLDER "a text"
\`\`\`

\`\`\`ts
import { loadModel } from 'tenfold';

const model = await loadModel('THIS_FOLDER');
console.log(await model.predict(['a text']));
\`\`\`

${packages ? scriptUse(packages) : 'Only Tenfold runs this kind of model.\n'}
## Limits

It has seen few rows, so check it on text like that which it will meet. ${calibration ? '' : 'Its probabilities are not calibrated. '}It ${abstains(facts) ? 'withholds the answers that it is unsure of' : 'gives its likeliest answer for every text'}, unless you set a threshold.${membersOf(model).some(({ name }) => MODELS[name].plain) ? ' It lists no word of the training rows, but a guessed word can be tested against its hashes.' : ''}

## ${isTagger ? 'Types' : 'Labels'}

${labels.map((label) => `- ${shown(label)}`).join('\n')}
`;
}
