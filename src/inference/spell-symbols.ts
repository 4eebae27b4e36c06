// Most tokenizers have one token for all that they do not know, so 👍 and 👎 would be the same word.

/** A flag, a keycap, or a symbol with its modifiers and the symbols that are joined to it. */
export const SYMBOL =
  /\p{RI}{2}|[#*0-9]\uFE0F?\u20E3|[\p{S}\p{Extended_Pictographic}](?:\u200D\p{S}|\uFE0F|[\p{Emoji_Modifier}\p{Cf}])*/gu;

/** These change how a symbol looks, not what it means. */
export const VARIANT = /\uFE0F|\p{Emoji_Modifier}/gu;

/** The name of a symbol that has no variant marks, or undefined if it is to stay as it is. */
export type SymbolNamer = (symbol: string) => string | undefined;

/** The text with names in the place of symbols. A sequence that has no name goes by its first symbol. */
export function spellSymbols(text: string, nameOf: SymbolNamer): string {
  const spelt = text.replace(SYMBOL, (symbol) => {
    const [first] = symbol;
    const name = nameOf(symbol.replace(VARIANT, '')) ?? nameOf(first);
    return name ? ` ${name} ` : symbol;
  });
  return spelt === text ? text : spelt.replace(/ +/g, ' ').replace(/ $/, '');
}
