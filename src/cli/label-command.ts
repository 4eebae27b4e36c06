import type { Command } from 'commander';
import { LABEL_OPTIONS } from '../runs/options/labelling.js';
import { command } from './command.js';
import { addFlags } from './flags.js';

export function addLabelCommand(program: Command): void {
  const description = 'label the most useful of some texts in the browser, or write them to a file with suggestions';
  const label = command(program, 'label [file]', description, async () => (await import('./label.js')).labelCommand);
  addFlags(label, LABEL_OPTIONS)
    .option('--port <n>', 'the port; 0 takes a free one', '7011')
    .option('--host <address>', 'any but loopback needs TENFOLD_VIEW_TOKEN', '127.0.0.1');
}
