import { basename, isAbsolute } from 'node:path';
import { augmenterFor } from '../augmenters/index.js';
import { markdownText } from '../base/markdown.js';
import { printable } from '../data/printable.js';
import { counted } from '../data/problems.js';
import { MODELS } from '../models/index.js';
import type { ModelFacts } from '../models/packed-model.js';
import { membersOf } from '../spec/run-spec.js';
import { TASKS } from '../tasks/index.js';
import { headlineFor } from '../tracking/headline.js';
import { resultOf, type Findings } from '../tracking/report.js';
import type { Origin } from './source.js';

const shown = (text: string) => markdownText(printable(text));

function scores(findings: Findings): string[] {
  const { task, results, scoredOn, chosenOn, trust } = findings;
  const { warning = [], sentences, next } = headlineFor(findings);
  const result = results.length > 0 ? resultOf(findings, findings.best) : undefined;
  return [
    warning,
    sentences,
    result &&
      `${TASKS[task].describe({ accuracy: result.accuracy.mean, f1: result.f1.mean, spanF1: result.spanF1?.mean })}.`,
    scoredOn === 'cross-validation' &&
      'Those scores are of models that each trained on a part of the rows. This one trained on all.',
    result && result.seeds > 1 && `They are means over ${result.seeds} seeds, and this is the model of the first.`,
    result && chosenOn === scoredOn && 'The same scores chose it, so they are a little high.',
    trust?.calibrationError !== undefined &&
      `Its probabilities were off by ${trust.calibrationError.toFixed(1)} points on average.`,
    next,
  ]
    .flat()
    .filter((line) => typeof line === 'string')
    .map(markdownText);
}

/** It holds the labels, and none of the user's texts or paths. */
export function modelCard(
  facts: ModelFacts,
  { run, version, findings }: Origin,
  labels: string[],
  portable: boolean,
): string {
  const { model, augmenter, rows, added, calibration } = facts;
  const bases = membersOf(model).flatMap(({ encoder, vectors }) => encoder ?? vectors ?? []);
  const credits = bases.map(
    ({ name, revision }) => `${shown(isAbsolute(name) ? basename(name) : name)} (${revision.slice(0, 12)})`,
  );
  const { words, heads } = TASKS[findings.task];
  const isTagger = heads.includes('spans');
  const python = `From Python, with \`pip install onnxruntime tokenizers\`:

\`\`\`
python predict.py "a text"
\`\`\`

It needs only the ONNX files, \`tenfold.json\` and \`tokenizer.json\`. ${isTagger ? 'It takes words separated by spaces.' : 'Its `predict` function can be imported.'}
`;
  return `# ${words.model}

This is \`${model.name}\`, ${MODELS[model.name].summary}. Tenfold ${version} trained it in run ${run}, on ${counted(rows, 'row')}, with the augmenter \`${augmenter}\`: ${augmenterFor(augmenter, findings.task).summary}${added ? ` (${counted(added, 'row')} added by machine)` : ''}.
${credits.length > 0 ? `\nIt contains ${credits.join(' and ')}, whose licence applies to it too.\n` : ''}
## Scores

${scores(findings).join(' ')}

## Use

\`\`\`
tenfold predict THIS_FOLDER "a text"
\`\`\`

\`\`\`ts
import { loadModel } from 'tenfold';

const model = await loadModel('THIS_FOLDER');
console.log(await model.predict(['a text']));
\`\`\`

${portable ? python : 'This kind of model has no ONNX file.\n'}
## Limits

It has seen few rows, so check it on text like that which it will meet. ${calibration ? '' : 'Its probabilities are not calibrated. '}It ${calibration?.target ? 'withholds the answers that it is unsure of' : 'gives its likeliest answer for every text'}, unless you set a threshold.${membersOf(model).some(({ name }) => MODELS[name].plain) ? ' Its weights name the words of the training rows, so share it only where you would share those.' : ''}

## ${isTagger ? 'Types' : 'Labels'}

${labels.map((label) => `- ${shown(label)}`).join('\n')}
`;
}
