import { expect, test } from '@jest/globals';
import { LINES } from '../../src/cli/prediction-lines.js';
import type { TaskName } from '../../src/data/tasks/task.js';
import { readTexts } from '../../src/formats/texts.js';
import { save } from '../data/files.js';

const ANSWER = { label: 'bug', probability: 0.5, spans: [{ start: 0, end: 2, type: 'x' }] };

async function answered(content: string, style: 'csv' | 'tsv', task: TaskName = 'classification'): Promise<string> {
  const lines: string[] = [];
  for await (const batch of readTexts(save('a.csv', content)))
    lines.push(...batch.map((input) => LINES[style]({ ...ANSWER, text: input.text }, input, task)));
  return lines.join('\n');
}

test('a table keeps its columns and empty rows, and no cell is a formula', async () => {
  const table = 'Export\nid,title,body,cost\n007,=1+1,"a\nb",-5\n,,,\n8,\'@me,"x;=2",-1+A1\n';
  expect(await answered(table, 'csv')).toBe(
    'id,title,body,cost,prediction,probability\n007,\'=1+1,"a\nb",-5,bug,0.500\n,,,,bug,0.500\n8,\'@me,"x;=2",\'-1+A1,bug,0.500',
  );
});

test("a byte-order mark stays, and the user's names are not used again", async () => {
  expect(await answered('\ufefftext;Prediction\nhi you;a\n', 'tsv', 'joint')).toBe(
    '\ufefftext\tPrediction\tprediction_2\tprobability\tpredicted_entities\nhi you\ta\tbug\t0.500\t[hi](x) you',
  );
});

test('without a header, the answer comes before the text', async () => {
  expect(await answered('hi there\n', 'csv')).toBe('bug,0.500,hi there');
});
