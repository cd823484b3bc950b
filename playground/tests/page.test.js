import assert from "node:assert/strict";
import { test } from "node:test";

import { address, answer, click, downloaded, enter, idle, run, start, textOf, visit } from "./browser.js";

/** @import { Page } from "playwright-core" */

test("it opens on a word count that has run, with its pictures", async () => {
  const page = await visit();
  assert.match(await page.locator("#results table").first().innerText(), /the\s+52/);
  const pictures = await page.locator("figure img").all();
  assert.ok(pictures.length >= 2);
  for (const picture of pictures) {
    await picture.evaluate((/** @type {HTMLImageElement} */ image) => image.decode());
    assert.doesNotMatch((await picture.getAttribute("src")) ?? "", /NaN/);
  }
});

test("every example runs to its end, on a phone, without widening the page", async () => {
  const page = await visit({ viewport: { width: 360, height: 740 }, colorScheme: "dark" });
  const names = await page.locator("optgroup[label=Examples] option").allInnerTexts();
  assert.ok(names.length > 10);
  for (const name of names) {
    await page.getByLabel("Example").selectOption(name);
    await idle(page);
    assert.deepEqual(await page.locator(".diagnostic.error").allInnerTexts(), [], name);
    for (const part of ["html", "#results"]) {
      assert.ok(await page.locator(part).evaluate((it) => it.scrollWidth <= it.clientWidth), `${name}: ${part}`);
    }
  }
});

test("a talk goes on a statement at each key, and the speaker can leave it for the prompt", async () => {
  const page = await visit();
  await page.getByLabel("Example").selectOption("talk");
  await click(page, "Present");
  await idle(page);
  const first = await page.locator("#results").innerText();
  assert.match(first, /How Spark runs your program[^]*lines = textFile/);
  assert.doesNotMatch(first, /landings|pairs =/);
  assert.equal(await answer(page, "boats.count()"), "200");
  while (await page.getByRole("button", { name: /^Next \d/ }).isVisible()) {
    await page.keyboard.press("PageDown");
    await idle(page);
  }
  assert.match(await page.locator("#results").innerText(), /Executor 0 lost[^]*rows are equal[^]*To take home/);
  assert.equal(await page.locator(".diagnostic.error").count(), 0);
  assert.ok(await page.getByRole("button", { name: "The end" }).isDisabled());
});

test("rows are drawn, and traced back to their lines", async () => {
  const page = await visit();
  await page.getByLabel("Example").selectOption("follow the rows");
  await idle(page);
  const picture = await page.locator(".cell", { hasText: ":dag counts rows" }).locator("img").getAttribute("src");
  assert.match(decodeURIComponent(picture ?? ""), /to do is to be/);
  assert.match(await answer(page, ':why textFile("examples/data/harbour.txt").filter(_.contains("gulls"))'), /harbour\.txt:\d/);
});

test("a mistake is marked on its line, and ends the script", async () => {
  const page = await visit();
  await run(page, 'a = "🐟é"\nb = a + "🐟".lenght\nprintln("later")');
  assert.equal(await page.locator(".cm-lintRange-error").innerText(), "lenght");
  assert.match(await page.locator(".diagnostic").innerText(), /line 2[^]*did you mean length/);
  assert.doesNotMatch(await page.locator("#results").innerText(), /later/);
  await run(page, "a = 1\nb = (2 +* 3)");
  assert.match(await page.locator(".diagnostic").innerText(), /line 2/);
});

test("a pasted transcript or program runs, and the clock works", async () => {
  const page = await visit();
  await run(page, "scala> val a = 20\na: Int = 20\n\nscala> a.sise\n");
  assert.equal(await page.locator(".cm-lintRange-error").innerText(), "sise");
  await run(page, 'object Job {\n  def main(args: Array[String]): Unit = print("n" + 1)\n}');
  assert.match(await page.locator("#results").innerText(), /n1/);
  const waited = "System.currentTimeMillis - start >= 30 && start > 1700000000000";
  assert.match(await answer(page, `start = System.currentTimeMillis; Thread.sleep(30); ${waited}`), /true$/);
});

test("the prompt completes, goes on over lines, and keeps its history", async () => {
  const page = await visit();
  await page.keyboard.press("Control+.");
  await page.keyboard.type("counts.getNumP");
  await page.keyboard.press("Tab");
  await page.getByRole("option", { name: "getNumPartitions" }).waitFor();
  // CodeMirror takes no choice from a list that has only just opened.
  await page.waitForTimeout(150);
  await page.keyboard.press("Tab");
  await page.keyboard.type(" *\n");
  await page.locator("#prompt .cm-line").nth(1).waitFor();
  await page.keyboard.type("100\n");
  await page.locator(".entry .shown", { hasText: "300" }).waitFor();
  await page.reload();
  await page.keyboard.press("Control+.");
  await page.keyboard.press("ArrowUp");
  assert.equal(await textOf(page, "Prompt"), "counts.getNumPartitions *\n100");
});

