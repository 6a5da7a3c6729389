/* global clock, data, dateOf, element, heat, jobs, row, runsIn, windowsOf */

// The filter, the heat map and the list. The address holds all their state, so it outlasts a reload, Back and sharing.

const ROWS_AT_ONCE = 50;
const SHADES = 5;

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const form = /** @type {HTMLFormElement} */ (part("filter"));
const fields = /** @type {HTMLInputElement[]} */ ([...form.elements]);
const kinds = new Map(Object.entries(data.kinds).map(([kind, positions]) => [kind, new Set(positions.map((at) => jobs[at]))]));
/** @type {Job[]} */
let waiting = [];
let heatMapShows = "";

const address = () => new URLSearchParams(location.hash.slice(1));

/**
 * The present address with some parts changed. An empty value removes its part.
 * @param {Record<string, string>} changes
 */
function addressWith(changes) {
  const parts = Object.entries({ ...Object.fromEntries(address()), ...changes });
  return `#${new URLSearchParams(parts.filter(([, value]) => value))}`;
}

/**
 * @param {string} words
 * @param {string} href
 */
const link = (words, href) => Object.assign(element("a", "", words), { href });

/** What the address asks for. `obstacle` says why this page cannot answer it. */
function question() {
  const [q, show, day, from, until, name, job] = ["q", "show", "day", "from", "until", "zone", "job"].map((key) => address().get(key) ?? "");
  const named = data.zones.find((zone) => zone.name === name);
  const zone = named ?? data.zones[0];
  const days = zone.days.filter(([own]) => !day || dateOf(own) === day);
  const [first, last] = [0, -1].map((index) => zone.days.at(index)?.[0]);
  const obstacles = [
    name && !named && `This page has no times in ${name}.`,
    days.length === 0 && `This page covers ${first} to ${last}, and not ${day}.`,
    [from, until].some((time) => time && !/^([01]\d|2[0-3]):[0-5]\d$/.test(time)) && "A time in this link is not like 02:30.",
  ];
  return { q, show, day, from, until, zone, days, job, isTimed: Boolean(day || from || until), obstacle: obstacles.find(Boolean) || "" };
}

/** @typedef {ReturnType<typeof question>} Question */

/** @param {Question} asked */
function matching({ q, show }) {
  const words = q.toLowerCase().split(" ").filter(Boolean);
  return jobs.filter((job) => words.every((word) => job.searched.includes(word)) && (kinds.get(show)?.has(job) ?? true));
}

/**
 * @param {Question} asked
 * @param {Job[]} chosen
 */
function inWindow({ zone, days, from, until, isTimed }, chosen) {
  const windows = windowsOf(zone, days, from, until);
  return isTimed ? chosen.filter((job) => windows.some((window) => runsIn(job, window))) : chosen;
}

/**
 * @param {Question} asked
 * @param {Job[]} chosen
 */
