import assert from "node:assert/strict";
import { test } from "node:test";

import { choose, click, idle, run, visit } from "../browser.js";

/** @import { Page } from "playwright-core" */

/** Each event from here to the end, with the states of the stages. @type {(page: Page) => Promise<[string, string[]][]>} */
const story = (page) =>
  page.locator(".stepper").evaluate((stepper) => {
    /** @type {[string, string[]][]} */
    const told = [];
    const slider = /** @type {HTMLInputElement} */ (stepper.querySelector("[type=range]"));
    while (slider.value !== slider.max) {
      stepper.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
      const states = Array.from(stepper.querySelectorAll(".stage .state"), (state) => state.textContent);
      told.push([stepper.querySelector(".events p:last-child")?.textContent ?? "", states]);
    }
    return told;
  });

test("wherever an executor is killed, the words agree with the picture", async () => {
  const page = await visit();
  await choose(page, "kill an executor");
  const calm = await story(page);
  const allMapsDone = calm.findIndex(([, states]) => states.slice(0, -1).every((state) => state === "done"));
  for (const event of [allMapsDone, ...calm.map((_, at) => at).filter((at) => at % 17 === 0)]) {
    await click(page, "Run");
    await idle(page);
    await page.getByLabel("Event").fill(String(event + 1));
    await click(page, /^Kill executor 1/);
    await idle(page);
    const told = await story(page);
    for (const [line, states] of told) {
      const whole = /stage (\d) has all its outputs/.exec(line)?.[1];
      if (whole !== undefined) assert.equal(states[Number(whole)], "done", `${event}: ${line}`);
    }
    if (event === allMapsDone) assert.match(told[0]?.[0] ?? "", /partition 1 was lost with its executor/);
    assert.match(await page.locator(".result").innerText(), /port 7[^]*10 rows/);
  }
});

test("a cache fills, is lost and fills again, and a corrupt output is no lost one", async () => {
  const page = await visit();
  await run(page, "a = parallelize(1 to 8, 4).keyBy(_ % 2).cache()\nb = a.reduceByKey(_ + _, 2)\n:step b");
  const cache = page.locator(".cache");
  assert.match(await cache.innerText(), /^a: 0\/4 cached/);
  await click(page, "Next stage");
  await click(page, "Next stage");
  assert.match(await cache.innerText(), /4\/4/);
  await click(page, /^Kill executor 2/);
  await idle(page);
  assert.match(await cache.innerText(), /3\/4/);
  await page.getByLabel("Another fault").fill("corrupt a 0");
  await page.keyboard.press("Enter");
  await idle(page);
  assert.equal(await page.locator(".task.corrupt").count(), 1);
  assert.ok(await page.locator(".result").isHidden());
  await click(page, "Next task");
  assert.deepEqual([await page.locator(".task.corrupt").count(), await page.locator(".stage .task.lost").count()], [0, 2]);
  await click(page, "End");
  assert.match(await cache.innerText(), /4\/4/);
  assert.match(await page.locator(".notes").innerText(), /4 tasks ran again/);
});
