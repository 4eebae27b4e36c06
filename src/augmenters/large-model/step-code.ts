import { groupBy } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import type { BlobId } from '../../base/hash.js';
import type { Endpoint } from '../../base/pretrained.js';
import type { StepContext } from '../../base/step.js';
import { labelsIn, type Example } from '../../data/example.js';
import { TASKS } from '../../data/tasks/index.js';
import type { TaskName } from '../../data/tasks/task.js';
import { blendOutputs, type Outputs } from '../../inference/outputs.js';
import { askEach } from '../../llm/ask.js';
import { joinedVectors } from '../../nn/values.js';
import { Ledger } from '../account.js';
import type { Logits } from '../entry.js';
import type { PerClass } from '../lambada/counts.js';
import { screen } from '../lambada/screen.js';
import {
  loadList,
  loadMemberOutputs,
  loadNamed,
  loadPerClass,
  loadShards,
  loadSources,
  saveAdded,
  type Blobs,
  type NamedRows,
} from '../stored-rows.js';
import type { Candidate, Order } from '../writers/generate.js';
import { ordersFor, wantsNearMisses } from './counts.js';
import { trustInLabels, trustInMentions } from './label-noise.js';
import type { Subject } from './markup.js';
import { promptsFor } from './prompts.js';
import { candidatesIn, candidatesOf, type FileRow } from './replies.js';

type Asking = NamedRows & { task: TaskName };
type Counts = { perClass?: number | BlobId; share?: number };

/** A label that is less likely than this to be right is dropped. */
const LEAST_TRUST = 0.5;
/** A lower rate of wrong labels cannot be told from rows that are merely hard. */
const NOTABLE_RATE = 0.1;

async function loadSubject(blobs: Blobs, { task, train, names }: Asking): Promise<Subject> {
  const rows = await loadSources<Example>(blobs, train);
  const named = await loadNamed(blobs, { train, names });
  const classes = labelsIn(rows).map(
    (label) => [label, { name: named.names.get(label), ...named.given.get(label) }] as const,
  );
  return { task, rows, classes: new Map(classes) };
}

/** `orders` are those of a recipe that fixes its own number of candidates. */
export async function loadPrompts(blobs: Blobs, inputs: Asking & Counts & { seed: number; orders?: BlobId }) {
  const { perClass, share, seed } = inputs;
  const subject = await loadSubject(blobs, inputs);
  const fixed = inputs.orders && (await blobs.getJson<Order[][]>(inputs.orders)).flat();
  const counts = await loadPerClass(blobs, perClass);
  const orders = fixed || ordersFor(subject.rows, counts, share);
  return { subject, prompts: promptsFor(subject, orders, seed, !fixed && wantsNearMisses(subject.rows)) };
}

export async function ask(inputs: Parameters<typeof loadPrompts>[1] & { endpoint: Endpoint }, context: StepContext) {
  const { subject, prompts } = await loadPrompts(context.blobs, inputs);
  const { replies, requests, tokens } = await askEach(
    inputs.endpoint,
    prompts.map(({ text }) => text),
    context,
  );
  const candidates = replies.flatMap((reply, i) => (reply ? candidatesIn(reply, subject, prompts[i].label) : []));
  return { candidates: await context.blobs.putJson(candidates), requests, tokens };
}

/** `file` holds the text of pasted replies, or a list of rows. */
export async function readWritten(inputs: Asking & { file: BlobId }, { blobs }: StepContext) {
  const subject = await loadSubject(blobs, inputs);
  const content = await blobs.getJson<string | FileRow[]>(inputs.file);
  const candidates =
    typeof content === 'string'
      ? candidatesIn({ text: content, finished: true }, subject)
      : candidatesOf(content, subject);
  if (candidates.every(({ fault, nearMiss }) => fault ?? nearMiss))
    throw new InputError(
      `The file of --generator has no row with the ${TASKS[inputs.task].words.name[1]} of your data. Paste the replies to "tenfold prompts" into it whole, with their headings.`,
    );
  return { candidates: await blobs.putJson(candidates) };
}

