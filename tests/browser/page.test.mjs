// The HTML report in real Chromium. `CRONLINT` names the program and `CHROMIUM` the browser.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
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

const NOW = ["--now", "2026-10-22T10:00:00Z"];

function project(files) {
  const root = mkdtempSync(join(scratch, "project-"));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  return root;
}

const ask = (root, ...words) => JSON.parse(spawnSync(program, [...words, "--format", "json", ...NOW], { cwd: root }).stdout);

function review(root, ...words) {
  const file = join(mkdtempSync(join(scratch, "page-")), "review.html");
  execFileSync(program, ["review", "--format", "html", "-o", file, ...NOW, ...words], { cwd: root });
  return file;
}

function report(tables) {
  const files = Object.entries(tables).map(([name, text]) => [`cron.d/${name}`, text]);
  return review(project(Object.fromEntries(files)), "--dialect", "debian", "--tz", "UTC", "cron.d");
}

const cronJob = (name, schedule, zone) => `apiVersion: batch/v1
kind: CronJob
metadata: {name: ${name}, namespace: shop}
spec:
  schedule: "${schedule}"
  timeZone: ${zone}
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}
`;
const timer = (name, settings) => ({
  [`units/${name}.timer`]: `[Timer]\n${settings}\n[Install]\nWantedBy=timers.target\n`,
  [`units/${name}.service`]: `[Service]\nExecStart=/opt/${name}\n`,
});

// Berlin's clocks go back on the Sunday of this week, and New York's a week later.
const MIXED = {
  ".git/HEAD": "",
  "cronlint.toml": 'dialect = "debian"\n',
  "db/cron.d/db": "0 2 * * 0 root /opt/vacuum\n# cronlint: runtime=90m\n0 1 * * * root /opt/dump\n0 3 * * * root /opt/after\n0 2 * * * root /opt/stats\n",
  "web/cron.d/web": [..."abcde"].map((name) => `30 5 * * * root /opt/${name}\n`).join("") + "*/20 23 * * 6 root /opt/late\n",
  "berlin.yaml": cronJob("berlin", "30 2 * * *", "Europe/Berlin"),
  "tokyo.yaml": cronJob("tokyo", "0 15 * * 0", "Asia/Tokyo"),
  ...timer("minutely", "OnCalendar=*:*:30"),
  ...timer("interval", "OnBootSec=1min\nOnUnitActiveSec=1min"),
};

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
  await page.getByRole("link", { name: "Clear" }).click();
  await page.locator('#heat [title^="09:40"]').click();
  await shows(page, 1);
  await page.getByLabel("Running on").selectOption("Sat 2026-10-24");
  await shows(page, 0);
  await page.getByLabel("From").fill("23:00");
  await page.getByLabel("Until").fill("10:00");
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

test("a window has the jobs of `list`, in each zone and across a clock change", async () => {
  const root = project(MIXED);
  const file = review(root, "--tz", "America/New_York");
  const page = await open(file);
  const windows = [
    ["America/New_York", "2026-10-25", "02:00", "03:00", "2026-10-25T02:00-04:00", "2026-10-25T03:00-04:00"],
    ["America/New_York", "2026-10-25", "02:29", "", "2026-10-25T02:29-04:00", "2026-10-25T02:30-04:00"],
    ["America/New_York", "2026-10-25", "02:30", "", "2026-10-25T02:30-04:00", "2026-10-25T02:31-04:00"],
    ["America/New_York", "2026-10-24", "23:30", "01:00", "2026-10-24T23:30-04:00", "2026-10-25T01:00-04:00"],
    ["Europe/Berlin", "2026-10-25", "02:45", "03:00", "2026-10-25T02:45+02:00", "2026-10-25T03:00+01:00"],
    ["Asia/Tokyo", "2026-10-21", "", "", "2026-10-21T00:00+09:00", "2026-10-22T00:00+09:00"],
    ["UTC", "2026-10-29", "09:00", "09:31", "2026-10-29T09:00Z", "2026-10-29T09:31Z"],
  ];
  for (const [zone, day, from, until, first, end] of windows) {
    const listed = ask(root, "list", "--tz", "America/New_York", "--from", first, "--until", end).jobs;
    await page.goto(`${pathToFileURL(file)}#${new URLSearchParams({ zone, day, from, until })}`);
    await page.reload();
    const expected = listed.map((job) => [job.namespace, job.name].filter(Boolean).join("/"));
    assert.deepEqual((await names(page)).sort(), expected.sort(), `${zone} ${day} ${from}`);
    assert.match(await page.getByRole("status").textContent(), new RegExp(`${zone} time.*do not fix the start times of 1 more`));
  }
  await page.getByRole("link", { name: "1 more" }).click();
  await shows(page, 1);
  assert.deepEqual(await names(page), ["interval.timer"]);
});

