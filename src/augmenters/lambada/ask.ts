// Steps 2 and 3 of LAMBADA with a model that is not fine-tuned, but shown some of a class's rows and asked for more.
import pMap from 'p-map';
import { groupBy, range } from '../../base/collections.js';
import type { Job } from '../../base/job.js';
import { Random } from '../../base/random.js';
import type { Labelled } from '../../data/example.js';
import type { LabelNames } from '../label-names/names.js';
import type { Chat, Reply } from './chat.js';
import type { Candidate, Order } from './generate.js';

const ROWS_A_REQUEST = 20;
const EXAMPLES = { most: 8, characters: 500 };
const REQUESTS_AT_ONCE = 4;

const LIST_MARK = /^(?:[-*•]|\d+[.)])\s+/;

function promptOf(name: string | undefined, examples: string[], count: number): string {
  return [
    `These texts all belong to one class${name ? `, "${name}"` : ''}:`,
    examples.map((text) => `- ${text.replace(/\s+/g, ' ').slice(0, EXAMPLES.characters)}`).join('\n'),
    `Write ${count} more texts of this class, in the same language and style. Vary the wording and the details. ` +
      'Put each on a line of its own that starts with "- ", and write nothing else.',
  ].join('\n\n');
}

/** Where the reply has a list, the remarks around it are left out. */
export function candidatesIn({ text, finished }: Reply, label: string): Candidate[] {
  const lines = text
    .replace(/^\s*<think>.*?(<\/think>|$)/s, '')
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter(Boolean);
  const isList = lines.some((line) => LIST_MARK.test(line));
  return lines.flatMap((line, i) => {
    if (isList ? !LIST_MARK.test(line) : /:$|^```/.test(line)) return [];
    const bare = line.replace(LIST_MARK, '').replace(/^["“]([^"“”]*)["”]$/, '$1');
    return [{ label, text: bare, finished: finished || i < lines.length - 1 }];
  });
}

export interface Asking {
  rows: readonly Labelled[];
  names: LabelNames;
  orders: readonly Order[];
  seed: number;
}

/** Replies are checkpointed, since each may cost money. */
export async function askForRows(chat: Chat, { rows, names, orders, seed }: Asking, job: Job): Promise<Candidate[]> {
  const classes = groupBy(rows, ({ label }) => label);
  const requests = orders.flatMap(({ label, first, count }) =>
    range(Math.ceil(count / ROWS_A_REQUEST)).map((i) => ({
      label,
      count: Math.min(ROWS_A_REQUEST, count - i * ROWS_A_REQUEST),
      random: new Random(seed, 'ask', label, first + i * ROWS_A_REQUEST),
    })),
  );
  const saved = await job.restore();
  const answers = new Map(saved ? (JSON.parse(new TextDecoder().decode(saved)) as [number, Candidate[]][]) : []);
  let saving = Promise.resolve();
  const request = async ({ label, count, random }: (typeof requests)[number], i: number) => {
    if (answers.has(i)) return;
    const examples = random
      .shuffled(classes.get(label)!)
      .slice(0, EXAMPLES.most)
      .map(({ text }) => text);
    const reply = await chat(promptOf(names.get(label), examples, count), random.int(2 ** 31));
    answers.set(i, candidatesIn(reply, label).slice(0, count));
    job.progress(answers.size, requests.length);
    await (saving = saving.then(() => job.checkpoint(() => Buffer.from(JSON.stringify([...answers])))));
  };
  // After a failure no request starts, and those under way end before the step does.
  let failure: Error | undefined;
  await pMap(requests, (each, i) => failure ?? request(each, i).catch((error: Error) => (failure ??= error)), {
    concurrency: REQUESTS_AT_ONCE,
  });
  if (failure) throw failure;
  return requests.flatMap((_, i) => answers.get(i)!);
}