/** Sets apart the candidates that are faulty, and the near misses. */
export async function screenWritten(
  inputs: { train: BlobId; names?: BlobId; shards: BlobId[] },
  { blobs }: StepContext,
) {
  const own = [...(await loadSources(blobs, inputs.train)), ...(await loadList<Example>(blobs, inputs.names))];
  const candidates = await loadShards<Candidate>(blobs, inputs.shards);
  const reasons = screen(candidates, own);
  const checked = candidates.map((each, i) => ({ ...each, reason: (each.finished && each.fault) || reasons[i] }));
  const valid = checked.filter(({ reason }) => !reason);
  const nearMisses = valid
    .filter(({ nearMiss }) => nearMiss)
    .map(({ text }, i) => ({ id: `near-miss-${i + 1}`, text, origin: 'lambada' }));
  return {
    valid: await blobs.putJson(valid.filter(({ nearMiss }) => !nearMiss)),
    rejected: await blobs.putJson(checked.filter(({ reason, nearMiss }) => reason && !nearMiss)),
    nearMisses: nearMisses.length > 0 ? await blobs.putJson(nearMisses) : undefined,
  };
}

type Judged = Candidate & { score?: number; reason?: string };

/** Each candidate with the chance that its labels are right, and the share of wrong ones that the writer seems to have. */
function judge(task: TaskName, valid: Candidate[], model: Logits['model'], members: Outputs[]) {
  const outputs = blendOutputs(model, members);
  const encoded = members.flatMap(({ vectors }) => vectors ?? []);
  const vectors = encoded.length > 0 && valid.length > 1 ? joinedVectors(encoded) : undefined;
  const trusts = TASKS[task].annotations.map((kind) =>
    kind === 'spans' ? trustInMentions(valid, outputs) : trustInLabels(valid, outputs, vectors),
  );
  const judged = valid.map((each, i): Judged => {
    const score = Number(Math.min(...trusts.map(({ right }) => right[i])).toFixed(4));
    return { ...each, score, reason: score < LEAST_TRUST ? 'label doubted' : undefined };
  });
  return { judged, rate: Math.max(...trusts.map(({ rate }) => rate)) };
}

/** The candidates that no reason rules out, up to the count that was asked for in each class. */
function select(task: TaskName, all: Judged[], perClass?: PerClass) {
  const counts = new Map(Array.isArray(perClass) ? perClass : []);
  const groups = [...groupBy(all, ({ label }) => label)].sort(([a], [b]) => (a < b ? -1 : 1));
  const wanted = new Map(
    groups.map(([label, { length }]) => [
      label,
      counts.get(label) ?? (typeof perClass === 'number' ? perClass : length),
    ]),
  );
  const ledger = new Ledger(
    wanted,
    all.map(({ label }) => label),
  );
  const room = new Map(wanted);
  const kept: Example[] = [];
  for (const candidate of all) {
    const { text, label, labels, spans, tokens, score, reason } = candidate;
    if (!ledger.stays(candidate, reason ?? (room.get(label) ? undefined : 'not needed'))) continue;
    room.set(label, room.get(label)! - 1);
    ledger.keep(label, label);
    const own = TASKS[task].heads.includes('label') ? { label } : { labels };
    kept.push({
      id: `lambada-${kept.length + 1}`,
      text,
      origin: 'lambada',
      ...own,
      spans,
      tokens,
      score,
      trusted: true,
    });
  }

  return { kept, ledger };
}

export async function filterWritten(
  inputs: {
    task: TaskName;
    valid: BlobId;
    rejected: BlobId;
    unanswered?: BlobId;
    logits: Logits;
    names?: BlobId;
    perClass?: number | BlobId;
  },
  { blobs }: StepContext,
) {
  const { task, logits } = inputs;
  const valid = await blobs.getJson<Candidate[]>(inputs.valid);
  const { judged, rate } = judge(task, valid, logits.model, await loadMemberOutputs(blobs, logits));
  const unanswered = await loadList<Candidate>(blobs, inputs.unanswered);
  const all = [
    ...(await blobs.getJson<Judged[]>(inputs.rejected)),
    ...unanswered.map((each) => ({ ...each, reason: 'judge gave no label' })),
    ...judged,
  ];
  const { kept, ledger } = select(task, all, await loadPerClass(blobs, inputs.perClass));
  const notes =
    rate < NOTABLE_RATE
      ? []
      : [`About ${Math.round(100 * rate)}% of the writer's labels look wrong, so the filter was strict.`];
  const names = await loadList<Example>(blobs, inputs.names);
  return saveAdded(blobs, names.concat(kept), { classes: ledger.classes, notes }, ledger.dropped);
}
