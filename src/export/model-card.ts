import { basename, isAbsolute } from 'node:path';
import { augmenterFor } from '../augmenters/index.js';
import type { AugmenterName } from '../augmenters/spec.js';
import { counted, markdownText, printable } from '../base/messages.js';
import { TASKS } from '../data/tasks/index.js';
import type { TaskName } from '../data/tasks/task.js';
import { abstains } from '../evaluation/trust.js';
import { MODELS } from '../models/index.js';
import type { ModelFacts } from '../models/packed-model.js';
import { membersOf } from '../models/spec.js';
import { headlineFor } from '../runs/report/headline.js';
import { finalResultOf, type Findings } from '../runs/report/report.js';
import { fixed } from '../runs/report/result-columns.js';
import type { Origin } from '../runs/stored-model.js';
import type { Loss } from './loss.js';
import type { Storage } from './weights.js';

const shown = (text: string) => markdownText(printable(text));

function scores(findings: Findings): string[] {
  const { task, results, scoredOn, trust } = findings;
  const { warning = [], sentences, next } = headlineFor(findings);
  const result = results.length > 0 ? finalResultOf(findings) : undefined;
  return [
    warning,
    sentences,
    result &&
      `${TASKS[task].describe({ accuracy: result.accuracy.mean, f1: result.f1.mean, macroF1: result.macroF1?.mean, spanF1: result.spanF1?.mean })}.`,
    scoredOn === 'cross-validation' &&
      'Those scores are of models that each trained on a part of the rows. This one trained on all.',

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
  /** Whether anything but Tenfold runs it. */
  hasCode: boolean;
  loss?: string;
}

export function lossNote(task: TaskName, storage: Storage, loss?: Loss): string {
  const kind = storage === 'int8' ? 'has its weights in 8 bits' : 'is the small form of the model';
  const advice = 'score it on new rows with `tenfold evaluate`.';
  if (!loss) return `This export ${kind}. Its run has no rows to measure the loss on, so ${advice}`;
  const { rows, split, whole, exported, changed, encoders } = loss;
  const { metric } = TASKS[task].words;
  const beside = (own: number, other: number) =>
    `${metric} is ${fixed(own)}, where that of the whole model is ${fixed(other)}`;
  const changes = `changes the answer for ${changed} of ${counted(rows, `${split} row`)}`;
  if (encoders)
    return `This export ${kind}, with one of its encoders. On ${counted(encoders.rows, 'held-out row')}, that encoder's ${beside(encoders.chosen, encoders.usual)}. Storing it in fewer bits ${changes}.`;
  if (split === 'training') return `This export ${kind}, which ${changes}. No rows were held out, so ${advice}`;
  return `This export ${kind}, which ${changes}. On those its ${beside(exported, whole)}.`;
}

const USE = `\`\`\`js
import { loadModel } from './index.js';

const model = await loadModel();
console.log(await model.predict(['a text']));
\`\`\`

This folder is an npm package with types and no dependency. It runs in Node.js and in browsers. In Node.js it is faster if
\`onnxruntime-node\` is installed.

\`\`\`
node predict.mjs "a text"

pip install onnxruntime tokenizers
python predict.py "a text"
\`\`\`

Both scripts take \`--threshold\`, read stdin if they get no text, and have a \`predict\` function to import.`;

/** It holds the labels, and none of the user's texts or paths. */
export function modelCard(facts: ModelFacts, { run, version, findings }: Origin, exported: Exported): string {
  const { labels, hasCode, loss } = exported;
  const { model, augmenter, rows, added, calibration } = facts;
  const bases = membersOf(model).flatMap(({ encoder, vectors }) => encoder ?? vectors ?? []);
  const credits = bases.map(
    ({ name, revision }) => `${shown(isAbsolute(name) ? basename(name) : name)} (${revision.slice(0, 12)})`,
  );
  const { words, heads } = TASKS[findings.task];
  const isTagger = heads.includes('spans');
  return `# ${words.model}

This is \`${model.name}\`, ${bases.length === 1 && model.members ? 'with one fine-tuned encoder' : MODELS[model.name].summary}. Tenfold ${version} trained it in run ${run}, on ${counted(rows, 'row')}, with the augmenter \`${augmenter}\`: ${augmenterFor(augmenter as AugmenterName, findings.task).summary}${added ? ` (${counted(added, 'row')} added by machine, with any that only name a label)` : ''}.
${credits.length > 0 ? `\nIt contains ${credits.join(' and ')}, whose licence applies to it too.\n` : ''}
## Scores

${scores(findings).join(' ')}
${loss ? `\nThose scores are of the whole model. ${loss}\n` : ''}
## Use

${hasCode ? USE : 'Only Tenfold runs this kind of model.'}

With Tenfold, \`tenfold predict\`, \`evaluate\`, \`serve\` and \`loadModel\` take the path of this folder.

## Limits

It has seen few rows, so check it on text like that which it will meet. ${calibration ? '' : 'Its probabilities are not calibrated. '}It ${abstains(facts) ? 'withholds the answers that it is unsure of' : 'gives its likeliest answer for every text'}, unless you set a threshold.${membersOf(model).some(({ name }) => MODELS[name].plain) ? ' It lists no word of the training rows, but a guessed word can be tested against its hashes.' : ''}

## ${isTagger ? 'Types' : 'Labels'}

${labels.map((label) => `- ${shown(label)}`).join('\n')}
`;
}
