// Small data sets, as files. The tiny checkpoints know their words, and the recorded results were made from them.

const table = (classes: Record<string, string[]>) =>
  [
    'text,label',
    ...Object.entries(classes).flatMap(([label, texts]) => texts.map((text) => `${text},${label}`)),
    '',
  ].join('\n');

/** CoNLL, from sentences in which `city:Bonn` is a mention, and `_` joins the words of one. */
export function conll(...sentences: string[]): string {
  const linesOf = (part: string) => {
    if (!part.includes(':')) return `${part}\tO\n`;
    const [type, name] = part.split(':');
    return name.split('_').map((word, i) => `${word}\t${i === 0 ? 'B' : 'I'}-${type}\n`);
  };
  return sentences.map((sentence) => sentence.split(' ').flatMap(linesOf).join('')).join('\n');
}

export const DATA = {
  'train.csv': table({
    track_parcel: ['where is my parcel', 'has my parcel shipped', 'track my order', 'my order is late'],
    refund: ['I want my money back', 'please refund me', 'can I get a refund', 'give me my money'],
    log_in: ['I forgot my password', 'I cannot log in', 'reset my password', 'my account is locked'],
  }),
  'dev.csv': table({
    track_parcel: ['track my parcel'],
    refund: ['money back please'],
    log_in: ['I forgot my account'],
  }),
  'test.csv': table({
    track_parcel: ['where is my order', 'has my order shipped'],
    refund: ['I want a refund', 'refund my money'],
    log_in: ['my password is locked', 'reset my account'],
  }),
  'train.conll': conll(
    'we fly to city:Bonn on day:Monday',
    'take the train to city:New_York',
    'they drive to city:Oslo on day:Friday',
    'the bus leaves city:Rome on day:Sunday',
    'we meet on day:Tuesday in city:Bern',
    'the train is late',
  ),
  'dev.conll': conll('they fly to city:Rome on day:Friday', 'we meet in city:Oslo'),
  'test.conll': conll('we drive to city:Bern on day:Sunday', 'take the bus to city:Bonn', 'they meet in city:New_York'),
  'texts.txt': 'is my parcel late\ngive me a refund\nI cannot reset my password\nthey take the bus to Oslo\n',
};

/** The files of each task, from here and from task-data.ts. */
export const FILES = {
  classification: { train: 'train.csv', dev: 'dev.csv', test: 'test.csv' },
  'multi-label': { train: 'train.sets.jsonl', dev: 'dev.sets.jsonl', test: 'test.sets.jsonl' },
  joint: { train: 'train.joint.jsonl', dev: 'dev.joint.jsonl', test: 'test.joint.jsonl' },
  ner: { train: 'train.conll', dev: 'dev.conll', test: 'test.conll' },
} satisfies Record<import('../../src/data/tasks/task.js').TaskName, Record<string, string>>;

/** The command that trains one tagger on those files. */
export const TAGGER_RUN = 'run train.conll --dev dev.conll --test test.conll --model bert-crf --augmenter none'.split(
  ' ',
);
