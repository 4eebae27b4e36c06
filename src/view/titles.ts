// What the pages call files and runs.
const partsOf = (path: string) => path.split(/[\\/]/).filter(Boolean);
export const lastPartOf = (path: string) => partsOf(path).at(-1)!;

/** A file called train is told from others by its folder. */
export const shortName = (file: string) =>
  partsOf(file)
    .slice(/^train(ing)?\b/i.test(lastPartOf(file)) ? -2 : -1)
    .join('/');

export const titleOfRun = ({ name, file }: { name?: string; file: string }) => name ?? shortName(file);

/** The order of a reader, in which 2 comes before 10. */
export const naturally = new Intl.Collator('en', { numeric: true }).compare;
