import { augmenterFor } from '../../augmenters/index.js';
import { InputError } from '../../base/errors.js';
import { checkedChoices, expanded } from './choices.js';
import { namesOf, refuseSeveral, type CommandPlanner } from './command.js';
import { defaultsFor } from './efforts.js';
import { drawAll, hasUnseen, NO_UNLABELLED, withUnlabelled } from './samples.js';

export const augmentPlanner: CommandPlanner = {
  choose(options, facts) {
    const { models, augmenter } = defaultsFor(facts.task, options.effort);
    const chosen = {
      models: expanded(options.model ?? [models[0]]),
      augmenters: expanded(options.augmenter ?? [options.generator === undefined ? augmenter : 'lambada']),
    };
    const addsNothing = chosen.augmenters[0].name === 'none' && '--augmenter none adds nothing';
    return checkedChoices(chosen, options, facts, [refuseSeveral('augment', options), addsNothing]);
  },
  trains: (augmenter, task) => Boolean(augmenterFor(augmenter.name, task).perModel?.(augmenter)),
  draw(task, files, options, needs) {
    const [{ rest, ...sample }] = drawAll(task, files, options);
    if (needs.unlabelled && !files.unlabelled && !hasUnseen(sample.train, rest)) throw new InputError(NO_UNLABELLED);
    return { samples: [withUnlabelled(sample, files, needs.unlabelled ? rest : undefined)] };
  },
  arrange: ({ samples }) => ({ samples }),
  describe: ({ augmenters }) => `add rows with ${namesOf(augmenters)}`,
};
