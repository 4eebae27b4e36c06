import type { ReadOptions } from './dataset.js';
import { assertCount } from './limits.js';
import { errorAt } from './problems.js';
import { readTexts } from './texts.js';

/** All the texts of a file that goes with a training file. Its format is its own, and it has that file's encoding. */
export async function readTextList(path: string, { encoding, textColumn }: ReadOptions = {}): Promise<string[]> {
  const texts: string[] = [];
  for await (const batch of readTexts(path, { encoding, textColumn })) {
    for (const { text } of batch) if (text.trim()) texts.push(text.trim());
    assertCount(path, texts.length, 'rows');
  }
  if (texts.length === 0) throw errorAt(path, undefined, 'the file holds no text');
  return texts;
}
