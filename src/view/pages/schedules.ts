import type { ScheduleStatus } from '../../client/schedules.js';
import { inZone } from '../../registry/schedules.js';
import { badge, emptyState, html, live, runLink, table, type Markup } from '../html.js';
import type { Page } from '../layout.js';

const REFRESH_MS = 5_000;
const WITH_TIMES = '/schedules?times=1';
const HEADER = ['Schedule', 'When', 'Next run', 'Last run', 'Last success', 'Model'];

interface Knowledge {
  /** Temporal has yet to be asked for the next times. */
  isPending?: boolean;
  /** Some worker is there, so runs may come and go. */
  isServed?: boolean;
  /** Why the next times are unknown. */
  trouble?: string;
  /** It changes when the store's schedules do, or when a worker comes. */
  mark: string;
}

function row(schedule: ScheduleStatus, isPending = false): Markup[] {
  const { name, file, cron, timezone, register, paused, firing, next, last, lastSuccess, waitingFor } = schedule;
  const refusal = schedule.refusal && html`<div class="error">${schedule.refusal}</div>`;
  const when = (time: string) => inZone(time, timezone);
  const coming = isPending ? html`<a href="${WITH_TIMES}">asking Temporal…</a>` : next ? when(next) : 'unknown';
  return [
    html`<span class="strong">${name}</span>
      <div class="quiet path">${file}</div>`,
    html`<code>${cron}</code>
      <div class="quiet">${timezone}</div>`,
    firing ? badge(waitingFor ? 'waiting' : 'running') : paused ? badge('paused') : coming,
    last
      ? html`${badge(last.outcome)} ${when(last.at)}${last.error && html`<div class="error">${last.error}</div>`}`
      : 'never',
    lastSuccess
      ? html`${when(lastSuccess.at)}
          <div>${runLink(lastSuccess.run)}</div>`
      : 'never',
    lastSuccess ? html`<a href="/models/${register.split('@')[0]}">${register}</a>${refusal}` : register,
  ];
}

/** With no worker, asking Temporal may mean starting it. So the page only watches the store, until that changes. */
export const storeWatch = (mark: string) =>
  html`<div id="watch" ${live(REFRESH_MS, { url: '/schedules/watch', mark })}></div>`;

export function schedulesPage(schedules: ScheduleStatus[], { isPending, isServed, trouble, mark }: Knowledge): Page {
  const page = { title: 'Schedules', section: 'Schedules' } as const;
  if (schedules.length === 0) {
    const advice = 'A schedule retrains a named model whenever its data has changed.';
    const command = 'tenfold schedule create NAME rows.csv --cron @daily';
    return {
      ...page,
      body: html`<div id="schedules">${emptyState('No schedules yet', advice, command)}${storeWatch(mark)}</div>`,
    };
  }
  const asksTemporal = Boolean(isPending ?? (isServed || trouble));
  const notices = new Set([trouble, ...schedules.map(({ waitingFor }) => waitingFor)].filter(Boolean));
  const rows = schedules.map((schedule) => row(schedule, isPending));
  return {
    ...page,
    body: html`<div id="schedules" ${asksTemporal && live(isPending ? 0 : REFRESH_MS, { url: WITH_TIMES })}>
      <h1>Schedules</h1>
      ${[...notices].map((notice) => html`<p class="card error">${notice}</p>`)}
      ${table('Schedules', HEADER, rows, '', 'stacked')}${!asksTemporal && storeWatch(mark)}
    </div>`,
  };
}
