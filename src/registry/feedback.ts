// The labels that a served model's texts got from people and from its fallback. They are users' texts, so each is one
// record that can be deleted, with stand-ins for its personal values.
import pMap from 'p-map';
import { claim } from '../base/collections.js';
import { counted, formatCount, listed } from '../base/messages.js';
import { labelsIn, USER, type Example } from '../data/example.js';
import { LIMITS } from '../data/limits.js';
import { TASKS } from '../data/tasks/index.js';
import { textHash } from '../data/text-hash.js';
import { PersonalValues } from '../privacy/personal-values.js';
import { withStandIns } from '../privacy/stand-ins.js';
import type { Planner } from '../runs/planning/plan-data.js';
import { READS, type Store } from '../store/store.js';

/** The first outranks the second. */
const SOURCES = ['person', 'fallback'] as const;

/** In texts, as in the rule of three. */
const MARGIN = 3;

export interface Feedback {
  text: string;
  /** Null if the text fits no class. */
  label: string | null;
  source: (typeof SOURCES)[number];
  /** Of a fallback: a hash of the model that answered and of the labels that it chose from. */
  question?: string;
}

const BY_PATTERN = new PersonalValues([]);

/** Personal values are left out, so a text has the same hash with stand-ins for them. */
export const blankedHash = (text: string) => textHash(BY_PATTERN.blanked(text));

export const anonymous = (text: string) => withStandIns([{ text: text.trim() }])[0].text;

const keyOf = (name: string, text: string, source: Feedback['source']) =>
  `feedback/${name}/${source}/${blankedHash(text)}`;

/** It takes the place of that source's earlier label for the text. */
export const saveFeedback = (store: Store, name: string, feedback: Feedback) =>
  store.setRef(keyOf(name, feedback.text, feedback.source), { ...feedback, text: anonymous(feedback.text) });

export const findFeedback = (store: Store, name: string, text: string, source: Feedback['source']) =>
  store.getRef<Feedback>(keyOf(name, text, source));

export async function deleteFeedback(store: Store, name: string, text: string): Promise<void> {
  for (const source of SOURCES) await store.delete(keyOf(name, text, source));
}

/** Each text once, with the label that counts. Those of people come first, and within a source the latest. */
export async function readFeedback(store: Store, name: string): Promise<Feedback[]> {
  const taken = new Set<string>();
  const entries = [];
  for (const source of SOURCES) {
    const all = await store.list(`feedback/${name}/${source}`);
    entries.push(all.filter(({ key }) => claim(taken, key.split('/').at(-1)!)).sort((a, b) => b.modified - a.modified));
  }
  const records = await pMap(entries.flat(), ({ key }) => store.getRef<Feedback>(key), READS);
  return records.filter((record) => record !== undefined);
}

/**
 * Texts that fit no class are the likeliest to be passed on, so they are no commoner in the traffic than among those. The
 * margin keeps a few answers from counting for much.
 */
function mostOutOfScope(all: Feedback[]): number {
  const passedOn = all.filter(({ source }) => source === 'fallback');
  const unfit = passedOn.filter(({ label }) => label === null);
  return (unfit.length + MARGIN) / (passedOn.length + MARGIN);
}

/** A text that is in one of the files keeps the label that it has there, and so does not train if it is held out. */
export function feedbackAdder(store: Store, note: Planner['note']): Planner['addFeedback'] {
  return async (name, task, files, classRows) => {
    const all = await readFeedback(store, name);
    if (all.length === 0) return {};
    const { train, dev, test, outOfScope } = files;
    const filed = [train, dev, test, outOfScope?.train, outOfScope?.dev, outOfScope?.test].flatMap(
      (rows) => rows ?? [],
    );
    const inFiles = new Set(filed.map(({ text }) => blankedHash(text)));
    // Only a person's word that a text fits no class teaches silence.
    const fresh = all.filter(
      ({ text, label, source }) => (label !== null || source === 'person') && !inFiles.has(blankedHash(text)),
    );
    const classes = new Set([...labelsIn([...train, ...classRows]), null]);
    const unknown = [...new Set(fresh.flatMap(({ label }) => (classes.has(label) ? [] : label!)))];
    if (unknown.length > 0) note(`Left out the feedback for labels that the file lacks: ${listed(unknown, 5)}.`);

    const room = Math.max(0, LIMITS.trainingRows - train.length - classRows.length);
    const usable = fresh.filter(({ label }) => classes.has(label)).slice(0, room);
    const byPeople = usable.filter(({ source }) => source === 'person').length;
    if (usable.length > 0)
      note(
        `${name} adds ${counted(byPeople, 'text')} that people labelled, and ${formatCount(usable.length - byPeople)} that its fallback did.`,
      );
    // Feedback marks no entities, so it cannot test a model that finds them.
    const ofPerson = TASKS[task].annotations.includes('spans') ? 'feedback' : USER;
    const rows = usable
      .map(({ text, label, source }): Example => {
        const id = `feedback-${blankedHash(text).slice(0, 12)}`;
        return { id, text, label: label ?? undefined, origin: source === 'person' ? ofPerson : source };
      })
      .sort((a, b) => (a.id < b.id ? -1 : 1));
    const labelled = rows.filter(({ label }) => label !== undefined);
    const silent = rows.filter(({ label }) => label === undefined);
    files.train = train.concat(labelled.filter(({ origin }) => origin === USER));
    files.outOfScope = { ...outOfScope!, train: silent.concat(outOfScope?.train ?? []) };
    return { unscored: labelled.filter(({ origin }) => origin !== USER), mostOutOfScope: mostOutOfScope(all) };
  };
}
