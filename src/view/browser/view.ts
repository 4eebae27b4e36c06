// What the pages gain with scripts. Each part does nothing on a page that lacks its elements.
import { labelInPlace } from './label.js';
import { keepLive } from './live.js';
import { sendOrdersInPlace } from './orders.js';
import { localiseTimes } from './page.js';
import { reviewInPlace } from './review.js';
import { keepTicks } from './ticks.js';

// A page that the browser kept for Back would show what was chosen for the next page, above the results of its own.
addEventListener('pageshow', ({ persisted }) => {
  if (persisted) for (const form of document.querySelectorAll<HTMLFormElement>('form.filters')) form.reset();
});
localiseTimes(document);
keepTicks();
keepLive();
sendOrdersInPlace();
reviewInPlace();
labelInPlace();
