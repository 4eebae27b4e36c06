import type { Precision } from '../base/device.js';
import { LatestLoaded } from '../base/latest-loaded.js';
import type { StepContext } from '../base/step.js';
import { gloveVectors, tableVectors } from '../inference/word-vectors.js';
import { bilstmEncoder } from './encoders/bilstm.js';
import type { Encoder } from './encoders/encoder.js';
import { Transformer } from './encoders/transformer.js';
import type { ModelSpec } from './spec.js';

export type Locate = StepContext['locate'];

/** The encoders that models are built on. The latest stay loaded, for the next model that needs them. */
export class Pretrained {
  /** The members of a blend take turns. */
  private readonly transformers = new LatestLoaded<Transformer>(2);
  private readonly recurrents = new LatestLoaded<Encoder>();

  /** `precision` is that of transformers when they read. */
  constructor(
    private readonly locate: Locate,
    private readonly precision?: Precision,
  ) {}

  transformer({ encoder }: ModelSpec): Promise<Transformer> {
    return this.transformers.get(
      encoder,
      async () => new Transformer(await this.locate(encoder!, 'encoder'), this.precision, encoder),
    );
  }

  bilstm(spec: ModelSpec): Promise<Encoder> {
    const { vectors, encoder } = spec;
    return this.recurrents.get(vectors ?? encoder, async () =>
      bilstmEncoder(
        vectors
          ? await gloveVectors(await this.locate(vectors, 'vectors'))
          : await this.transformer(spec).then(({ bert, tokenizer }) => tableVectors(bert.words, tokenizer)),
      ),
    );
  }

  release(): Promise<void> {
    return this.transformers.clear();
  }
}
