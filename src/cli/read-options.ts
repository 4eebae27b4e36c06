import { Option, type Command } from 'commander';
import { FORMATS } from '../data/formats/catalogue.js';

/** Adds the flags that say how to read a file. Their values have the keys of `ReadOptions`. */
export function addReadOptions(command: Command): Command {
  const formats = FORMATS.map(({ name }) => name).join(', ');
  return command
    .option('--format <name>', `the file's format, if detection fails: ${formats}`)
    .option('--encoding <name>', "the file's encoding, such as windows-1252 (default: UTF-8, or its byte-order mark)")
    .option('--text-column <name>', 'the column or field with the text, by name or number')
    .option('--label-column <name>', 'the column or field with the label or tags, by name or number')
    .addOption(
      new Option('--task <task>', 'what to take from a file with labels and entities').choices([
        'classification',
        'ner',
      ]),
    );
}
