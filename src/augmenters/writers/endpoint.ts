// Steps 2 and 3 of LAMBADA with a model that is not fine-tuned, but shown some of a class's rows and asked for more.

import { groupBy, range, sum } from '../../base/collections.js';
import type { Job } from '../../base/job.js';
import { Random } from '../../base/random.js';
import { underEachLabel, type Example } from '../../data/example.js';
import type { LabelName } from '../../formats/label-names-file.js';
import type { Chat } from '../../llm/chat.js';
import type { Reply } from '../../llm/replies.js';
import { requestEach, type Use } from '../../llm/use.js';
import type { LabelNames } from '../label-names/names.js';
import { ROWS_A_REQUEST } from '../lambada/counts.js';
import type { Candidate, Order } from './generate.js';

const EXAMPLES = { most: 8, characters: 500 };

const LIST_MARK = /^(?:[-*•]|\d+[.)])\s+/;

const TAGGED =
  'Mark every entity as the examples do, as {type: words}, with no other types than theirs. Use new names.';

function promptOf({ name, description }: LabelName, examples: string[], count: number, isTagged: boolean): string {
  const about = `${name ? `, "${name}"` : ''}${description && description !== name ? ` (${description})` : ''}`;
  return [
    isTagged ? 'These sentences have their entities marked:' : `These texts all belong to one class${about}:`,
    examples.map((text) => `- ${text.replace(/\s+/g, ' ').slice(0, EXAMPLES.characters)}`).join('\n'),
    [
      `Write ${count} more texts of this ${isTagged ? 'kind' : 'class'}, in the same language and style. Vary the wording and the details.`,
      isTagged && TAGGED,
      'Put each on a line of its own that starts with "- ", and write nothing else.',
    ]
      .filter(Boolean)
      .join(' '),
  ].join('\n\n');
}

/** Where the reply has a list, the remarks around it are left out. */
export function candidatesIn({ text, finished }: Reply, label: string): Candidate[] {
  const lines = text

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
  rows: readonly Example[];
  names: LabelNames;
  given: Map<string, LabelName>;
  orders: readonly Order[];
  seed: number;
  /** The rows are sentences with inline tags. */
  isTagged?: boolean;
}

type Answer = { candidates: Candidate[]; tokens: number };

/** Replies are checkpointed, since each may cost money. */
export async function askForRows(chat: Chat, asking: Asking, job: Job): Promise<Use & { candidates: Candidate[] }> {
  const { rows, names, given, orders, seed, isTagged = false } = asking;
  const classes = groupBy(underEachLabel(rows), ({ label }) => label);
  const requests = orders.flatMap(({ label, first, count }) =>
    range(Math.ceil(count / ROWS_A_REQUEST)).map((i) => ({
      label,
      count: Math.min(ROWS_A_REQUEST, count - i * ROWS_A_REQUEST),
      random: new Random(seed, 'ask', label, first + i * ROWS_A_REQUEST),
    })),
  );
  const saved = await job.restore();
  const answers = new Map(saved ? (JSON.parse(new TextDecoder().decode(saved)) as [number, Answer][]) : []);
  let saving = Promise.resolve();
  await requestEach(requests, async ({ label, count, random }, i) => {
    if (answers.has(i)) return;
    const examples = random
      .shuffled(classes.get(label)!)
      .slice(0, EXAMPLES.most)
      .map(({ text }) => text);
    const prompt = promptOf({ ...given.get(label), name: names.get(label) }, examples, count, isTagged);
    const reply = await chat(prompt, random.int(2 ** 31));
    answers.set(i, { candidates: candidatesIn(reply, label).slice(0, count), tokens: reply.tokens });
    job.progress(answers.size, requests.length);
    saving = saving.then(() => job.checkpoint(() => Buffer.from(JSON.stringify([...answers]))));
    await saving;
  });
  const all = requests.map((_, i) => answers.get(i)!);
  return {
    candidates: all.flatMap(({ candidates }) => candidates),
    requests: all.length,
    tokens: sum(all.map(({ tokens }) => tokens)),
  };
}
