import { InputError } from '../base/errors.js';
import { NamedModels, type ModelSummary } from '../client/named-models.js';
import { methodTitle } from '../pipelines/cells.js';
import { describeDecision, isPromotion, type Decision } from '../registry/named-models.js';
import { confirmed } from './confirm.js';
import { printJson, table, when } from './output.js';

interface Flags {
  json?: boolean;
  yes?: boolean;
  alias?: string;
  data?: string;
  test?: string;
  force?: boolean;
}

function print(result: unknown, { json }: Flags, text: () => string): number {
  if (json) printJson(result);
  else console.log(text());
  return 0;
}

const printDecision = (name: string, decision: Decision, flags: Flags) =>
  print({ name, ...decision, promoted: isPromotion(decision.reason) && !decision.current }, flags, () =>
    describeDecision(name, decision),
  );

export async function listCommand(flags: Flags): Promise<number> {
  const models = await new NamedModels().list();
  const row = ({ name, versions, aliases }: ModelSummary) => [
    name,
    String(versions.length),
    Object.entries(aliases)
      .map((pair) => pair.join(' = '))
      .join(', '),
  ];
  return print(models, flags, () =>
    models.length > 0
      ? table([['model', 'versions', 'aliases'], ...models.map(row)], 'lrl')
      : 'There are no named models yet. Make one with: tenfold train FILE --register NAME',
  );
}

export async function showCommand(name: string, flags: Flags): Promise<number> {
  const model = await new NamedModels().show(name);
  const versions = model.versions.map((each) => [
    String(each.version),
    Object.keys(model.aliases)
      .filter((alias) => model.aliases[alias] === each.version)
      .join(', '),
    methodTitle(each),
    each.run,
    when(each.at),
  ]);
  const decisions = model.decisions.map((each) => [when(each.at), each.by ?? '', describeDecision(name, each)]);
  return print(model, flags, () =>
    [
      table([['version', 'aliases', 'model', 'run', 'added'], ...versions], 'r'),
      table([['when', 'by', ''], ...decisions], ''),
    ].join('\n\n'),
  );
}

export async function addCommand(name: string, run: string | undefined, flags: Flags): Promise<number> {
  return printDecision(name, await new NamedModels().add(name, run, flags), flags);
}

export async function promoteCommand(given: string, flags: Flags): Promise<number> {
  const [name, version] = given.split('@');
  if (!version) throw new InputError('Name the version to promote, as in NAME@3.');
  const decision = await new NamedModels().promote(name, version, flags);
  printDecision(name, decision, flags);
  return isPromotion(decision.reason) ? 0 : 1;
}

export async function rollBackCommand(given: string, flags: Flags): Promise<number> {
  const [name, alias] = given.split('@');
  return printDecision(name, await new NamedModels().rollBack(name, alias), flags);
}

export async function deleteCommand(name: string, flags: Flags): Promise<number> {
  const models = new NamedModels();
  const deleted = await confirmed(`Delete ${name} with all its versions, aliases and feedback?`, flags);
  if (deleted) await models.delete(name);
  return print({ name, deleted }, flags, () =>
    deleted ? `Deleted ${name}. To free its space: tenfold gc` : `${name} stays.`,
  );
}
