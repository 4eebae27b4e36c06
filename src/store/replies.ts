// What endpoints have answered, so that nothing is paid for twice. Texts are known here only by their hashes, and `gc`
// leaves the answers alone.
import pMap from 'p-map';
import { hashOf } from '../base/hash.js';
import type { StepContext } from '../base/step.js';
import { READS, type Store } from './store.js';

export function repliesIn(store: Store): StepContext['replies'] {
  return {
    async load<T>(topic: string) {
      const records = await pMap(
        await store.list(`replies/${topic}`),
        ({ key }) => store.getRef<[string, T][]>(key),
        READS,
      );
      return new Map(records.flatMap((entries) => entries ?? []));
    },
    save: (topic, entries) => store.setRef(`replies/${topic}/${hashOf(entries)}`, entries),
  };
}
