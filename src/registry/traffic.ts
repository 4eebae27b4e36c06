// How a named model's texts were answered, by the day in UTC. Each server writes counts of its own.
import pMap from 'p-map';
import { groupBy, sum } from '../base/collections.js';
import { allowanceIn } from '../store/allowance.js';
import { READS, type Store } from '../store/store.js';

export const DAYS_SHOWN = 30;

/** The texts that got their answer from the model, from the fallback, and from neither. */
export interface Traffic {
  day: string;
  model: number;
  fallback: number;
  unanswered: number;
}

export const today = () => new Date().toISOString().slice(0, 10);
export const textsIn = ({ model, fallback, unanswered }: Traffic) => model + fallback + unanswered;
export const localShare = (traffic: Traffic) => traffic.model / textsIn(traffic);

const dayIn = ({ key }: { key: string }) => key.split('/')[3];

export const saveTraffic = (store: Store, name: string, server: string, traffic: Traffic) =>
  store.setRef(`traffic/${name}/texts/${traffic.day}/${server}`, traffic);

/** The latest days, the oldest first. */
export async function readTraffic(store: Store, name: string): Promise<Traffic[]> {
  const days = [...groupBy(await store.list(`traffic/${name}/texts`), dayIn)].slice(-DAYS_SHOWN);
  async function total([day, entries]: (typeof days)[number]): Promise<Traffic> {
    const counts = await pMap(entries, ({ key }) => store.getRef<Traffic>(key), READS);
    const of = (field: Exclude<keyof Traffic, 'day'>) => sum(counts.map((each) => each?.[field] ?? 0));
    return { day, model: of('model'), fallback: of('fallback'), unanswered: of('unanswered') };
  }
  return pMap(days, total, READS);
}

/** A day's requests to the fallback, for all of a model's servers and across restarts. Those of earlier days go. */
export async function allowanceOn(store: Store, name: string, day: string, most: number) {
  const earlier = (await store.list(`traffic/${name}/requests`)).filter((entry) => dayIn(entry) < day);
  await pMap(earlier, ({ key }) => store.delete(key), READS);
  return allowanceIn(store, `traffic/${name}/requests/${day}`, most);
}
