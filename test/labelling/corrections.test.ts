// A corrected row keeps its place, and all else that the file says of it.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from '@jest/globals';
import writeWorkbook from 'write-excel-file/node';
import { readDataset } from '../../src/formats/dataset.js';
import type { Example } from '../../src/data/example.js';
import { openWorkbook } from '../../src/formats/codecs/workbook.js';
import { Source } from '../../src/formats/source.js';
import { annotationKey, rowId, type Answer } from '../../src/labelling/answer.js';
import { LabelledOutput } from '../../src/labelling/labelled-file.js';
import { readSources } from '../../src/labelling/pool.js';
import { samplePath, SAMPLES, save, scratch } from '../data/files.js';

async function correct(path: string, changesOf: (rows: Example[]) => Partial<Answer>[]) {
  const sources = await readSources(path, {}, () => undefined);
  const answers = changesOf(sources.rows).map((change, i): Answer => {
    const row = sources.rows[i];
    return { ...row, id: rowId(row), kind: 'labelled', corrects: true, by: 'ada', at: '', ...change };
  });
  const result = await new LabelledOutput(sources, {}, {}, scratch(basename(path))).write(answers);
  return { ...result, expected: sources.rows.map((row, i) => answers[i] ?? row) };
}

test.each(Object.keys(SAMPLES).filter((format) => !/^(rasa|folders|brat|two-files|dialogflow)/.test(format)))(
  'in %s',
  async (format) => {
    const { path, notes, corrected, expected } = await correct(samplePath(format), (rows) => {
      const [{ label, labels, spans }] = rows;
      const other = rows.find((row) => row.label !== label)?.label;
      return [{ label: other, labels: labels?.slice(1), spans: spans?.slice(1) }];
    });
    const said = (rows: (Example | Answer)[]) => rows.map((row) => [row.text, annotationKey(row)]);
    expect({ notes, corrected }).toEqual({ notes: [], corrected: 1 });
    expect(said((await readDataset(path)).examples)).toEqual(said(expected));
  },
);

test.each([
  ['a.csv', 'note,text,label\r\n"two\r\nlines, ""so""",one 5" disk,@\r\n,two,a\r\nx,three,b\r\ny,four,a\r\n'],
  ['a.jsonl', '{"id": 12345678901234567890, "p": NaN, "text": "one", "label": "@"}\n{"text": "two", "label": "b"}\n'],
  ['a.json', '[\n {"text": "one",\n  "label": "@", "by": {"label": "a"}},\n {"text": "two", "label": "b"}]'],
])('only the label changes in %s', async (name, content) => {
  const { path } = await correct(save(name, content.replace('@', 'a')), () => [{ label: 'b' }]);
  expect(readFileSync(path, 'utf8')).toBe(content.replace('@', 'b'));
});

test('tokens keep their other columns', async () => {
  const content = 'to ADP O\nBonn PROPN @\n\nto ADP O\nOslo PROPN B-LOC\n';
  const { path } = await correct(save('a.conll', content.replace('@', 'B-LOC')), () => [{ spans: [] }]);
  expect(readFileSync(path, 'utf8')).toBe(content.replace('@', 'O'));
});

test('an off-topic row goes whole, with the line breaks of its other columns', async () => {
  const rest = 'two,a,\nthree,b,"c\nd"\n';
  const { path } = await correct(save('a.csv', `text,label,note\none,a,"a\nb"\n${rest}`), () => [
    { kind: 'off-topic' },
  ]);
  expect(readFileSync(path, 'utf8')).toBe(`text,label,note\n${rest}`);
});

test('the rows under a merged label keep it', async () => {
  const { path } = await correct(save('a.csv', 'text,label\none,a\ntwo,\nthree,b\nfour,\n'), () => [{ label: 'b' }]);
  expect(readFileSync(path, 'utf8')).toBe('text,label\none,b\ntwo,a\nthree,b\nfour,b\n');

  const sheet = [
    ['text', 'label', 'note'],
    ['one', { value: 'a', rowSpan: 2 }, 'x'],
    ['two', null, 'y'],
    ['three', 'b', 'z'],
  ];
  const result = await correct(save('a.xlsx', await writeWorkbook(sheet).toBuffer()), () => [{ label: 'b' }]);
  const { sheets } = await openWorkbook(new Source('', readFileSync(result.path)));
  expect(sheets[0].grid.slice(1).map(({ cells }) => cells.join())).toEqual(['one,b,x', 'two,a,y', 'three,b,z']);
});

test('a row stays as it is if the file has no column for its new label', async () => {
  const content = 'text,a,b\none,1,1\ntwo,0,1\nthree,1,0\n';
  const { path, notes } = await correct(save('a.csv', content), () => [{ labels: ['c'] }, { labels: ['a'] }]);
  expect(readFileSync(path, 'utf8')).toBe(content.replace('two,0,1', 'two,1,0'));
  expect(notes[0]).toContain('no column for a label');
});
