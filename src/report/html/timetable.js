/* global data */
/* exported clock, dateOf, heat, runsIn, windowsOf */

// Looks starts up in the timetable that cronlint worked out. Times are seconds from its beginning.

const MINUTE = 60;
const DAY = 86400;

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
function wallOf(zone, instant) {
  const passed = zone.offsets.filter(([from]) => from <= instant);
  return instant + (passed.at(-1) ?? zone.offsets[0])[1];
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
 * @param {Day[]} days
 */
function heat(chosen, zone, days) {
  const weights = new Map();
  for (const job of chosen) job.starts.forEach((schedule) => weights.set(schedule, (weights.get(schedule) ?? 0) + job.hosts));
  const byInstant = new Map();
  for (const [schedule, weight] of weights) {
    for (const [first, step, count] of series(schedule)) {
      for (let index = 0; index < count; index += 1) {
        const at = first + index * step;
        byInstant.set(at, (byInstant.get(at) ?? 0) + weight);
      }
    }
  }
  const byMinute = new Map();
  for (const [at, starts] of byInstant) {
    const wall = wallOf(zone, at);
    const minute = wall - (((wall % MINUTE) + MINUTE) % MINUTE);
    byMinute.set(minute, (byMinute.get(minute) ?? 0) + starts);
  }
  /** @param {number} minute */
  const busiest = (minute) => Math.max(0, ...days.map(([, midnight]) => byMinute.get(midnight + minute * MINUTE) ?? 0));
  return Array.from({ length: DAY / MINUTE }, (_, minute) => busiest(minute));
}
