import { synonymsOf } from '../../augmenters/rules/wordnet.js';
import { range } from '../../base/collections.js';

/** Short texts are judged in passages of about this many characters, drawn from all over the file. */
const PASSAGE = 400;
const MOST_PASSAGES = 40;
/** A file is multilingual if this share of it is in other languages. */
const FOREIGN_SHARE = 0.3;
/** Letter statistics mistake jargon and lists of keywords, so a passage also passes if WordNet has this share of it. */
const KNOWN_SHARE = 0.6;

function hasEnglishWords(passage: string): boolean {
  const words = passage.match(/[\p{L}\p{M}]{4,}|(?!\p{sc=Latin})\p{L}/gu) ?? [];
  return words.filter((word) => synonymsOf(word).length > 0).length >= KNOWN_SHARE * words.length;
}

export async function isEnglish(texts: readonly string[]): Promise<boolean> {
  const { franc } = await import('franc-min');
  const step = Math.max(1, texts.length / MOST_PASSAGES);
  const passages = range(Math.min(texts.length, MOST_PASSAGES)).map((i) => {
    let passage = '';
    for (let taken = 0; passage.length < PASSAGE && taken < texts.length; taken++) {
      passage += `${texts[(Math.floor(i * step) + taken) % texts.length].slice(0, PASSAGE)} `;
    }
    return passage;
  });
  const foreign = passages.filter((passage) => franc(passage) !== 'eng' && !hasEnglishWords(passage));
  return foreign.length < FOREIGN_SHARE * passages.length;
}
