export {
  allRules,
  labelWiseTokenReplacement,
  mentionReplacement,
  shuffleWithinSegments,
  synonymReplacement,
  type RuleOptions,
  type RuleResult,
} from '../augmenters/rules/functions.js';
export { InputError } from '../base/errors.js';
export { readSettings, type Settings } from '../base/settings.js';
export type { AugmentResult } from '../client/augmented-file.js';
export { planCleanUp, type CleanUp } from '../client/clean-up.js';
export type { DryRun } from '../client/dry-run.js';
export type { Observer } from '../client/events.js';
export {
  findSuspects,
  suggestTexts,
  takeAnswers,
  type LabellingOptions,
  type NextTexts,
  type Suspect,
} from '../client/labelling.js';
export { evaluateModel, exportModel, loadModel, type ModelOptions } from '../client/models.js';
export { NamedModels, type ModelSummary } from '../client/named-models.js';
export { Schedules, type ScheduleOptions, type ScheduleStatus } from '../client/schedules.js';
export { Tenfold, type Results, type RunResult } from '../client/tenfold.js';
export { checkDatasets, type CheckReport } from '../formats/check.js';
export { readDataset, type Dataset, type ReadOptions } from '../formats/dataset.js';
export type { Example, Labelled, Mention, Span, Tagged } from '../data/example.js';
export type { EvaluateOptions, Evaluation } from '../evaluation/evaluate.js';
export type {
  Because,
  ClassPrediction,
  JointPrediction,
  LabelsPrediction,
  LoadedModel,
  Predictor,
  SpanPrediction,
} from '../inference/model-types.js';
export { train, type TrainedModel, type TrainOptions, type TrainRow } from '../client/in-memory.js';
export { score } from '../evaluation/scores.js';
export type { LabelledFile } from '../labelling/labelled-file.js';
export type { Options } from '../runs/options/index.js';
export type { Scores } from '../data/tasks/tally.js';
export type { Result } from '../runs/report/report.js';
export type { Decision } from '../registry/named-models.js';
export type { Status } from '../runs/status.js';
export { startLabelling, type LabellingPage } from '../view/labelling.js';
export { serveModel } from '../serve/index.js';
export type { ModelServer, ServeOptions } from '../serve/server.js';
