import { membersOf, type ModelSpec } from '../spec/run-spec.js';
import { MODELS } from './index.js';
import { blendOutputs, type Model, type ModelCode, type Outputs } from './model.js';
import type { Pretrained } from './pretrained.js';

export const codeOf = ({ name }: ModelSpec): Promise<ModelCode> => MODELS[name].code!();

/** `saved` has the bytes of each member. */
export async function loadMembers(spec: ModelSpec, saved: readonly Uint8Array[], pretrained: Pretrained) {
  const members: Model[] = [];
  for (const [i, member] of membersOf(spec).entries()) {
    const code = await codeOf(member);
    members.push(await code.load(member, saved[i], pretrained));
  }
  return members;
}

/** The members as one model. */
export function blendOf(spec: ModelSpec, members: readonly Model[]): Model {
  return {
    labels: members[0].labels,
    tags: members[0].tags,
    async read(texts) {
      const outputs: Outputs[] = [];
      for (const member of members) outputs.push(await member.read(texts));
      return blendOutputs(spec, outputs);
    },
    async release() {
      for (const member of members) await member.release();
    },
  };
}
