import { Tokenizer } from '@huggingface/tokenizers';

/** A function from a text to its ids, with no marks. A text that spells [SEP] stays text. */
export function tokenizerOf(definition) {
  const ordinary = definition.added_tokens.filter(({ special }) => !special);
  const tokenizer = new Tokenizer({ ...definition, added_tokens: ordinary }, {});
  return (text) => tokenizer.encode(text, { add_special_tokens: false }).ids;
}

/** A function from a word to its first ids. The space tells RoBERTa's tokenizer that a word starts. */
export function wordPieces(encode, { mostPieces, marks }) {
  return (word) => {
    const pieces = encode(` ${word}`).slice(0, mostPieces);
    return pieces.length > 0 ? pieces : marks.slice(1);
  };
}
