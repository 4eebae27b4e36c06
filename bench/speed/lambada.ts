import { writeFileSync } from 'node:fs';
import { labelNames } from '../../src/augmenters/label-names/names.js';
import { OVERSAMPLING } from '../../src/augmenters/lambada/counts.js';
import { promptsFor } from '../../src/augmenters/writers/prompts.js';
import { labelsIn, type Labelled } from '../../src/data/example.js';
import { DEFAULT_GENERATOR } from '../../src/base/pretrained.js';
import { Folder } from '../../test/support/cli.js';
import { pretrained } from '../../test/support/models.js';
import { inScratch, runPeer, timed, type Line } from './timing.js';

const EPOCHS = 4;
const WANTED = 10;

/** The whole command in an empty folder, and then the whole script. */
export async function lambadaSpeed(rows: Labelled[], python: string): Promise<Line[]> {
  const model = await pretrained(DEFAULT_GENERATOR, 'generator');
  const [seconds, { written }] = await inScratch((scratch) => {
    const folder = new Folder(scratch);
    writeFileSync(folder.at('rows.json'), JSON.stringify(rows.map(({ text, label }) => ({ text, label }))));
    const flags = `--augmenter lambada-paper --per-class ${WANTED} --generator-epochs ${EPOCHS}`.split(' ');
    return timed(() => folder.json<{ written: number }>('augment', 'rows.json', ...flags));
  });
  const labels = labelsIn(rows);
  const prompts = [...promptsFor(labels, labelNames(labels))];
  const job = { model, rows, prompts, epochs: EPOCHS, candidates: OVERSAMPLING.paper * WANTED };
  const [peer, { note }] = await timed(() => Promise.resolve(runPeer<{ note: string }>(python, 'lambada', job)));
  return [{ job: 'lambada-paper', seconds, peer, note: `${written} rows; the peer: ${note}` }];
}
