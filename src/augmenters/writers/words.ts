/** A run of characters between spaces, cut into its marks and its core: `(hello),` has the core `hello`. */
export interface Word {
  gap: string;
  opening: string;
  core: string;
  closing: string;
}

const WORD = /(\s*)(?=\S)([\p{Ps}\p{Pi}"¿¡]{0,4})(\S*?)([\p{Pe}\p{Pf}".,;:!?]{0,4})(?=\s|$)/gu;

export function splitWords(text: string): Word[] {
  return Array.from(text.trim().matchAll(WORD), ([, gap, opening, core, closing]) => ({ gap, opening, core, closing }));
}

/** Whatever was not edited keeps its bytes. */
export function joinWords(words: readonly Word[]): string {
  return words
    .map(({ gap, opening, core, closing }, i) => (i === 0 ? '' : gap || ' ') + opening + core + closing)
    .join('');
}

export const isPlainWord = ({ core }: Word) => /^\p{L}+$/u.test(core);
