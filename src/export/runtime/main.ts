// An export's runtime.js, which the build bundles from this file and the inference code that Tenfold itself runs.
import type { Calibrated } from '../../inference/answers.js';
import { onExcerpts } from '../../inference/excerpt.js';
import type { LoadedModel } from '../../inference/model-types.js';
import { blendOf, type Scorer, type Vocabulary } from '../../inference/outputs.js';
import { predictorOf } from '../../inference/predictor.js';
import { openFolder, type Read } from './folder.js';
import { READERS, type MemberFiles } from './members.js';

export { runAsCommand } from './command.js';

type Manifest = Calibrated & Vocabulary & { members: MemberFiles[] };

export async function openExport(urlOf: (name: string) => URL, read?: Read): Promise<LoadedModel> {
  const { manifest, folder, forget } = await openFolder<Manifest>(urlOf, read);
  const members: Scorer[] = [];
  for (const member of manifest.members)
    members.push(onExcerpts(await READERS[member.reader](member, folder), member.excerpt));
  forget();
  return predictorOf(manifest, blendOf(manifest, members));
}
