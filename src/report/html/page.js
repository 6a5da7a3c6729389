"use strict";

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page lacks #${id}`);
  return found;
}

const words = element("words", HTMLInputElement);
const level = element("level", HTMLSelectElement);
const jobs = [...element("rows", HTMLTableSectionElement).rows].map((row, index) => ({
  row,
  review: element(`job-${index + 1}`, HTMLDetailsElement),
  level: Number(row.dataset.level),
  text: `${row.cells[0].textContent} ${row.cells[1].textContent} ${row.dataset.rules}`.toLowerCase(),
}));

/** @returns {void} */
function filter() {
  const wanted = words.value.toLowerCase().split(/\s+/);
  for (const job of jobs) {
    const matches = job.level >= Number(level.value) && wanted.every((word) => job.text.includes(word));
    job.row.hidden = job.review.hidden = !matches;
  }
  element("count", HTMLOutputElement).value = `${jobs.filter((job) => !job.row.hidden).length} of ${jobs.length} shown`;
}

/**
 * @param {string} hash
 * @returns {void}
 */
function reveal(hash) {
  const review = document.getElementById(hash.slice(1));
  if (!(review instanceof HTMLDetailsElement)) return;
  review.hidden = false;
  review.open = true;
}

element("filter", HTMLElement).hidden = false;
words.addEventListener("input", filter);
level.addEventListener("change", filter);
addEventListener("click", ({ target }) => target instanceof HTMLAnchorElement && reveal(target.hash));
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("beforeprint", () => {
  const closed = jobs.map((job) => job.review).filter((review) => !review.open);
  for (const review of closed) review.open = true;
  addEventListener("afterprint", () => closed.forEach((review) => (review.open = false)), { once: true });
});
filter();
reveal(location.hash);
