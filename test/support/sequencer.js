import jestSequencer from '@jest/test-sequencer';

const Sequencer = jestSequencer.default ?? jestSequencer;
const isSlow = ({ path }) => /[\\/]test[\\/](cli|docs|team|view|export|models|contract)[\\/]/.test(path);

/** The files that take minutes come first, so that neither worker is left alone with one at the end. */
export default class extends Sequencer {
  sort(tests) {
    return tests.toSorted((a, b) => isSlow(b) - isSlow(a) || a.path.localeCompare(b.path));
  }
}
