// The names of the emoji and symbols that a tokenizer does not know. Trained models depend on them: other names, as
// from a later version of either package, need another mark in `Edition`.
import { createRequire } from 'node:module';
import { unicodeName } from 'unicode-name';
import { range, remembering } from '../../base/collections.js';
import type { Tokenizer } from '../../nn/pretrained/tokenizer.js';
import type { Edition } from '../../base/pretrained.js';
import { spellSymbols, VARIANT, type SymbolNamer } from '../../inference/spell-symbols.js';

const require = createRequire(import.meta.url);

/** From the currency signs to the last arrows, without the blocks that draw boxes and Braille. */
const SYMBOL_BLOCKS = [
  [0x20a0, 0x2500],
  [0x25a0, 0x2800],
  [0x2900, 0x2c00],
];

/** An emoji has its name in the CLDR, which says more than Unicode's: "red heart" against "heavy black heart". */
function allNames(): Map<string, string> {
  const emoji = require('unicode-emoji-json') as Record<string, { name: string }>;
  const characters = SYMBOL_BLOCKS.flatMap(([start, end]) =>
    range(end - start).map((i) => String.fromCodePoint(start + i)),
  );
  const found = new Map<string, string>();
  for (const character of characters) {
    const name = unicodeName(character);
    if (name) found.set(character, name.toLowerCase());
  }
  for (const [symbol, { name }] of Object.entries(emoji)) found.set(symbol.replace(VARIANT, ''), name);
  return found;
}

let loaded: Map<string, string> | undefined;
const names = () => (loaded ??= allNames());

function namerFor(tokenizer: Tokenizer): SymbolNamer {
  return remembering((symbol) => {
    const read = tokenizer.decode(tokenizer.encode(symbol));
    const isKnown = [...symbol.replaceAll('\u200D', '')].every((character) => read.includes(character));
    return isKnown ? undefined : names().get(symbol);
  });
}

/** Each symbol that the tokenizer does not know, with its name. */
export function unknownSymbols(tokenizer: Tokenizer): Record<string, string | undefined> {
  const nameOf = namerFor(tokenizer);
  return Object.fromEntries(Array.from(names().keys(), (symbol) => [symbol, nameOf(symbol)]));
}

/** The tokenizer as a model of that edition reads with it. */
export function withSymbolNames(tokenizer: Tokenizer, { symbolNames }: Edition = {}): Tokenizer {
  if (!symbolNames) return tokenizer;
  const nameOf = namerFor(tokenizer);
  return { ...tokenizer, encode: (text) => tokenizer.encode(spellSymbols(text, nameOf)) };
}
