// Texts with suggested labels, for another tool. They are listed beside the file as Tenfold's, so that no run takes
// them for the user's own.
import { InputError } from '../base/errors.js';
import { place } from '../base/messages.js';
import type { Output } from '../formats/codecs/format.js';
import { newJsonArray } from '../formats/codecs/json-writer.js';
import type { OutputRules } from '../formats/output/file.js';
import { Admission, writeRows } from '../formats/output/write-rows.js';
import { Source } from '../formats/source.js';
import type { Offer } from './active-learner.js';
import { contentOf, type formatToWrite } from './new-file.js';

const ORIGIN = 'suggested';

/** For the formats that have a place of their own for what nobody has confirmed. */
const AS_SUGGESTIONS: Record<string, ((output: Output) => Output) | undefined> = {
  // Imported annotations would be exported again as finished work.
  'label-studio'(output) {
    const tasks = JSON.parse(new TextDecoder().decode(output as Uint8Array)) as { annotations: unknown }[];
    return newJsonArray(
      tasks.map((task) => JSON.stringify({ ...task, annotations: [], predictions: task.annotations })),
    );
  },
};

/** Returns the offers that the format could hold. */
export async function writeSuggestions(
  offers: readonly Offer[],
  path: string,
  { name, create }: Awaited<ReturnType<typeof formatToWrite>>,
  rules: OutputRules,
): Promise<{ written: Offer[]; notes: string[] }> {
  const contents = offers.map((offer) => contentOf({ ...offer, ...offer.guess }));
  const writer = create(contents);
  const admission = new Admission(writer, new Source(path));
  const admitted = contents.map((content) => admission.admit(content));
  const rows = admitted.filter((row) => row !== undefined);
  if (rows.length === 0)
    throw new InputError([`${place(path)}: no text can be written.`, ...admission.notes()].join(' '));
  const output = await writer.write(rows);
  const listed = rows.map(({ text }) => ({ text, origin: ORIGIN }));
  await writeRows(path, AS_SUGGESTIONS[name]?.(output) ?? output, listed, rules);
  return { written: offers.filter((_, i) => admitted[i]), notes: admission.notes() };
}
