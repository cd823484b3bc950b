// A lesson: the exercises and the talk, with a keyboard and on a phone by touch alone.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

import { answer, choose, click, idle, isInSight, PHONE, run, textOf, visit } from "../browser.js";

/** @import { Page } from "playwright-core" */

const EXERCISES = "../examples/exercises";
const PROJECTOR = { viewport: { width: 1280, height: 720 } };

/** @type {(page: Page, name: string | RegExp) => Promise<void>} */
const tap = async (page, name) => {
  await page.getByRole("button", { name, exact: true }).tap();
  await idle(page);
};

test("each exercise gives a hint, and then shows that it is solved", async () => {
  const page = await visit(PHONE);
  for (const file of readdirSync(`${EXERCISES}/solutions`)) {
    const name = file.replace(".txt", "");
    await choose(page, name.replaceAll("-", " "));
    assert.ok(await isInSight(page.locator(".cell h2")), name);
    await tap(page, "Run");
    assert.ok(await isInSight(page.locator(".hint")), name);
    const solution = readFileSync(`${EXERCISES}/solutions/${file}`, "utf8");
    const script = readFileSync(`${EXERCISES}/${name}.rddsh`, "utf8").replace(/(?<=Your part:\n)(.+\n)+/, solution);
    await page.getByRole("textbox", { name: "Script" }).tap();
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.insertText(script);
    await tap(page, "Run");
    assert.ok(await isInSight(page.locator("pre.text", { hasText: "Solved." })), name);
    assert.equal(await page.locator(".cm-lintRange, .cm-lint-marker, .diagnostic").count(), 0, name);
  }
});

test("on a phone the prompt completes and has its history, and a stage's reason can be read", async () => {
  const page = await visit(PHONE);
  await page.getByRole("textbox", { name: "Prompt" }).tap();
  await page.keyboard.insertText(":stages cou");
  await tap(page, "Complete");
  await page.getByRole("option", { name: "counts" }).tap();
  await tap(page, "Run the entry");
  const reason = page.getByText("has no partitioner");
  await reason.waitFor();
  await idle(page);
  assert.ok(await isInSight(reason));
  await tap(page, "Earlier entry");
  assert.equal(await textOf(page, "Prompt"), ":stages counts");
});

for (const [device, options] of Object.entries({ projector: PROJECTOR, phone: PHONE })) {
  test(`on a ${device} with large text, a talk skips nothing, and can go back`, async () => {
    const page = await visit(options);
    /** @type {(key: string, name: string | RegExp) => Promise<void>} */
    const turn = (key, name) => (options === PHONE ? tap(page, name) : page.keyboard.press(key).then(() => idle(page)));
    await choose(page, "talk");
    for (const name of ["Larger text", "Larger text", "Present"]) await click(page, name);
    await idle(page);
    for (let next = page.getByRole("button", { name: /^Next \d/ }); await next.isVisible(); ) {
      const [slides, gap] = await page.locator("#results").evaluate((results) => [
        results.querySelectorAll(".slide").length,
        (results.lastElementChild?.getBoundingClientRect().bottom ?? 0) - results.getBoundingClientRect().bottom,
      ]);
      await turn("PageDown", /^Next \d/);
      if (gap > 10) assert.equal(await page.locator(".slide").count(), slides);
    }
    const last = page.getByText("Make rows few before they move").last();
    assert.ok(await isInSight(page.locator("#results").locator(last)));
    while (await page.locator(".slide").last().isVisible()) await turn("PageUp", "Previous step");
    await turn("PageDown", /^Next \d/);
    assert.ok(await page.locator(".slide").last().isVisible());
  });
}

test("Page Down closes an enlarged picture, and a stepper in a talk has the keys", async () => {
  const page = await visit(PROJECTOR);
  await run(page, "// Steps:\n// 1. draw\n//    it\n// 2. step\n:dag parallelize(1 to 4)\n:step parallelize(1 to 4)");
  assert.deepEqual(await page.locator(".cell > p").allInnerTexts(), ["Steps:", "1. draw it", "2. step"]);
  await click(page, "Present");
  await click(page, "Enlarge");
  await page.keyboard.press("PageDown");
  await idle(page);
  assert.equal(await page.locator("dialog[open], .stepper").count(), 0);
  await page.keyboard.press("PageDown");
  await idle(page);
  await page.keyboard.press("End");
  assert.deepEqual(await page.locator(".stage .state").allTextContents(), ["done"]);
});

test("text in the examples' pictures has 11 pixels on a projector", async () => {
  const page = await visit(PROJECTOR);
  for (const name of ["follow the rows", "an event log", "kill an executor", "pagerank"]) {
    await choose(page, name);
    const scales = await page.locator("figure img, .graph svg").evaluateAll((pictures) =>
      pictures.map((it) => it.clientWidth / Number(it.getAttribute("width") ?? it.getAttribute("viewBox")?.split(" ")[2])),
    );
    assert.ok(scales.length > 0 && scales.every((scale) => 12 * scale >= 11), `${name}: ${scales.join(" ")}`);
  }
});

test("three stages, a plan and a timeline fit beside the script, and a wider picture says that it scrolls", async () => {
  const page = await visit(PROJECTOR);
  const isCut = (/** @type {Element} */ frame) => frame.scrollWidth > frame.clientWidth;
  for (const name of ["a slow query", "an event log", "one slow task", "1 count the stages"]) {
    await choose(page, name);
    if (name.startsWith("1")) await answer(page, ":dag lengths");
    assert.ok((await page.locator("figure").count()) > 0, name);
    for (const frame of await page.locator("figure .scrolls").all()) assert.equal(await frame.evaluate(isCut), false, name);
  }
  assert.equal((await page.locator(".more").last().boundingBox())?.width, 0);
  await answer(page, ":dag lengths.map(_.swap).groupByKey()");
  assert.ok(((await page.locator(".more").last().boundingBox())?.width ?? 0) > 100);
});

test("on a phone, all the stages are in sight when an executor is killed", async () => {
  const page = await visit(PHONE);
  await choose(page, "kill an executor");
  for (let stage = 0; stage < 4; stage++) await tap(page, "Next stage");
  await tap(page, /^Kill executor 1/);
  assert.deepEqual(await page.locator(".stage .state").allTextContents(), ["lost", "lost", "lost", "running"]);
  for (const box of await page.locator(".stage > rect").all()) assert.ok(await isInSight(box));
});

test("Run shows the result that an edit has changed", async () => {
  const page = await visit(PROJECTOR);
  const script = (/** @type {number} */ n) => `n = ${n}\n${"List(1, 2, 3)\n".repeat(9)}n * 111\n${"List(4, 5)\n".repeat(9)}`;
  await run(page, script(1));
  await run(page, script(7));
  assert.ok(await isInSight(page.getByText("777")));
});

test("Python is named once, with a link to the table, and help names nothing that a page lacks", async () => {
  const page = await visit();
  await run(page, "from pyspark import SparkContext\nsc = SparkContext()\nfor x in sc.range(3).collect():\n    print(x)");
  assert.match(await page.locator(".diagnostic").innerText(), /a Python program/);
  await click(page, ":help pyspark");
  await page.getByRole("cell", { name: "a.toDouble / b" }).waitFor();
  const tooMuch = ":set memory 1M\nparallelize(1 to 100000000).collect()";
  for (const entry of [":help", "exit", "quit()", ":help sys.exit", ":set", tooMuch, "stdin()"]) {
    assert.doesNotMatch(await answer(page, entry), / --[a-z]|TMPDIR|:quit|Ctrl-D/, entry);
  }
});