function drawHeatMap({ q, show, day, zone, days }, chosen) {
  const shows = JSON.stringify([q, show, day, zone.name]);
  if (shows === heatMapShows) return;
  heatMapShows = shows;
  const counts = heat(days.length ? chosen : [], zone, days);
  const most = Math.max(...counts);
  const others = addressWith({ from: "", until: "", job: "" }).replace(/[^#]$/, "$&&");
  const cells = counts.flatMap((count, minute) => {
    const shade = 1 + Math.round((Math.log(count) / Math.log(Math.max(most, 4))) * (SHADES - 1));
    const look = { className: `s${shade}`, title: `${clock(minute)}: ${count}`, tabIndex: -1 };
    const cell = count ? Object.assign(link("", `${others}from=${clock(minute)}`), look) : element("i", "");
    return minute % 60 ? [cell] : [element("span", "", minute % 180 ? "" : clock(minute).slice(0, 2)), cell];
  });
  const scale = Array.from({ length: 6 }, (_, index) => element("b", "", `:${index}0`));
  part("heat").replaceChildren(element("span", ""), ...scale, ...cells);
  const whose = q || show ? "Starts of the jobs that were found" : "Starts";
  const legend = `${whose}, in ${zone.name}, ${day || "each minute on its busiest day"}; up to ${most} in a minute. Choose a cell to see its jobs.`;
  const peak = data.peak ? [" The peak of the whole review is ", link(data.peak, "#show=peak"), "."] : [];
  part("legend").replaceChildren(legend, ...peak);
}

/**
 * @param {Question} asked
 * @param {Job[]} chosen
 * @param {Job[]} found
 */
function countInWords(asked, chosen, found) {
  if (asked.obstacle) return [`${asked.obstacle} `, element("code", "", "cronlint list --from"), " answers for any time."];
  const count = `${found.length} of ${jobs.length} jobs`;
  const isLost = asked.job && !found.some((job) => job.anchor === asked.job);
  const lost = isLost ? " The job of this link is not among them." : "";
  if (!asked.isTimed) return [`${count}, worst first.${lost}`];
  const end = asked.until ? ` up to but excluding ${asked.until}` : "";
  const time = asked.from && !asked.until ? ` at ${asked.from}` : `${asked.from && ` from ${asked.from}`}${end}`;
  const day = asked.day ? asked.days[0][0] : "some day";
  const unfixed = chosen.filter((job) => kinds.get("unfixed")?.has(job)).length;
  const others = link(`${unfixed} more`, addressWith({ show: "unfixed", day: "", from: "", until: "", job: "" }));
  const doubt = unfixed ? [" The files do not fix the start times of ", others, ", which may run then too."] : [];
  return [`${count} run on ${day}${time}, ${asked.zone.name} time.${lost}`, ...doubt];
}

/**
 * @param {number} count
 * @returns {HTMLElement[]} The new rows.
 */
function showMore(count) {
  const rows = waiting.splice(0, count).map((job) => row(job, () => addressWith({ job: job.anchor })));
  part("rows").append(...rows);
  part("more").hidden = waiting.length === 0;
  return rows;
}

/** @param {Question} asked */
function fillForm({ zone }) {
  const days = zone.days.map(([day]) => new Option(day, dateOf(day)));
  form.querySelector("[name=day]")?.replaceChildren(new Option("any day", ""), ...days);
  for (const field of fields) {
    const value = address().get(field.name) ?? "";
    if (field.value !== value) field.value = value;
  }
}

/** @returns {HTMLElement} Where a reader goes on: the linked job, or else the count. */
function draw() {
  const asked = question();
  fillForm(asked);
  const chosen = matching(asked);
  drawHeatMap(asked, chosen);
  const found = asked.obstacle ? [] : inWindow(asked, chosen);
  part("count").replaceChildren(...countInWords(asked, chosen, found));
  const linked = found.findIndex((job) => job.anchor === asked.job);
  waiting = [...found];
  part("rows").replaceChildren();
  const opened = showMore(Math.max(ROWS_AT_ONCE, linked + 1))[linked];
  opened?.setAttribute("open", "");
  return opened?.querySelector("summary") ?? part("count");
}

/** @param {Event} event */
function takeForm(event) {
  const values = Object.fromEntries(fields.map((field) => [field.name, field.value]));
  // A word that is being typed is one step back, not one for each letter.
  const isTyping = event.target === fields[0] && address().has("q");
  history[isTyping ? "replaceState" : "pushState"](null, "", addressWith({ ...values, job: "" }));
  draw();
}

/** @param {Event} event */
function keepOpenJob({ target }) {
  if (!(target instanceof HTMLDetailsElement) || (!target.open && address().get("job") !== target.id)) return;
  history.replaceState(null, "", addressWith({ job: target.open ? target.id : "" }));
}

function follow() {
  const next = draw();
  if (location.hash.length <= 1) return;
  next.focus({ preventScroll: true });
  next.scrollIntoView();
}

form.querySelector("[name=zone]")?.append(...data.zones.map(({ name }, index) => new Option(name, index ? name : "")));
for (const option of form.querySelectorAll("[name=show] option")) {
  if (kinds.get(option.getAttribute("value") ?? "")?.size === 0) option.setAttribute("disabled", "");
}
form.addEventListener("input", takeForm);
form.addEventListener("submit", (event) => event.preventDefault());
part("rows").addEventListener("toggle", keepOpenJob, { capture: true });
part("more").addEventListener("click", () => showMore(ROWS_AT_ONCE)[0]?.querySelector("summary")?.focus());
addEventListener("beforeprint", () => showMore(Infinity));
addEventListener("hashchange", follow);
follow();
