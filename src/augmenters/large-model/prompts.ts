// What a large model is asked. It sees every class, so that it can write along the borders between neighbours.
import { clamp, groupBy } from '../../base/collections.js';
import { Random } from '../../base/random.js';
import { underEachLabel, USER, type Example } from '../../data/example.js';
import { TASKS } from '../../data/tasks/index.js';
import { roughTokens } from '../../llm/use.js';
import { typeNames } from '../entities/inline-tags.js';
import { wordsIn } from '../label-names/names.js';
import { NEAR_MISSES, requestsFor, tokensPerRow, type RowOrder } from './counts.js';
import { LABELS_MARK, lineWriter, NEAR_MISS_HEADING, taggedRows, type Subject } from './markup.js';

/** The tokens of examples that a prompt shows: of the classes that it asks for, and of all others. */
const SHOWN = { asked: 3_000, others: 2_500 };
const MOST_OF_OTHERS = 3;

const STYLE =
  'Write in the language of the examples, as their authors would: with the same range of lengths and tones, and the ' +
  'same habits of capitals, punctuation and spelling, slips included. Vary the situation, the details, the vocabulary and ' +
  'the shape of the sentence from line to line. Do not copy or reword an example, and use no real personal data.';

const NEW_MENTIONS =
  'Mark every mention as {type: words}, with only these types, and begin and end it where the examples would. ' +
  'Use many new names, common and rare, short and long, and few of those in the examples.';

const oneLine = (text: string) => text.replace(/\s+/g, ' ').trim();

/** As many of the lines as the tokens allow, and at least one. */
function within(lines: string[], tokens: number): string[] {
  let used = 0;
  return lines.filter((line, i) => (used += roughTokens(line)) <= tokens || i === 0);
}

class Prompter {
  private readonly lineOf;
  private readonly own;
  private readonly byClass;
  private readonly heads;

  constructor(private readonly subject: Subject) {
    this.lineOf = lineWriter(subject);
    this.own = subject.rows.filter(({ origin }) => origin === USER);
    this.byClass = groupBy(underEachLabel(this.own), ({ label }) => label);
    this.heads = TASKS[subject.task].heads;
  }

  private examples(rows: readonly Example[], tokens: number, random: Random, most = Infinity): string[] {
    return within(random.shuffled(rows).slice(0, most).map(this.lineOf), tokens).map((line) => `  > ${line}`);
  }

  /** Every class with its examples. Those that are `asked` for get the most. */
  private classes(asked: string[], random: Random): string {
    const { classes } = this.subject;
    const tokensEach = SHOWN.others / classes.size;
    const isShown = tokensEach >= tokensPerRow(this.own) / 2;
    const entries = Array.from(classes, ([label, { name, description }]) => {
      const about = [
        name && wordsIn(name).join() !== wordsIn(label).join() && name,
        description !== name && description,
      ];
      const rows = this.byClass.get(label) ?? [];
      const examples = asked.includes(label)
        ? this.examples(rows, SHOWN.asked / asked.length, random)
        : this.examples(isShown ? rows : [], tokensEach, random, MOST_OF_OTHERS);
      return [oneLine([label, ...about].filter(Boolean).join(': ')), ...examples].join('\n');
    });
    const [, many] = TASKS[this.subject.task].words.name;
    return `These are all the ${many}${this.own.length > 0 ? ', with real examples' : ''}:\n\n${entries.join('\n')}`;
  }

  private types(): string {
    const rows = taggedRows(this.subject);
    const lines = Array.from(typeNames(rows), ([type, name]) => {
      const mentions = rows.flatMap(({ text, spans }) =>
        spans.filter((span) => span.type === type).map(({ start, end }) => oneLine(text.slice(start, end))),
      );
      return `${name}, such as ${[...new Set(mentions)]
        .slice(0, 6)
        .map((text) => JSON.stringify(text))
        .join(', ')}`;
    });
    return `These are the types of entity:\n\n${lines.join('\n')}`;
  }

  /** `part` tells apart the prompts that would otherwise be alike. */
  sentences([{ count }]: RowOrder[], random: Random, part: string): string[] {
    const bare = this.own.filter(({ spans }) => !spans?.length).length / this.own.length;
    const without = Math.ceil(count * clamp(bare, 0.1, 0.35));
    return [
      `I am training a small entity tagger, and need more training sentences.${part}`,
      this.types(),
      `These are real sentences, with every mention marked:\n\n${this.examples(this.own, SHOWN.asked, random).join('\n')}`,
      `Write ${count} new sentences from the same source. ${STYLE} ${NEW_MENTIONS} Give the rare types their share. ` +
        `About ${without} of the sentences should have no mention, and some of those should have words that look like one.`,
      'Answer in one code block, with each sentence on a line of its own that starts with "- ". Write nothing else.',
    ];
  }

  rows(orders: RowOrder[], random: Random, part: string): string[] {
    const several = this.heads.includes('labels');
    const hasSpans = this.heads.includes('spans');
    const borders = several
      ? `Each text must have the label of its heading. Combine that with other labels as often and as variously as the examples do, and end the line with "${LABELS_MARK}" and every label that applies, with semicolons between them.`
      : 'Cover the whole range of each class as its examples and its name show it, and not only its typical case. Write about a third of the texts near the border with the most similar classes, but so that a careful reader would still put each in its own class alone.';
    const style =
      this.own.length > 0
        ? STYLE
        : 'Write as real people would, in the language of the names: short and long, formal and careless. Vary the situation, the details and the wording, and often avoid the words of the name.';
    return [
      `I am training a small text classifier, and need more training texts.${part}`,
      this.classes(
        orders.map(({ label }) => label),
        random,
      ),
      ...(hasSpans ? [this.types()] : []),
      `Write this many new texts under each of these headings:\n\n${orders.map(({ label, count }) => `${oneLine(label)} (${count})`).join('\n')}`,
      [borders, style, hasSpans && NEW_MENTIONS].filter(Boolean).join(' '),
      'Answer in one code block. Start each heading with "## ", and put each text on a line of its own that starts with "- ". Write nothing else.',
    ];
  }

  nearMisses(random: Random): string[] {
    return [
      'I am training a small text classifier, which must stay silent on texts that fit none of its classes.',
      this.classes([], random),
      `Write ${NEAR_MISSES} texts that the same people could well send, but that fit none of these classes. Most should be on the same subject, and share words with the examples. A few should be small talk, fragments or other subjects. Leave out any text that one class could fairly claim. If the classes between them cover every text, write none. ${STYLE}`,
      `Answer in one code block. Start with the line "## ${NEAR_MISS_HEADING}", and put each text on a line of its own that starts with "- ". Write nothing else.`,
    ];
  }
}

/** Each prompt stands by itself. `label` is the class of its reply's rows, if it asks for only one. */
export function promptsFor(
  subject: Subject,
  orders: readonly RowOrder[],
  seed: number,
  nearMisses: boolean,
): { text: string; label?: string }[] {
  const prompter = new Prompter(subject);
  const requests = requestsFor(orders, subject.rows);
  const prompts = requests.map((request, i) => {
    const random = new Random(seed, 'prompt', i);
    const part = requests.length > 1 ? ` This is batch ${i + 1} of ${requests.length}.` : '';
    const paragraphs =
      subject.classes.size > 0 ? prompter.rows(request, random, part) : prompter.sentences(request, random, part);
    return { text: paragraphs.join('\n\n'), label: request.length === 1 ? request[0].label : undefined };
  });
  if (!nearMisses) return prompts;
  return [...prompts, { text: prompter.nearMisses(new Random(seed, 'near misses')).join('\n\n'), label: undefined }];
}
