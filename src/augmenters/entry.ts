// What an augmenter declares. Workflows import declarations, so a step's computing is loaded only through its `code`.
import type { BlobId } from '../base/hash.js';
import type { Step } from '../base/step.js';
import type { Example } from '../data/example.js';
import type { TaskName } from '../data/tasks/task.js';
import type { Use } from '../llm/use.js';
import type { Declarations, Fixed, Given, Resolver } from '../models/option.js';
import type { ModelSpec, Trained } from '../models/spec.js';
import type { Additions, Augmentation, AugmenterName } from './spec.js';

/** What a model made of some texts: the blob of each member's outputs. */
export interface Logits {
  model: ModelSpec;
  outputs: BlobId[];
}

/** What an augmenter's workflow works with. Every call is durable, and happens once however many cells make it. */
export interface AugmenterContext {
  /** The augmenter's name, which is the origin of its rows. */
  name: AugmenterName;
  /** The parts of a `RunSpec` and of a `Sample` that it may see. No held-out row is among them. */
  spec: { task: TaskName; names: BlobId; ownUnlabelled?: true; mentions?: BlobId; rejected?: BlobId };
  sample: { train: BlobId; seed: number; unlabelled?: BlobId };
  /** The model that will learn from the new rows. */
  model: ModelSpec;
  step: <Inputs, Result>(step: Step<Inputs, Result>, inputs: NoInfer<Inputs>) => Promise<Result>;
  /** The same step on independent inputs, which several workers may take at once. */
  each: <Inputs, Result>(step: Step<Inputs, Result>, inputs: NoInfer<Inputs>[]) => Promise<Result[]>;
  /** Trains a model on the sample's rows. */
  train: (model: ModelSpec, additions?: Additions) => Promise<Trained>;
  /** `texts` is the blob of a list of rows. With `vectors`, the outputs keep the encoders' vectors. */
  infer: (trained: Trained, texts: BlobId, extras?: { vectors: true }) => Promise<Logits>;
  /** Of these, the additions that give the model the best F1 on the dev rows; of equals, the first. */
  tune: (choices: Additions[]) => Promise<Additions>;
}

/** New rows, a rule that draws fresh ones at every epoch, or both. */
export type Augmented = Partial<Augmentation> & Additions;

export interface Estimate {
  /** Roughly, on two cores. */
  seconds: number;
  /** The tokens that a model will train on beside the user's. */
  added: number;
  /** The tokens that the judge, or else the model itself, will read. */
  judged?: number;
  /** How many texts those are, if they are not of the length of the rows. */
  texts?: number;
  /** The tokens of new rows that train as the user's own do, and so add steps. */
  trusted?: number;
  /** What it asks of a generator at an endpoint. */
  writing?: Use;
  /** How often the model is trained, if not once. */
  trainings?: number;
}

export interface AugmenterEntry<Options extends Declarations = Declarations, Extra = object> {
  summary: string;
  tasks: TaskName[];
  /** What its gain is judged against beside `none`: an augmenter whose rows it includes. */
  control?: AugmenterName;
  /** It makes up no text, so its rows are not measured, and it gets a verdict only if no other is compared. */
  isControl?: true;
  /** How much it helps in general, where `none` is 0. The highest stands unless rows favour another. */
  rank: number;
  /** `run` leaves it out of its defaults for more training text than this, to which it adds little. */
  mostTokens?: number;
  options: Options;
  /** Settings that no option gives. */
  settings?(resolver: Resolver): Extra | Promise<Extra>;
  /** What is wrong with the options for a sample's rows. */
  check?(given: NoInfer<Given<Options>>, sample: { rows: readonly Example[]; hasDev: boolean }): (string | false)[];
  /** It needs labels that are words, or it only does better with them. */
  names?: 'needed' | 'used';
  /** Without `--unlabelled`, the rows that `--shots` leaves over serve as its texts. */
  needsUnlabelled?: true;
  /** What to tell a user whose rows are not English. */
  foreignNote?(given: NoInfer<Given<Options>>): string | undefined;
  /** Whether its rows depend on the model that learns from them. */
  perModel?: (settings: { tune?: unknown; [setting: string]: unknown }) => boolean;
  cost(
    settings: NoInfer<Fixed<Options> & Extra>,
    rows: readonly Example[],
    given: NoInfer<Given<Options>>,
    unlabelled?: readonly string[],
  ): Estimate;
  /** The steps of its own that `run` may take. */
  steps: Step<never, unknown>[];
  run(context: AugmenterContext, settings: NoInfer<Fixed<Options> & Extra>): Promise<Augmented>;
}

export function defineAugmenter<Options extends Declarations, Extra = object>(
  entry: AugmenterEntry<Options, Extra>,
): AugmenterEntry<Options, Extra> {
  return entry;
}
