// The default model of a task, trained in this process.
import { UNTRACKED } from '../src/base/job.js';
import { readSettings } from '../src/base/settings.js';
import type { TaskName } from '../src/data/tasks/task.js';
import { codeOf } from '../src/models/load.js';
import type { TrainingData } from '../src/models/model.js';
import type { Pretrained } from '../src/models/pretrained.js';
import { membersOf, type ModelSpec } from '../src/models/spec.js';
import { defaultsFor } from '../src/runs/planning/efforts.js';
import { resolveMethods } from '../src/runs/planning/methods.js';
import { PLANNERS } from '../src/runs/planning/plan-data.js';
import { servicesFor } from '../src/runs/services.js';

const services = servicesFor(readSettings(process.env));

export const { locate } = services.models;

/** Its encoders are downloaded. */
export async function defaultModel(task: TaskName, english = true): Promise<ModelSpec> {
  const choices = { models: [{ name: defaultsFor(task).teacher }], augmenters: [], notes: [] };
  const [spec] = (await resolveMethods(PLANNERS.run, choices, {}, { task, english }, services)).models;
  for (const { encoder } of membersOf(spec)) if (encoder) await services.models.fetch(encoder, 'encoder');
  return spec;
}

/** The bytes of each member. */
export async function trainMembers(spec: ModelSpec, data: TrainingData, pretrained: Pretrained): Promise<Uint8Array[]> {
  const saved = [];
  for (const member of membersOf(spec)) {
    const code = await codeOf(member);
    saved.push(await code.train(member, data, pretrained, UNTRACKED));
  }
  return saved;
}
