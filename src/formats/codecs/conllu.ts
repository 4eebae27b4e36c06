import { errorAt } from '../../base/messages.js';
import type { Row } from '../../data/row.js';
import { Source } from '../source.js';
import { NEW_DOCUMENT, withSentences } from './conll.js';
import { correcting, refuseOverlap, type Codec, type Writer } from './format.js';
import { joinTokens, TagColumn, wordsOf } from './tags.js';

const COLUMNS = 10;
/** The names that treebanks give the entity tag among the attributes of the last column. */
const TAG = /(?:^|\|)(NER?|ner?|name|NamedEntity|Entity(?==[BIELSU]-|=O))=([^|]+)/;

interface Word {
  line: number;
  form: string;
  tag: string;
  spaceAfter: boolean;
  document?: string;
}

interface Style {
  attribute: string;
  /** Whether a token outside any mention says so. */
  marksOutside: boolean;
}

function conlluWriter(source: Source, column: TagColumn, { attribute, marksOutside }: Style): Writer {
  const tagged = (tag: string) => (tag !== 'O' || marksOutside ? [`${attribute}=${tag}`] : []);
  const writer: Writer = {
    oneLine: true,
    refuse(row) {
      if (row.spans?.some(({ type }) => /[|\t\r\n]|\s$/.test(type))) return 'CoNLL-U cannot hold the name of a type';
      return wordsOf(row).words.some((word) => !word || word.includes('\t'))
        ? 'a token is empty or holds a tab'
        : refuseOverlap(row);
    },
    write(rows) {
      const earlier = source.text.split('# sent_id = tenfold-').length - 1;
      const sentences = rows.map((row, n) => {
        const { words, tokens } = wordsOf(row);
        const spaceAfter = tokens.map(({ end }, i) => end !== tokens[i + 1]?.start);
        const lines = column.write(tokens, row.spans ?? []).map((tag, i) => {
          const misc = [...tagged(tag), ...(spaceAfter[i] ? [] : ['SpaceAfter=No'])];
          return [i + 1, words[i], ...Array<string>(COLUMNS - 3).fill('_'), misc.join('|') || '_'].join('\t');
        });
        return [`# sent_id = tenfold-${earlier + n + 1}`, `# text = ${joinTokens(words, spaceAfter).text}`, ...lines];
      });
      return withSentences(source, sentences);
    },
  };
  const retagged = (line: string, tag: string) => {
    const cells = line.trimEnd().split('\t');
    const others = cells[COLUMNS - 1].split('|').filter((each) => each !== '_' && !TAG.test(each));
    return cells.with(COLUMNS - 1, [...tagged(tag), ...others].join('|') || '_').join('\t');
  };
  return correcting(writer, (rows) => {
    const sentences = new Map(
      readSentences(source, { attribute, marksOutside }).map((words) => [words[0].line, words]),
    );
    return source.withLinesChanged(
      rows.flatMap(({ replaces: { line, tokens = [] }, spans = [] }) => {
        const tags = column.write(tokens, spans);
        return sentences
          .get(line)!
          .map((word, i) => ({ line: word.line, change: (old: string) => retagged(old, tags[i]) }));
      }),
    );
  });
}

/** The words of each sentence. The parts of a contraction, such as "de el" for "del", count as words. */
function readSentences(source: Source, style: Style): Word[][] {
  const sentences: Word[][] = [[]];
  let contraction: { last: string; spaceAfter: boolean } | undefined;
  let document: string | undefined;
  source.lines().forEach((content, i) => {
    if (!content.trim()) return void (sentences[sentences.length - 1].length > 0 && sentences.push([]));
    if (NEW_DOCUMENT.test(content)) document = String(i + 1);
    if (content.startsWith('#')) return;
    const cells = content.trimEnd().split('\t');
    if (cells.length !== COLUMNS || !/^\d+([-.]\d+)?$/.test(cells[0]) || !cells[1]) {
      throw errorAt(
        source.path,
        i + 1,
        `expected a number, a word and eight more columns between tabs; found ${cells.length} columns`,
      );
    }
    const [id, form] = cells;
    const misc = cells[COLUMNS - 1];
    let spaceAfter = !misc.split('|').includes('SpaceAfter=No');
    if (id.includes('-')) contraction = { last: id.split('-')[1], spaceAfter };
    if (/\D/.test(id)) return;
    if (contraction?.last === id) {
      spaceAfter = contraction.spaceAfter;
      contraction = undefined;
    }
    const [, attribute, tag = 'O'] = TAG.exec(misc) ?? [];
    if (attribute) Object.assign(style, { attribute, marksOutside: style.marksOutside || tag === 'O' });
    sentences[sentences.length - 1].push({ line: i + 1, form, tag, spaceAfter, document });
  });
  return sentences.filter((words) => words.length > 0);
}

export const conllu: Codec = {
  async read(path, { open, problems }) {
    const source = await open(path);
    const style = { attribute: 'NE', marksOutside: false };
    const column = new TagColumn();
    const rows = readSentences(source, style).map((words): Row => {
      const { text, tokens } = joinTokens(
        words.map(({ form }) => form),
        words.map(({ spaceAfter }) => spaceAfter),
      );
      return {
        line: words[0].line,
        document: words[0].document,
        text,
        tokens,
        spans: column.read(
          tokens,
          words.map(({ tag }) => tag),
          path,
          (i) => words[i].line,
        ),
      };
    });
    const detected = [`Entities are read from ${style.attribute}= in the last column.`, column.describe(problems)];
    return { rows, detected, appender: conlluWriter(source, column, style) };
  },
  create: () => conlluWriter(new Source(''), new TagColumn(), { attribute: 'NE', marksOutside: false }),
};
