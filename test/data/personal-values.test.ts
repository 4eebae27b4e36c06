import { expect, test } from '@jest/globals';
import type { Labelled } from '../../src/data/example.js';
import { findPersonalData } from '../../src/privacy/personal-patterns.js';
import { PersonalValues } from '../../src/privacy/personal-values.js';
import { withStandIns } from '../../src/privacy/stand-ins.js';
import { PLANNERS } from '../../src/runs/planning/plan-data.js';
import { readFiles } from '../../src/runs/planning/read-files.js';
import { jsonLines, mentionsIn, save, tagged } from './files.js';

const rows = (...texts: string[]) => texts.map((text) => ({ text }));

test.each([
  ['my password is', 'hunter2!', 'password'],
  ['my password is', 'swordfish', 'password'],
  ['Password:', 'P@ssw0rd', 'password'],
  ['the password for my account is', 'Tr0ub4dor&3', 'password'],
  ['I changed my password to', 'blueSky', 'password'],
  ['my PIN is', '4821', 'pin'],
  ['the pin for my card is', '0482', 'pin'],
  ['pin number :', '4 8 2 1', 'pin'],
  ['CVV', '737', 'cvv'],
  ['the security code on the back is', '737', 'cvv'],
  ['passport no.', 'C01X00T47', 'passport'],
  ['my passport number is', '533380006', 'passport'],
  ['I was born on', '12/03/1985', 'birth-date'],
  ['DOB:', '1985-03-12', 'birth-date'],
  ['my date of birth is', 'March 3rd, 1985', 'birth-date'],
  ['born on the', '3rd of March 1985', 'birth-date'],
  ['my account', '55779911', 'account'],
])('%s %s is replaced, also where it has no cue', (cue, value, kind) => {
  const text = `${cue} ${value}, thanks`;
  expect(findPersonalData(text)).toEqual([{ kind, start: cue.length + 1, end: cue.length + 1 + value.length }]);
  const [bare, cued] = withStandIns(rows(`use ${value}, thanks`, text));
  expect(bare.text).not.toContain(value);
  expect(cued.text).toBe(bare.text.replace('use', cue));
});

test.each([
  'my password is wrong',
  'the password is not working.',
  'my password is expired, help',
  'password reset please',
  'the password reset link is slow',
  'I lost my password. iPhone12 here',
  'change my password on PayPal',
  'I typed my password 3 times',
  'I entered my PIN 3 times in 2020',
  'my passport expires in 2027',
  'she was born in 1985',
  'book a birthday dinner for 12/03/2025',
])('"%s" stays', (text) => {
  expect(findPersonalData(text)).toEqual([]);
});

test('a value is known in other spellings, and not within another number', () => {
  const values = new PersonalValues(rows('account 55779911', 'call +44 20 7946 0958', 'PIN 1230'));
  expect(values.blanked('a 5577 9911 b no55779911 c 7946-0958 d 1230')).toBe('a   b no  c   d  ');
  expect(values.blanked('at 12:30, 41230 or 557799110')).toBe('at 12:30, 41230 or 557799110');
});

test('a value that any file gives away is in no source row, unlabelled text or mention', async () => {
  const row = (text: string) => ({ text, spans: [{ start: 0, end: 8, label: 'id' }] });
  const train = save('a.jsonl', jsonLines(row('55779911 is closed'), row('66880022 is open')));
  const { files, mentions } = await readFiles(
    train,
    {
      test: save('b.jsonl', jsonLines(row('whatever account 55779911'))),
      unlabelled: save('c.txt', 'my account 66880022 please\nmove it to 55779911 now\n'),
      mentions: save('d.csv', 'type,text\nid,55779911\n'),
    },
    () => {},
  );
  const [sample] = PLANNERS.run.draw('ner', files, {}, { choosing: false, classRows: [] }).samples;
  const sources = withStandIns(JSON.parse(JSON.stringify(sample.train)) as Labelled[]);
  expect(JSON.stringify([sources, sample.unlabelled, mentions])).not.toMatch(/55779911|66880022|personal/);
  expect([sample.unlabelled!.length, mentions!.length]).toEqual([2, 1]);
  expect(sample.train[0].text).toBe('55779911 is closed');
});

test('mentions follow a stand-in of another length', () => {
  const [row] = withStandIns([tagged('born on [May 1st 1985](date) in [Bonn](city)')]);
  expect(mentionsIn(row)).toEqual([expect.stringMatching(/^[A-Z][a-z]+ \d+th 19\d\d\/date$/), 'Bonn/city']);
});