test("a day that the page does not cover is no clear window", async () => {
  const page = await open(review(project(MIXED)), "#day=2026-12-24&from=02:00");
  assert.match(await page.getByRole("status").textContent(), /^This page covers Wed 2026-10-21 to Thu 2026-10-29, and not 2026-12-24/);
});

test("the peak and its jobs are those of `fleet`, also for one folder", async () => {
  const root = project(MIXED);
  for (const path of [".", "db"]) {
    const { peak, hot_spots: [worst] } = ask(root, "fleet", "--tz", "UTC", path);
    const page = await open(review(root, "--tz", "UTC", path));
    await page.getByRole("link", { name: `${peak.starts} starts in one second` }).click();
    await shows(page, worst.jobs.length);
    assert.deepEqual((await names(page)).sort(), worst.jobs.map((job) => job.name).sort());
  }
});

test("the heat map follows the filter and the zone", async () => {
  const page = await open(review(project(MIXED), "--tz", "UTC"), "#q=web/");
  const cells = () => page.locator("#heat a").evaluateAll((all) => all.map((cell) => cell.title));
  assert.deepEqual(await cells(), ["05:30: 5", "23:00: 1", "23:20: 1", "23:40: 1"]);
  await page.getByLabel("Zone").selectOption("Asia/Tokyo");
  assert.deepEqual(await cells(), ["08:00: 1", "08:20: 1", "08:40: 1", "14:30: 5"]);
  await page.locator('#heat [title^="14:30"]').click();
  await shows(page, 5);
});

test("every line that can be copied lints clean, and the others say what to decide", async () => {
  const tables = {
    newline: "17 3 * * * root /opt/a",
    percent: "* 4 * * * root /opt/b $(date +%F)\n",
    sixth: "10 4 * * * * root /opt/c",
    userless: "10 4 * * * /opt/d\n",
    hour: "10 25 * * * root /opt/e $(date +%F)\n",
  };
  const page = await open(report(tables));
  const copied = {};
  for (const name of Object.keys(tables)) {
    const job = page.locator(".job", { has: page.locator("summary", { hasText: `cron.d/${name}:1` }) });
    await job.locator("summary").click();
    await job.getByRole("heading", { name: "Verify" }).waitFor();
    const lines = await job.locator(".after").allTextContents();
    assert.equal(lines.length + (await job.locator(".decisions").count()), 1, name);
    if (lines.length) copied[`cron.d/${name}`] = lines[0].replace(/\n?$/, "\n");
  }
  assert.deepEqual(Object.keys(copied), ["cron.d/newline", "cron.d/percent"]);
  assert.deepEqual(ask(project(copied), "--dialect", "debian", "--min-severity", "warning").findings, []);
});

test("the next clock change leads to its job", async () => {
  const page = await open(review(project(MIXED), "--tz", "UTC"));
  assert.match(await page.locator("#clock").textContent(), /Sun 2026-10-25.*doubled shop\/berlin/s);
  await page.locator("#clock a").click();
  await page.locator(".job[open] > summary:focus", { hasText: "shop/berlin" }).waitFor();
});

test("a fleet is searched by host and owner, and one link holds the filter and an open job", async () => {
  const host = (name) => ({ [`${name}/etc/cron.d/a`]: "7 4 * * * root /opt/a\n# cronlint: owner=billing\n9 4 * * * root /opt/b\n" });
  const file = review(project({ ...host("db1"), ...host("web1") }), "--fleet", ".");
  const page = await open(file, "#q=billing");
  assert.deepEqual(await names(page), ["db1/b", "web1/b"]);
  await page.getByLabel("Find").fill("web1");
  await page.locator(".job > summary").last().click();
  const again = await open(file, await page.getByRole("link", { name: "Link to this job" }).getAttribute("href"));
  assert.deepEqual(await names(again), ["web1/a", "web1/b"]);
  assert.deepEqual(await again.locator(".job[open] > summary b").allTextContents(), ["web1/b"]);
});

test("focus follows Show more, and printing has every row", async () => {
  const page = await open(report({ jobs: Array.from({ length: 120 }, (_, job) => `${job % 60} ${job % 7} * * * root /opt/task-${job}\n`).join("") }));
  await page.getByRole("button", { name: "Show more" }).click();
  assert.equal(await page.locator(".job:nth-child(51) > summary:focus").count(), 1);
  await page.pdf();
  assert.equal((await names(page)).length, 120);
});
