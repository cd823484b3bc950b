import assert from "node:assert/strict";
import { test } from "node:test";

import { answer, click, enter, idle, run, visit } from "./browser.js";

/** @import { Page } from "playwright-core" */

const SUMS = "sums = parallelize(1 to 100, 4) |> map(n => (n % 5, n)) |> reduceByKey(_ + _, 2)";

/** @type {(page: Page) => Promise<string[]>} */
const states = (page) => page.locator(".stage .state").allTextContents();

test("stages wait, run and are done, and a killed executor's task runs again", async () => {
  const page = await visit();
  await run(page, `${SUMS}\n:step sums\n:tasks 0`);
  const tasks = page.locator(".cell", { hasText: ":tasks 0" });
  const before = await tasks.innerText();
  assert.deepEqual(await states(page), ["", ""]);
  await click(page, "Next stage");
  await click(page, "Next task");
  assert.deepEqual(await states(page), ["running", "waiting"]);
  await page.keyboard.press("s");
  assert.deepEqual(await states(page), ["done", "running"]);

  await click(page, /^Kill executor 1/);
  await idle(page);
  assert.deepEqual(await states(page), ["lost", "running"]);
  assert.deepEqual(await page.locator(".task.lost title").allTextContents(), Array(2).fill("partition 1 on executor 1: lost"));
  await page.keyboard.press("t");
  assert.match(await page.locator(".events").innerText(), /partition 1 was lost with its executor/);
  await page.keyboard.press("t");
  assert.match(await page.locator(".events").innerText(), /FetchFailed/);
  await page.keyboard.press("s");
  assert.match(await page.locator(".events").innerText(), /submitMissingTasks\(0\): attempt 1, partitions \[1\]/);
  await page.keyboard.press("End");
  assert.deepEqual(await states(page), ["done", "done"]);
  assert.equal(await page.locator(".task.again").count(), 3);
  assert.match(await page.locator(".result").innerText(), /0\s+1050[^]*5 rows/);
  assert.match(before, /4 tasks/);
  assert.match(await tasks.innerText(), /5 tasks/);
  assert.equal(await answer(page, "sums.values.sum()"), "5050.0");
});

test("a skipped stage can be lost too, and a fault at an earlier event replaces later ones", async () => {
  const page = await visit();
  await run(page, `${SUMS}\nsums.count()\n:step sums`);
  await click(page, "Next stage");
  assert.deepEqual(await states(page), ["skipped", "running"]);
  await click(page, /^Kill executor 0/);
  await click(page, /^Kill executor 3/);
  await idle(page);
  assert.equal(await page.locator("[data-stage='2'] .task.lost").count(), 2);
  await click(page, "Start");
  await page.getByLabel("Another fault").fill("fail sums 0 4");
  await page.keyboard.press("Enter");
  await idle(page);
  await click(page, "End");
  assert.deepEqual(await states(page), ["skipped", "failed"]);
  assert.match(await page.locator(".diagnostic").innerText(), /failed 4 times/);
});

test("the stepper is in view after a script, and has the keys after an entry", async () => {
  const page = await visit({ viewport: { width: 1920, height: 1080 } });
  await page.getByLabel("Example").selectOption("kill an executor");
  await idle(page);
  const [kills, results] = [await page.locator(".executors").boundingBox(), await page.locator("#results").boundingBox()];
  assert.ok(kills && results && kills.y + kills.height <= results.y + results.height);
  await page.keyboard.press("s");
  assert.match(await page.locator(".events").innerText(), /submitMissingTasks/);
  const shown = await enter(page, ":step parallelize(1 to 4)");
  await page.keyboard.press("End");
  assert.deepEqual(await shown.locator(".stage .state").allTextContents(), ["done"]);
});
