"use strict";
/* exported data, jobs, element, row */

// Unpacks the data, and draws one job. Users' text only ever becomes text nodes.

/**
 * A number in these shapes is a position in the pool, unless it is a line, a level or a count.
 * @typedef {[path: number, line: number]} Place
 * @typedef {[said: number[], place: Place, line: number[]]} PackedFinding
 * @typedef {[verdict: number, facts: number, findings: number[]]} PackedCheck
 * @typedef {[rules: number, place: Place, before: number, after: number]} PackedChange
 * @typedef {[anchor: string, shown: number[], place: Place, level: number, starts: number[], hosts: number,
 *   runtime: number, checks: number[], changes: PackedChange[], decisions: number[], verify: number[]]} PackedJob
 * @typedef {[name: string, midnight: number]} Day
 * @typedef {{name: string, days: Day[], offsets: [from: number, offset: number][]}} Zone
 * @typedef {ReturnType<typeof unpack>} Job
 */

/** @type {{zones: Zone[], peak: ?string, kinds: Record<string, number[]>, headings: string[], jobs: PackedJob[], pool: any[]}} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
const LEVELS = ["", "note", "warning", "error"];

/** @type {(position: number) => string} */
const text = (position) => data.pool[position];

/** @type {(place: Place) => string} */
const where = ([path, line]) => `${text(path)}:${line}`;

/** @param {PackedJob} packed */
function unpack([anchor, shown, place, level, starts, hosts, runtime, checkPositions, changes, decisions, verify]) {
  const [name, user, command, schedule, next, reason, state, owner, ...surroundings] = shown.map(text);
  /** @type {PackedCheck[]} */
  const checks = checkPositions.map((position) => data.pool[position]);
  const rules = checks.flatMap(([, , findings]) => findings.map((finding) => text(data.pool[finding][0][1])));
  const searched = [name, where(place), user, command, schedule, ...surroundings, ...rules].join("\n").toLowerCase();
  const words = { name, user, command, schedule, next, reason, state, owner, searched };
  return { ...words, anchor, place, level, starts, hosts, runtime, checks, changes, decisions, verify };
}

const jobs = data.jobs.map(unpack);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** @param {string} words In which backticks mark code. */
function sentence(words) {
  const parts = words.split("`");
  return parts.length % 2 === 0 ? [words] : parts.map((part, index) => (index % 2 ? element("code", "", part) : part));
}

/**
 * @param {string} verdict
 * @param {string} [words] Instead of the verdict's name.
 */
function badge(verdict, words) {
  return element("span", `badge ${verdict.replace(" ", "-")}`, words || verdict);
}

/** @param {HTMLElement} block */
function withCopyButton(block) {
  const button = element("button", "", "Copy");
  button.addEventListener("click", async () => {
    getSelection()?.selectAllChildren(block);
    const isCopied = await navigator.clipboard?.writeText(block.textContent ?? "").then(() => true, () => false);
    button.textContent = isCopied ? "Copied" : "Selected";
  });
  return element("div", "copy", block, button);
}

/** @param {PackedFinding} packed */
function finding([said, place, line]) {
  const [severity, rule, message, help] = said.map(text);
  const [before, inside, after] = line.map(text);
  return element(
    "div",
    `finding ${severity}`,
    element("p", "", element("b", "", `${severity}[${rule}] `), element("small", "", where(place))),
    element("p", "", ...sentence(message)),
    element("pre", "", before, element("mark", "", inside), after),
    element("p", "dim", ...sentence(help)),
  );
}

/** @param {PackedChange} packed */
function change([rules, place, before, after]) {
  const masked = text(after).includes("***") ? " Put the secret back in place of ***." : "";
  return [
    element("p", "", `At ${where(place)}, for ${text(rules)}.${masked}`),
    element("pre", "before", element("del", "", text(before))),
    withCopyButton(element("pre", "after", text(after))),
  ];
}

/**
 * @param {PackedCheck} packed
 * @param {number} index
 */
function check([verdict, facts], index) {
  const list = element("dl", "");
  /** @type {number[]} */
  const pairs = data.pool[facts];
  for (let at = 0; at < pairs.length; at += 2) {
    const [label, isVerbatim] = data.pool[pairs[at]];
    const value = text(pairs[at + 1]);
    list.append(element("dt", "", label), element("dd", "", ...(isVerbatim ? [element("code", "", value)] : sentence(value))));
  }
  return element("section", "", element("h3", "", `${data.headings[index]} `, badge(text(verdict))), list);
}

/** @param {Job} job */
function repair({ changes, decisions, level }) {
  if (decisions.length) {
    const items = decisions.map((decision) => element("li", "", ...sentence(text(decision))));
    return [element("h3", "", "To decide"), element("p", "", "No edit that was tried mends this job."), element("ul", "decisions", ...items)];
  }
  if (changes.length === 0) return [];
  return [element("h3", "", level > 1 ? "Changes, linted again" : "Changes, as advice"), ...changes.flatMap(change)];
}

/**
 * @param {Job} job
 * @param {string} href
 */
function runbook(job, href) {
  const findings = job.checks.flatMap(([, , positions]) => positions.map((position) => finding(data.pool[position])));
  const commands = job.verify.map((part, index) => text(part) + (index % 2 ? "\n" : "")).join("");
  return element(
    "div",
    "runbook",
    ...findings,
    ...repair(job),
    element("div", "checks", ...job.checks.map(check)),
    element("h3", "", "Verify"),
    withCopyButton(element("pre", "", commands.trimEnd())),
    element("p", "", Object.assign(element("a", "", "Link to this job"), { href })),
  );
}

/**
 * Its runbook is drawn when it is first opened.
 * @param {Job} job
 * @param {() => string} address Its own, with the filter of the moment.
 */
function row(job, address) {
  const mark = job.level ? badge(LEVELS[job.level], job.state) : "";
  const people = [job.user && `as ${job.user}`, job.owner && `owner ${job.owner}`].filter(Boolean).join(", ");
  const state = job.reason ? element("span", "stopped", "Does not run: ", ...sentence(job.reason)) : job.next && `Next ${job.next}`;
  const summary = element(
    "summary",
    "",
    element("span", "", element("b", "", job.name), " ", mark, element("small", "", where(job.place))),
    element("span", "", job.schedule, element("small", "", state)),
    element("span", "", element("code", "clipped", job.command), element("small", "", people)),
  );
  const details = Object.assign(element("details", "job", summary), { id: job.anchor });
  details.addEventListener("toggle", () => details.append(runbook(job, address())), { once: true });
  return details;
}
