// What a model declares. Workflows import declarations, so a model's computing is loaded only through `code`.
import { word } from '../base/option-types.js';
import { PRETRAINED, type Bilingual, type Edition, type ModelRef } from '../base/pretrained.js';
import type { TaskName } from '../data/tasks/task.js';
import type { ModelCode } from './model.js';
import { option, type Declarations, type Fixed, type Resolver } from './option.js';
import type { ModelSpec } from './spec.js';

/** In tokens: the user's rows, the added ones, and the texts that are only read. */
export interface Workload {
  own: number;
  added: number;
  read: number;
}

export interface ModelEntry<Options extends Declarations = Declarations> {
  summary: string;
  tasks: TaskName[];
  /** Raise it when a change gives other weights or other outputs. */
  version: number;
  /** How good it is in general. Of the models that a run compares, the highest stands unless rows favour another. */
  rank: number;
  options: Options;
  /** Whether the seed changes its training. */
  seeded?: true;
  /** It has no network, so it runs on the CPU whatever the device. */
  plain?: true;
  /** Its saved file is all of it, and this part of an export's scripts reads that. A network needs none. */
  script?: 'svm' | 'static';

  /** Roughly, in seconds on two cores. */
  cost(work: Workload, model: ModelSpec): number;
  /** The same, for work that all of its cells on a sample share. */
  sharedCost?(work: Workload): number;
  /** A blend has members in place of code. */
  members?: (resolver: Resolver) => Promise<ModelSpec[]>;
  code?(): Promise<ModelCode<NoInfer<Fixed<Options>>>>;
}

export function defineModel<Options extends Declarations>(entry: ModelEntry<Options>): ModelEntry<Options> {
  return entry;
}

/** The option `--encoder`, with a model's own default. */
export const encoderOption = (usual: Bilingual, edition?: Edition) =>
  option({
    schema: word,
    value: 'model',
    help: 'an encoder on Hugging Face, or a folder',
    role: 'encoder',
    resolve: async (given, { pin, english }): Promise<ModelRef> => ({
      ...(await pin(given ?? usual[english ? 'english' : 'multilingual'], 'encoder')),
      symbolNames: true,
      ...edition,
    }),
  });

const sentenceEncoder = encoderOption(PRETRAINED.sentences);

/** A recurrent network reads the vectors of a GloVe file, or else an encoder's embedding table. */
export const RECURRENT_OPTIONS = {
  encoder: option({
    ...sentenceEncoder,
    resolve: (given, resolver) => (resolver.given.vectors ? undefined : sentenceEncoder.resolve!(given, resolver)),
  }),
  vectors: option({
    schema: word,
    value: 'file',
    help: 'a GloVe text file',
    role: 'vectors',
    resolve: (given, { pin }) => (given === undefined ? undefined : pin(given, 'vectors')),
  }),
};
