import { Tokenizer } from '@huggingface/tokenizers';
import { jsonOf } from './base.mjs';

/** The text with names in the place of the symbols that the tokenizer does not know. */
function spellSymbols(text, names, { symbol, variant }) {
  const spelt = text.replace(symbol, (found) => {
    const name = names[found.replace(variant, '')] ?? names[[...found][0]];
    return name ? ` ${name} ` : found;
  });
  return spelt === text ? text : spelt.replace(/ +/g, ' ').replace(/ $/, '');
}

/** A function from a text to its ids, with no marks. A text that spells [SEP] stays text. */
export async function tokenizerOf(definition, { symbols }, model) {
  const names = symbols ? jsonOf(await model.checked(symbols)) : {};
  const ordinary = definition.added_tokens.filter(({ special }) => !special);
  const tokenizer = new Tokenizer({ ...definition, added_tokens: ordinary }, {});
  return (text) => tokenizer.encode(spellSymbols(text, names, model.patterns), { add_special_tokens: false }).ids;
}

/** A function from a word to its first ids. The space tells RoBERTa's tokenizer that a word starts. */
export function wordPieces(encode, { mostPieces, marks }) {
  return (word) => {
    const pieces = encode(` ${word}`).slice(0, mostPieces);
    return pieces.length > 0 ? pieces : marks.slice(1);
  };
}