test("an edit survives a reload and another example, and a link holds it", async () => {
  const page = await visit({ permissions: ["clipboard-read", "clipboard-write"] });
  const script = 'println("größe 🐟 " + 6 * 7)';
  await run(page, script);
  await page.getByLabel("Example").selectOption("recovery");
  await page.getByLabel("Example").selectOption("counting words");
  await page.reload();
  assert.equal(await textOf(page, "Script"), script);
  await click(page, "Link");
  await page.getByText("Copied a link").waitFor();
  const link = await page.evaluate(() => navigator.clipboard.readText());

  const other = await visit();
  await run(other, "mine = 1");
  await other.goto(link);
  await other.locator(".shown", { hasText: "größe 🐟 42" }).waitFor();
  await other.getByLabel("Example").selectOption("counting words");
  assert.equal(await textOf(other, "Script"), "mine = 1");

  const cut = await visit({}, link.slice(0, -8));
  assert.match(await cut.getByRole("status").innerText(), /cut short/);
});

test("Stop ends an endless loop, however much it prints, and keeps what ran before", async () => {
  const page = await visit();
  await start(page, "a = parallelize(1 to 10)\nwhile (true) { println(1) }");
  await page.getByText("The rest is not shown").waitFor();
  await click(page, "Stop");
  await idle(page);
  assert.equal(await answer(page, "b = a.sum()"), "b: Double = 55.0");
  await page.keyboard.type("while (true) { b = b }\n");
  await page.locator(".entry").nth(1).waitFor();
  await page.keyboard.press("Escape");
  await idle(page);
  assert.equal(await answer(page, "b + 1"), "56.0");
});

/** The core will throw the next time that it speaks. @type {(page: Page) => Promise<void> | undefined} */
const sabotage = (page) =>
  page.workers().at(-1)?.evaluate(() => {
    TextDecoder.prototype.decode = () => {
      throw new Error("planted by the test");
    };
  });

test("a crash loses no text and no names", async () => {
  const page = await visit();
  await run(page, "a = 41");
  await sabotage(page);
  await page.getByRole("textbox", { name: "Script" }).fill("a = 41 // edited");
  assert.equal(await answer(page, "a + 1"), "42");
  await sabotage(page);
  await click(page, "Run");
  await idle(page);
  assert.match(await page.locator(".diagnostic").innerText(), /cannot go on.*planted by the test/);
  assert.equal(await textOf(page, "Script"), "a = 41 // edited");
  await click(page, "Run");
  await idle(page);
  assert.equal(await answer(page, "a"), "41");
});

test("a script that ended the whole page is kept, and not run again unasked", async () => {
  const page = await visit();
  await start(page, "while (true) { println(1) }");
  await page.getByText("The rest is not shown").waitFor();
  // A page that is killed has no time to store anything more.
  await page.evaluate(() => {
    Storage.prototype.removeItem = () => undefined;
  });
  await page.reload();
  await idle(page);
  assert.match(await page.getByRole("status").innerText(), /waits for Run/);
  assert.equal(await textOf(page, "Script"), "while (true) { println(1) }");
});

test("a second tab runs while the first is busy, and wipes out none of its edits", async () => {
  const first = await visit();
  await first.getByRole("textbox", { name: "Prompt" }).fill("while (true) { println(1) }");
  await first.keyboard.press("Enter");
  await first.getByText("The rest is not shown").waitFor();
  const second = await first.context().newPage();
  await second.goto(address);
  await second.locator("#results table").first().waitFor();
  await click(first, "Stop");

  await first.getByRole("textbox", { name: "Script" }).fill("homework = 1");
  await second.getByText("changed in another tab").waitFor();
  await second.getByRole("textbox", { name: "Script" }).press("End");
  await second.keyboard.type("0");
  await first.getByText("changed in another tab").waitFor();
  await first.reload();
  assert.equal(await textOf(first, "Script"), "homework = 10");
});

test("a core that cannot be fetched is reported", async () => {
  const page = await visit();
  await page.context().route(`${address}rddsh.xz`, (route) => route.fulfill({ status: 404 }));
  await page.reload();
  await idle(page);
  assert.match(await page.locator(".diagnostic").innerText(), /rddsh\.xz could not be loaded/);
});

test("rows stay text, a written file is a download, and what needs the native build says so", async () => {
  const page = await visit();
  const markup = "<img src=x onerror=alert(1)>";
  await run(page, `rows = parallelize(List(("${markup}", 1)))\nrows.collect()\n:plot rows`);
  assert.equal(await page.locator("td").first().innerText(), markup);
  assert.equal(await page.locator("#results img").count(), 1);
  const link = (await enter(page, ":report all.html")).getByRole("link", { name: "Download all.html" });
  assert.match(String((await downloaded(page, link)).bytes), /<title>rddsh report/);
  for (const entry of ['rows.saveAsParquet("out")', 'parquet("all.html")', "stdin()", 'textFile("hdfs://cluster/a")']) {
    assert.match(await answer(page, entry), /needs the native build/, entry);
  }
  assert.match(await answer(page, 'csv("grades.csv")'), /drop the file on the page/);
});

test("numbers past 32 bits are not cut short", async () => {
  const page = await visit();
  await run(page, "big = 4294967296\nkeys = parallelize(List(0, 1, big, big + 1), 1).map((_, 1))");
  const answers = {
    "keys.reduceByKey(_ + _).count()": "4",
    "keys.join(keys).count()": "4",
    "keys.take(big).size": "4",
    '"abc".take(big + 1)': "abc",
    "List(1, 2, 3).grouped(big + 1).size": "1",
    "(1 to big + 5).size": "4294967301",
  };
  for (const [entry, expected] of Object.entries(answers)) assert.equal(await answer(page, entry), expected, entry);
  assert.match(await answer(page, '"a" * (big + 1)'), /holds at most/);
});
