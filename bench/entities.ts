// What `tenfold train` makes of entities:
//   npx tsx bench/entities.ts shapes
//   npx tsx bench/entities.ts invented NLU_FILE TEXTS
//   npx tsx bench/entities.ts f1 TRAIN TEST [--shots N] [--seeds N] [--task ner]
// It trains only the final model. Steps are kept in TENFOLD_HOME, so a repeat costs nothing.
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { range } from '../src/base/collections.js';
import { Random } from '../src/base/random.js';
import { TASKS } from '../src/data/tasks/index.js';
import { score } from '../src/evaluation/scores.js';
import { readDataset } from '../src/formats/dataset.js';
import type { Options } from '../src/runs/options/index.js';
import { answers, writeRows } from './few-shot.js';

const value = { type: 'string' } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { shots: value, seeds: value, task: value },
});

async function f1(train: string, test: string) {
  for (const seed of range(Number(values.seeds ?? 3))) {
    const options = { test, seed: seed + 1, task: values.task, shots: values.shots && [Number(values.shots)] };
    const { task, rows, predicted } = await answers(train, options as Options);
    console.log(`${train}, seed ${seed + 1}: ${TASKS[task].describe(score(task, rows, predicted))}`);
  }
}

/** Prints the mentions in texts on other subjects, for someone to judge. */
async function invented(nlu: string, texts: string) {
  const [{ label }] = (await readDataset(nlu)).examples;
  const lines = readFileSync(texts, 'utf8').trim().split('\n');
  const test = writeRows(
    'other.jsonl',
    lines.map((text) => ({ text, label, spans: [] })),
  );
  const { rows, predicted } = await answers(nlu, { test });
  rows.forEach(({ text }, i) => predicted[i].spans!.length > 0 && console.log(TASKS.ner.show(text, predicted[i])[0]));
  console.log(`${predicted.flatMap(({ spans }) => spans!).length} mentions in ${rows.length} texts`);
}

const random = new Random('shapes');
const filled = (forms: string[]) =>
  random.pick(forms).replace(/[9Aw]/g, (mark) => {
    if (mark === 'w') return random.pick(['ann', 'lee', 'shop', 'kofi', 'mira', 'post', 'blue', 'tanaka', 'zed']);
    return random.pick([...(mark === '9' ? '123456789' : 'BCDFGHKLMNPQRSTVXZ')]);
  });

/** For each type, the forms of its values, and six sentences to train on. In a form, 9 is a digit, A a capital and w a word. */
const SHAPED: Record<string, [forms: string[], sentences: string]> = {
  email: [
    ['w@w.com', 'w.w@w.org', 'w_w99@mail.w.net', 'w+w@w-w.co.uk'],
    'sign up _|my address is _|add _ to the list|send the news to _|use _ please|_ is my email',
  ],
  url: [
    ['https://w.com', 'http://w.org/w?id=99', 'w.com/w', 'https://w.w.io/w/w-9.html'],
    'the page _ is down|look at _|_ does not load|my site is _|open _ for me|the link _ is broken',
  ],
  phone: [
    ['+44 99 9999 9999', '(999) 999-9999', '999-999-9999', '09999 999999'],
    'call me on _|my number is _|ring _ after lunch|_ is my mobile|text _ please|you can reach me at _',
  ],
  amount: [
    ['$99', '€9.99', '999 dollars', '£9,999', '99 euros'],
    'pay _ now|I was charged _|send _ to my brother|_ is too much|refund the _ please|it costs _',
  ],
  quantity: [
    ['9', '99', '999'],
    'I want _ of them|order _ boxes|make it _|_ pieces please|we need _ more|add _ to my basket',
  ],
  order: [['AA-99999'], 'where is _|track _ please|any news on order _|_ has not come|status of _|my order _ is late'],
};
const NEW_SENTENCES = [
  "it's _",
  'sorry, I meant _.',
  '_',
  'could you change that to _ instead?',
  'ok so _, thanks',
  'I think it was _ last time',
  'put down _ for now',
  'how about _?',
  'here you go: _',
  'yes _ is right',
];

async function shapes() {
  const rowOf = (type: string, sentence: string) => {
    const mention = filled(SHAPED[type][0]);
    const start = sentence.indexOf('_');
    const text = sentence.slice(0, start) + mention + sentence.slice(start + 1);
    return { text, label: type, spans: [{ start, end: start + mention.length, type }] };
  };
  const types = Object.keys(SHAPED);
  const train = types.flatMap((type) => SHAPED[type][1].split('|').map((sentence) => rowOf(type, sentence)));
  const test = types.flatMap((type) => range(100).map((i) => rowOf(type, NEW_SENTENCES[i % NEW_SENTENCES.length])));
  const options = { test: writeRows('shapes-test.jsonl', test), task: values.task };
  const { rows, predicted } = await answers(writeRows('shapes.jsonl', train), options as Options);
  const isWrong = (i: number) => TASKS.ner.confusionsIn(rows[i], predicted[i]).length > 0;
  for (const i of range(rows.length).filter(isWrong)) console.log(TASKS.ner.show(rows[i].text, predicted[i])[0]);
  console.table(score('ner', rows, predicted).byLabel);
}

const [command, first, second] = positionals;
const commands: Record<string, typeof f1> = { f1, invented, shapes };
await commands[command](first, second);
