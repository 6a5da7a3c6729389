/* global data, jobs, element, row */

// The filter, the heat map and the list. The address holds all their state, so it outlasts a reload, Back and sharing.

const MINUTES_PER_DAY = 1440;
const ROWS_AT_ONCE = 50;
const SHADES = 5;

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const form = /** @type {HTMLFormElement} */ (part("filter"));
const fields = /** @type {HTMLInputElement[]} */ ([...form.elements]);
const peakJobs = new Set(data.peak?.jobs.map((index) => jobs[index]));
/** @type {Job[]} */
let waiting = [];
/** @type {?string} */
let dayOfHeatMap = null;

/** @param {number} minute Of a day. */
const clock = (minute) => [Math.floor(minute / 60), minute % 60].map((value) => String(value).padStart(2, "0")).join(":");

/** @param {string} time */
const minuteOf = (time) => Number(time.slice(0, 2)) * 60 + Number(time.slice(3, 5));

/**
 * Stops at the first start that passes the test.
 * @param {number} schedule
 * @param {(minute: number) => boolean} test Given the minutes since the first day began.
 */
function someStart(schedule, test) {
  /** @type {number[]} */
  const runs = data.pool[schedule];
  for (let at = 0; at < runs.length; at += 3) {
    for (let count = 0; count < runs[at + 2]; count += 1) {
      if (test(runs[at] + count * runs[at + 1])) return true;
    }
  }
  return false;
}

/**
 * A range that ends before it begins goes on past midnight.
 * @param {URLSearchParams} state
 * @returns {(job: Job) => boolean}
 */
function timeFilter(state) {
  const [day, from, to] = ["day", "from", "to"].map((name) => state.get(name) ?? "");
  if (!day && !from && !to) return () => true;
  const first = minuteOf(from || "00:00");
  const length = (minuteOf(to || "23:59") - first + MINUTES_PER_DAY) % MINUTES_PER_DAY;
  const start = data.days.indexOf(day) * MINUTES_PER_DAY + first;
  /** @param {number} minute */
  const isInside = (minute) => (day ? minute >= start && minute - start <= length : (minute - start) % MINUTES_PER_DAY <= length);
  const known = new Map();
  /** @param {number} schedule */
  const startsInside = (schedule) => known.get(schedule) ?? known.set(schedule, someStart(schedule, isInside)).get(schedule);
  return (job) => job.starts.some(startsInside);
}

/** @param {URLSearchParams} state */
function matching(state) {
  const words = (state.get("q") ?? "").toLowerCase().split(" ").filter(Boolean);
  /** @type {Map<?string, (job: Job) => boolean>} */
  const kinds = new Map([
    ["faulty", (job) => job.level > 1],
    ["stopped", (job) => job.reason !== ""],
    ["peak", (job) => peakJobs.has(job)],
  ]);
  const [isOfKind, isInTime, anchor] = [kinds.get(state.get("show")), timeFilter(state), state.get("job")];
  if (anchor) return jobs.filter((job) => job.anchor === anchor);
  return jobs.filter((job) => words.every((word) => job.searched.includes(word)) && (isOfKind?.(job) ?? true) && isInTime(job));
}

/**
 * For each minute of the day, the starts on the chosen day or else on its busiest.
 * @param {string} day
 */
function heat(day) {
  const [weights, starts] = [new Map(), new Array(data.days.length * MINUTES_PER_DAY).fill(0)];
  for (const job of jobs) job.starts.forEach((schedule) => weights.set(schedule, (weights.get(schedule) ?? 0) + job.hosts));
  weights.forEach((weight, schedule) => someStart(schedule, (minute) => (starts[minute] += weight) < 0));
  const midnights = data.days.flatMap((own, index) => (!day || own === day ? [index * MINUTES_PER_DAY] : []));
  return Array.from({ length: MINUTES_PER_DAY }, (_, minute) => Math.max(0, ...midnights.map((midnight) => starts[midnight + minute])));
}

/** @param {string} day */
function drawHeatMap(day) {
  const counts = heat(day);
  const most = Math.max(...counts);
  const cells = counts.flatMap((count, minute) => {
    const shade = count && 1 + Math.round((Math.log(count) / Math.log(Math.max(most, 4))) * (SHADES - 1));
    const href = `#${new URLSearchParams({ ...(day && { day }), from: clock(minute), to: clock(minute) })}`;
    const cell = count ? Object.assign(element("a", `s${shade}`), { href, title: `${clock(minute)}: ${count}`, tabIndex: -1 }) : element("i", "");
    return minute % 60 ? [cell] : [element("span", "", minute % 180 ? "" : clock(minute).slice(0, 2)), cell];
  });
  const scale = Array.from({ length: 6 }, (_, index) => element("b", "", `:${index}0`));
  part("heat").replaceChildren(element("span", ""), ...scale, ...cells);
  const peak = data.peak ? [" Peak: ", Object.assign(element("a", "", data.peak.label), { href: "#show=peak" }), "."] : [];
  part("legend").replaceChildren(`${data.zone}, ${day || "each minute on its busiest day"}; up to ${most} in a minute. Choose a cell to see its jobs.`, ...peak);
}

function showMore() {
  part("rows").append(...waiting.splice(0, ROWS_AT_ONCE).map(row));
  part("more").hidden = waiting.length === 0;
}

function draw() {
  const state = new URLSearchParams(location.hash.slice(1));
  const day = state.get("day") ?? "";
  fields.filter((field) => field.value !== (state.get(field.name) ?? "")).forEach((field) => (field.value = state.get(field.name) ?? ""));
  if (day !== dayOfHeatMap) drawHeatMap((dayOfHeatMap = day));
  waiting = matching(state);
  const isLost = state.has("job") && waiting.length === 0;
  part("count").textContent = isLost ? "The job of this link is not in this review." : `${waiting.length} of ${jobs.length} jobs, worst first.`;
  part("rows").replaceChildren();
  showMore();
  if (state.has("job")) part("rows").querySelector("details")?.setAttribute("open", "");
}

/** @param {Event} event */
function takeForm(event) {
  const address = `#${new URLSearchParams(fields.filter((field) => field.value).map((field) => [field.name, field.value]))}`;
  // A word that is being typed is one step back, not one for each letter.
  const isTyping = event.target === fields[0] && new URLSearchParams(location.hash.slice(1)).has("q");
  history[isTyping ? "replaceState" : "pushState"](null, "", address);
  draw();
}

function follow() {
  draw();
  if (location.hash.length > 1) part("count").scrollIntoView();
}

form.querySelector("[name=day]")?.append(...data.days.map((day) => new Option(day)));
form.addEventListener("input", takeForm);
form.addEventListener("submit", (event) => event.preventDefault());
part("more").addEventListener("click", showMore);
addEventListener("hashchange", follow);
follow();
