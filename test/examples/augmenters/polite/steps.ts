import type { Example } from '../../data/example.js';
import type { BlobId } from '../../base/hash.js';
import type { StepContext } from '../../base/step.js';
import { loadSources, saveAdded } from '../stored-rows.js';

export async function pickShort({ train }: { train: BlobId }, { blobs }: StepContext) {
  const rows = await loadSources(blobs, train);
  return { short: await blobs.putJson(rows.filter(({ text }) => text.length < 18)) };
}

export async function addCourtesy({ short, courtesy }: { short: BlobId; courtesy: string }, { blobs }: StepContext) {
  const rows = await blobs.getJson<Example[]>(short);
  const added = rows.map(({ id, text, label }) => ({
    id: `polite-${id}`,
    text: `${text} ${courtesy}`,
    label,
    origin: 'polite',
  }));
  return saveAdded(blobs, added, { notes: [] });
}
