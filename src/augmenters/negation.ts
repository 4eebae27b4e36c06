// An edited row keeps the class of its source, which is right only if it denies the same things.
import type { Example } from '../data/example.js';

const WORDS = {
  english:
    "\\p{L}*n['’]t|(?:ai|ca|wo|do|does|did|is|are|was|were|has|have|had|could|should|would|must|need)nt|cannot|" +
    'no|not|non|nope|never|neither|nor|none|nobody|nothing|nowhere|without|hardly|barely|scarcely|unable',
  german: 'nein|nicht|nichts|nie|niemals|niemand|kein(?:e[mnrs]?)?|weder|ohne',
  dutch: 'nee|niet|niets|nooit|geen|zonder',
  nordic: 'nej|nei|inte|ikke|ej|ingen|inget|aldrig|aldri|utan|uden|uten|ei',
  french: "n(?=['’])|ne|ni|pas|jamais|rien|aucune?|sans",
  iberian: 'não|nao|nem|nunca|jamás|nada|nadie|ninguém|ningún|ningun[oa]|nenhuma?|tampoco|sin|sem',
  italian: 'mai|niente|nulla|nessun[oa]?|senza',
  slavic: 'не|нет|ни|ні|нельзя|никогда|ничего|без|nigdy|bez|není',
  greek: 'δεν|μην?|όχι|ποτέ|χωρίς',
  turkish: 'değil\\p{L}*|yok|hayır|asla|hiç',
  arabic: 'و?(?:لا|لم|لن|ليس|ليست)|بدون',
  hebrew: 'לא|אין|בלי',
  hindi: 'नहीं|न|मत|बिना',
  indonesian: 'tidak|bukan|jangan|belum|tanpa',
  vietnamese: 'không|chưa|đừng',
  korean: '안|못',
};
/** These stand within words, or in scripts that have no spaces. */
const PARTS = '[不没沒無无别別未非勿않없]|ない|ません|なかった|ไม่';

const LETTER = String.raw`[\p{L}\p{M}\p{N}]`;
const NEGATION = new RegExp(
  `(?:(?<!${LETTER})(?:${Object.values(WORDS).join('|')})(?!${LETTER})|${PARTS})(?=([^\\p{L}\\p{N}]*)(${LETTER}{0,30}))`,
  'giu',
);

type Row = Pick<Example, 'text' | 'spans'>;

/** Each negation with the word that follows it, or with the type of the mention that does. */
function negationsIn({ text, spans = [] }: Row): string {
  const negations = Array.from(text.matchAll(NEGATION), ({ 0: negation, 1: gap, 2: word, index }) => {
    const mention = spans.find(({ start }) => start === index + negation.length + gap.length);
    return `${negation} ${mention?.type ?? word}`;
  });
  return negations.join().toLowerCase();
}

/** False if the edit dropped, added, moved or replaced a negation, or changed the word that it denies. */
export const keepsNegations = (source: Row, edited: Row) => negationsIn(source) === negationsIn(edited);
