// The members of an exported model, loaded from its folder. Networks run from its ONNX files.
import { range } from '../../base/collections.js';
import { bilstmFeeds, wordSegmenter } from '../../inference/bilstm-inputs.js';
import type { Excerpt } from '../../inference/excerpt.js';
import { readRows, scoresOf, type Body } from '../../inference/network.js';
import type { Outputs, Scorer } from '../../inference/outputs.js';
import { pieceSegmenter, type PieceSettings, type Segment, type Segmenter } from '../../inference/segments.js';
import { spellSymbols } from '../../inference/spell-symbols.js';
import { loadStatic } from '../../inference/static.js';
import { loadSvm } from '../../inference/svm.js';
import { gloveVectors, tableVectors } from '../../inference/word-vectors.js';
import { tokenizerFrom, type Tokenizer } from '../../nn/pretrained/tokenizer.js';
import { loadTensors, TensorFile } from '../../nn/safetensors.js';
import { indices, rowsOf, zeros, type Floats } from '../../nn/values.js';
import { jsonIn, type ExportFolder } from './folder.js';
import { openSession, type Session } from './session.js';

/** What the manifest says of a member. Files are named by their paths within the folder. */
export interface MemberFiles extends PieceSettings {
  reader: keyof typeof READERS;
  weight: number;
  trained: string;
  model: string;
  head?: string;
  /** The files that `model` points into. */
  weights: string[];
  pooledWidth: number;
  tokenizer: string;
  symbols?: string;
  excerpt?: Excerpt;
  /** The file whose header has it. */
  ruler?: string;
  vectors?: string;
  table?: { file: string; name: string };
}

/** A function that makes a tokenizer read the symbols that it lacks by their names. */
async function symbolReader({ symbols }: MemberFiles, folder: ExportFolder) {
  const names = symbols ? jsonIn<Record<string, string>>(await folder.read(symbols)) : {};
  return (tokenizer: Tokenizer): Tokenizer => ({
    ...tokenizer,
    encode: (text) => tokenizer.encode(spellSymbols(text, (symbol) => names[symbol])),
  });
}

async function openTokenizer(member: MemberFiles, folder: ExportFolder): Promise<Tokenizer> {
  const withNames = await symbolReader(member, folder);
  return withNames(tokenizerFrom(jsonIn(await folder.read(member.tokenizer))));
}

async function networkOf<Own extends Segment>(
  member: MemberFiles,
  folder: ExportFolder,
  segmenter: Segmenter<Own>,
  run: (model: Session['run'], segments: Own[]) => Promise<Record<string, Floats>>,
): Promise<Scorer> {
  // A tagger's manifest lists its types as labels, but it has no head for them.
  const vocabulary = { labels: member.head ? folder.labels : [], tags: folder.tags };
  const model = await openSession(folder, member.model, member.weights);
  const head = member.head ? await openSession(folder, member.head, member.weights) : undefined;
  const saved = member.ruler ? loadTensors<Pick<Outputs, 'ruler'>>(await folder.read(member.ruler)) : undefined;
  const ruler = saved?.info.ruler;
  const body: Body<Own> = {
    segmenter,
    sumWidth: member.pooledWidth,
    async run(segments) {
      const {
        pooled = zeros([segments.length, member.pooledWidth]),
        nearest,
        emissions,
        transitions,
      } = await run(model.run, segments);
      return { pooled, nearest, ...(emissions && { emissions, transitions }) };
    },
  };
  return {
    ...vocabulary,
    async infer(rows) {
      const scores = await scoresOf(vocabulary, await readRows(body, vocabulary, rows), async (summary) => {
        const { logits, closeness } = await head!.run(summary);
        return { logits, ...(closeness && { closeness }) };
      });
      return { ...vocabulary, ruler, scores };
    },
    async release() {
      await model.release();
      await head?.release();
    },
  };
}

/** An exported transformer takes padded rows, and gives emissions for every token of them. */
async function transformer(member: MemberFiles, folder: ExportFolder): Promise<Scorer> {
  const segmenter = pieceSegmenter(await openTokenizer(member, folder), member);
  return networkOf(member, folder, segmenter, async (model, segments) => {
    const width = Math.max(...segments.map(({ ids }) => ids.length));
    const padded = (value: (id: number) => number) =>
      indices(
        segments.flatMap(({ ids }) => range(width).map((i) => (i < ids.length ? value(ids[i]) : 0))),
        [segments.length, width],
      );
    const found = await model({ input_ids: padded((id) => id), attention_mask: padded(() => 1) });
    if (!found.emissions) return found;
    const byToken = { data: found.emissions.data, shape: [segments.length * width, folder.tags.length] };
    const words = segments.flatMap(({ firstPieces }, row) => firstPieces.map((piece) => row * width + piece));
    return { ...found, emissions: rowsOf(byToken, words) };
  });
}

async function bilstm(member: MemberFiles, folder: ExportFolder): Promise<Scorer> {
  const { table } = member;
  if (!table && !folder.pathOf) throw new Error('A model on GloVe vectors runs only in Node.js, from a disk.');
  const vectors = table
    ? tableVectors(TensorFile.from(await folder.read(table.file)).get(table.name), await openTokenizer(member, folder))
    : await gloveVectors(await folder.pathOf!(member.vectors!));
  const feedsOf = bilstmFeeds(vectors);
  return networkOf(member, folder, wordSegmenter, (model, segments) => model(feedsOf(segments)));
}

export const READERS = {
  transformer,
  bilstm,
  svm: async ({ trained }: { trained: string }, folder: ExportFolder): Promise<Scorer> =>
    loadSvm(await folder.read(trained)),
  static: async (member: MemberFiles, folder: ExportFolder): Promise<Scorer> =>
    loadStatic(await folder.read(member.trained), await symbolReader(member, folder)),
};
