/* global data */
/* exported clock, dateOf, heat, runsIn, windowsOf */

// Looks starts up in the timetable that cronlint worked out. Times are seconds from its beginning.

const MINUTE = 60;
const MINUTES_PER_DAY = 1440;
const DAY = MINUTES_PER_DAY * MINUTE;

/** @typedef {[from: number, until: number]} Span */

/** @param {number} minute Of a day. */
const clock = (minute) => [Math.floor(minute / 60), minute % 60].map((value) => String(value).padStart(2, "0")).join(":");

/** @param {string} time */
const secondOf = (time) => (Number(time.slice(0, 2)) * 60 + Number(time.slice(3, 5))) * MINUTE;

/** @param {string} day As in `Sun 2026-10-04`. */
const dateOf = (day) => day.slice(-10);

/**
 * As on the command line, a repeated time is its first pass, and a skipped one keeps the old offset.
 * @param {Zone} zone
 * @param {number} wall
 */
function instantOf(zone, wall) {
  const holds = zone.offsets.findIndex(([, offset], index) => {
    const next = zone.offsets[index + 1];
    return !next || wall - Math.max(offset, next[1]) < next[0];
  });
  return wall - zone.offsets[holds][1];
}

/**
 * @param {Zone} zone
 * @param {number} instant
 */
function wallOf({ offsets }, instant) {
  let passed = offsets.length - 1;
  while (passed > 0 && offsets[passed][0] > instant) passed -= 1;
  return instant + offsets[passed][1];
}

/**
 * One window on each of the days. It excludes its end, lasts a minute without one, and may go on past midnight.
 * @param {Zone} zone
 * @param {Day[]} days
 * @param {string} from
 * @param {string} until
 * @returns {Span[]}
 */
function windowsOf(zone, days, from, until) {
  const first = from ? secondOf(from) : 0;
  const usualEnd = from ? first + MINUTE : DAY;
  const end = until ? secondOf(until) : usualEnd;
  const last = end > first ? end : end + DAY;
  return days.map(([, midnight]) => [instantOf(zone, midnight + first), instantOf(zone, midnight + last)]);
}

/**
 * @param {number} schedule
 * @returns {Generator<number[]>} Each series as its first start, its step and its count.
 */
function* series(schedule) {
  /** @type {number[]} */
  const triples = data.pool[schedule];
  for (let at = 0; at < triples.length; at += 3) yield triples.slice(at, at + 3);
}

/**
 * @param {number} schedule
 * @param {number} from
 */
function firstStart(schedule, from) {
  for (const [first, step, count] of series(schedule)) {
    if (first >= from) return first;
    if (first + step * (count - 1) >= from) return first + Math.ceil((from - first) / step) * step;
  }
  return Infinity;
}

/**
 * It starts in the window, or an earlier run reaches into it.
 * @param {Job} job
 * @param {Span} window
 */
function runsIn(job, [from, until]) {
  const earliest = from - Math.max(job.runtime - 1, 0);
  return job.starts.some((schedule) => firstStart(schedule, earliest) < until);
}

/**
 * For each minute of the day, the starts that are due in it on the busiest of these days.
 * @param {Job[]} chosen
 * @param {Zone} zone
 * @param {Day[]} days In a row.
 * @returns {number[]}
 */
function heat(chosen, zone, days) {
  const weights = new Map();
  for (const job of chosen) job.starts.forEach((schedule) => weights.set(schedule, (weights.get(schedule) ?? 0) + job.hosts));
  const byMinute = new Float64Array(days.length * MINUTES_PER_DAY);
  for (const [schedule, weight] of weights) {
    for (const [first, step, count] of series(schedule)) {
      for (let index = 0; index < count; index += 1) {
        const minute = Math.floor((wallOf(zone, first + index * step) - days[0][1]) / MINUTE);
        if (minute >= 0 && minute < byMinute.length) byMinute[minute] += weight;
      }
    }
  }
  const busiest = new Array(MINUTES_PER_DAY).fill(0);
  byMinute.forEach((starts, minute) => (busiest[minute % MINUTES_PER_DAY] = Math.max(busiest[minute % MINUTES_PER_DAY], starts)));
  return busiest;
}
