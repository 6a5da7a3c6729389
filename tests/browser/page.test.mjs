// The HTML report in real Chromium. `CRONLINT` names the program and `CHROMIUM` the browser.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const program = resolve(process.env.CRONLINT ?? "target/debug/cronlint");
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
const scratch = mkdtempSync(join(tmpdir(), "cronlint-page-"));
after(() => browser.close().then(() => rmSync(scratch, { recursive: true })));

const TABLE = `17 3 * * * root rsync -a /srv/mail/ vault:mail
17 3 * * * root rsync -a /srv/wiki/ vault:wiki
40 9 * * 0 web /opt/digest --to '<img src=x onerror=alert(1)></script>'
5 4 * * * root mysqldump -phunter22 shop &> /backup/$(date +\\%F).sql; source /etc/done
`;

function report(files) {
  const root = mkdtempSync(join(scratch, "project-"));
  mkdirSync(join(root, "cron.d"));
  Object.entries(files).forEach(([name, text]) => writeFileSync(join(root, "cron.d", name), text));
  const options = ["--dialect", "debian", "--tz", "UTC", "--now", "2026-10-01T10:00:00Z"];
  execFileSync(program, ["review", "--format", "html", "-o", "review.html", ...options, "cron.d"], { cwd: root });
  return join(root, "review.html");
}

async function open(file, hash = "", options = {}) {
  const page = await (await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"], ...options })).newPage();
  page.on("pageerror", (error) => assert.fail(error));
  page.on("dialog", () => assert.fail("a job's text ran as a script"));
  page.on("request", (request) => assert.match(request.url(), /^file:/));
  await page.goto(pathToFileURL(file) + hash);
  return page;
}

const names = (page) => page.locator(".job > summary b").allTextContents();
const shows = (page, count) => page.getByRole("status").filter({ hasText: new RegExp(`^${count} of`) }).waitFor();

test("the filter finds commands and users, and outlasts a reload and Back", async () => {
  const page = await open(report({ jobs: TABLE }));
  await page.getByLabel("Find").fill("vault:wiki");
  assert.deepEqual(await names(page), ["rsync /srv/wiki/"]);
  await page.reload();
  assert.equal(await page.getByLabel("Find").inputValue(), "vault:wiki");
  await page.getByRole("link", { name: "Clear" }).click();
  await shows(page, 4);
  await page.goBack();
  await shows(page, 1);
  await page.getByLabel("Find").fill("web");
  assert.deepEqual(await names(page), ["digest"]);
});

test("the peak, a cell, and a day with a time range lead to their jobs", async () => {
  const page = await open(report({ jobs: TABLE }));
  await page.getByRole("link", { name: "2 starts in one second" }).click();
  await shows(page, 2);
  await page.locator('#heat [title^="09:40"]').click();
  await shows(page, 1);
  await page.getByLabel("Starting on").selectOption("Sat 2026-10-03");
  await shows(page, 0);
  await page.getByLabel("From").fill("23:00");
  assert.equal((await names(page)).length, 4);
});

test("two faults in a line give one corrected line, which can be copied", async () => {
  const page = await open(report({ jobs: "* 4 * * * root /opt/report $(date +%F)\n" }));
  await page.locator("#first a").first().click();
  await page.getByRole("button", { name: "Copy" }).first().click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  assert.equal(await page.locator(".after").count(), 1);
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), /^0 4 \* \* \* root .*\/opt\/report \$\(date \+\\%F\)$/);
});

test("a link keeps its job when another is added", async () => {
  const anchor = await (await open(report({ jobs: TABLE }), "#q=digest")).locator(".job").getAttribute("id");
  const page = await open(report({ jobs: `* 1 * * * root /opt/first\n${TABLE}` }), `#job=${anchor}`);
  assert.deepEqual(await page.locator(".job[open] > summary b").allTextContents(), ["digest"]);
});

test("a dead job has its reason and no next run", async () => {
  const page = await open(report({ "jobs.conf": "17 3 * * * root /opt/backup\n" }), "#show=stopped");
  await page.locator(".job > summary").click();
  await page.getByRole("heading", { name: "Verify" }).waitFor();
  assert.match(await page.locator(".job > summary").textContent(), /Does not run/);
  assert.doesNotMatch(await page.locator(".job").textContent(), /Next/);
});

test("users' text stays text, secrets stay out, and a phone does not scroll sideways", async () => {
  const page = await open(report({ jobs: TABLE }), "", { viewport: { width: 360, height: 740 } });
  for (const summary of await page.locator(".job > summary").all()) await summary.click();
  await page.getByRole("heading", { name: "Verify" }).nth(3).waitFor();
  assert.equal(await page.locator("img").count(), 0);
  assert.match(await page.locator("#rows").textContent(), /<img src=x/);
  assert.doesNotMatch(await page.content(), /hunter22/);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
});

test("2,000 jobs make a small page that says a crowd once and draws only what is shown", async () => {
  const line = (_, job) => `${job < 80 ? "0 0" : `${job % 60} ${job % 23}`} * * * root /opt/task-${job} --quiet\n`;
  const file = report({ jobs: Array.from({ length: 2000 }, line).join("") });
  assert.ok(statSync(file).size < 1_500_000, `${statSync(file).size} bytes`);
  const page = await open(file);
  assert.equal(await page.locator("#first li").count(), 1);
  assert.equal((await names(page)).length, 50);
  await page.getByRole("button", { name: "Show more" }).click();
  assert.equal((await names(page)).length, 100);
});
