// What the pages gain with scripts. Each part does nothing on a page that lacks its elements.
import { labelInPlace } from './label.js';
import { keepLive } from './live.js';
import { sendOrdersInPlace } from './orders.js';
import { localiseTimes } from './page.js';
import { reviewInPlace } from './review.js';
import { keepTicks } from './ticks.js';

localiseTimes(document);
keepTicks();
keepLive();
sendOrdersInPlace();
reviewInPlace();
labelInPlace();
