import { FAILURES } from '../base/step.js';
import { augmentPipeline } from './augment.js';
import { runPipeline } from './run.js';
import type { PipelineInput, Runner } from './runner.js';
import type { Command, Outcome } from './spec.js';
import { trainPipeline } from './train.js';

const PIPELINES: Record<Command, (runner: Runner, input: PipelineInput & { from?: number }) => Promise<Outcome>> = {
  augment: augmentPipeline,
  train: trainPipeline,
  run: runPipeline,
};

export interface CommandInput extends PipelineInput {
  command: Command;
  /** This is the second pass, as a result was lost after its cell had finished. */
  repeated?: true;
}

/** Takes a recorded run through its command's pipeline, and records how that ended. */
export async function runCommand(runner: Runner, input: CommandInput): Promise<void> {
  const { run, command, concurrency } = input;
  try {
    await runner.records.recordOutcome(run, await PIPELINES[command](runner, input));
  } catch (error) {
    const failure = runner.failureOf(error);
    if (failure?.type === FAILURES.missingBlob && !input.repeated)
      return runCommand(runner, { run, command, concurrency, repeated: true });
    if (failure) await runner.records.recordOutcome(run, { state: 'failed', ...failure });
    throw error;
  }
}
