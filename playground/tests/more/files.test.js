import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";

import { unzipSync } from "fflate";

import { address, answer, click, downloaded, enter, idle, run, start, textOf, visit } from "../browser.js";

/** @import { Page } from "playwright-core" */

const root = mkdtempSync(join(tmpdir(), "rddsh-"));
after(() => {
  rmSync(root, { recursive: true });
});

/**
 * A number is the size of a file of zeros.
 * @type {(page: Page, files: Record<string, string | Buffer | number>) => Promise<string>}
 */
const drop = async (page, files) => {
  const folder = mkdtempSync(join(root, "drop-"));
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), typeof contents === "number" ? "" : contents);
    if (typeof contents === "number") truncateSync(join(folder, path), contents);
  }
  const status = page.getByRole("status");
  await status.evaluate((line) => {
    line.replaceChildren();
  });
  const tops = new Set(Object.keys(files).map((path) => join(folder, path.replace(/\/.*/, ""))));
  const [browser, data] = [await page.context().newCDPSession(page), { items: [], files: [...tops], dragOperationsMask: 1 }];
  for (const type of /** @type {const} */ (["dragEnter", "dragOver", "drop"])) {
    await browser.send("Input.dispatchDragEvent", { type, x: 200, y: 300, data });
  }
  return status.filter({ hasText: /dded/ }).innerText();
};

/** Starts an entry that never ends, and stops it. @type {(page: Page, before?: string) => Promise<void>} */
const stopALoop = async (page, before = "") => {
  await page.getByRole("textbox", { name: "Prompt" }).fill(`${before}println("spins"); while (true) { 1 + 1; () }`);
  await page.keyboard.press("Enter");
  await page.locator(".entry").last().getByText("spins", { exact: true }).waitFor();
  await click(page, "Stop");
  await idle(page);
};

test("a folder that is dropped again is replaced whole, and can be listed and removed", async () => {
  const page = await visit();
  const sum = 'textFile("sales").map(_.toInt).reduce(_ + _)';
  await drop(page, { "sales/a.txt": "1", "sales/b.txt": "20" });
  assert.equal(await answer(page, sum), "21");
  await drop(page, { "sales/a.txt": "3" });
  assert.equal(await answer(page, sum), "3");
  await page.getByText("1 file").click();
  assert.match(await page.getByLabel("Your files").innerText(), /sales\/a\.txt · 1 B/);
  await click(page, "Remove sales");
  assert.match(await answer(page, sum), /drop the file on the page/);
});

test("a Stop changes no result that came from an earlier version of a file", async () => {
  const page = await visit();
  const total = 'csv("data.csv").map(_.n).reduce(_ + _)';
  await drop(page, { "data.csv": "n\n1\n2\n" });
  await answer(page, `total = ${total}`);
  await drop(page, { "data.csv": "n\n50\n" });
  await answer(page, `later = ${total}`);
  await stopALoop(page);
  assert.match(await answer(page, `s"$total $later \${${total}}"`), /^3 50 50$/m);
});

test("a file that is too large keeps out only itself, or its own folder", async () => {
  const page = await visit();
  const said = await drop(page, { "a.txt": 257 << 20, "b.txt": "b", "c/1.txt": "c", "c/2.txt": 257 << 20, "d.txt": "d" });
  assert.match(said, /Not added: a\.txt.*256 MiB.*Not added: c\..*Added b\.txt, d\.txt/);
  assert.equal(await answer(page, 'textFile("*.txt").collect().mkString'), "bd");
});

test("a log and a spreadsheet are offered the right line, whatever they are called", async () => {
  const page = await visit();
  const log = (/** @type {string} */ name) => readFileSync(`../tests/logs/${name}`);
  /** @type {[string, string | Buffer, string][]} */
  const offers = [
    ["monday.lz4", log("narrow.lz4"), ':open "monday.lz4"'],
    ["monday.snappy", log("skew.snappy"), ':open "monday.snappy"'],
    ["monday", log("rounds.lzf"), ':open "monday"'],
    ["log.json.gz", gzipSync('{"Event":"SparkListenerLogStart"}'), ':open "log.json.gz"'],
    ["logs/events_1_app.zstd", log("healthy.zstd"), ':open "logs"'],
    ["sheet.txt", "a\tb\r\n1\t2\r\n", 'csv("sheet.txt").take(10)'],
    ["marks.xlsx", "PK\x03\x04", 'csv("marks.csv").take(10)'],
  ];
  for (const [name, bytes, entry] of offers) {
    const said = await drop(page, { [name]: bytes });
    assert.equal(await textOf(page, "Prompt"), entry);
    assert.equal(said.includes("save the sheet as CSV"), name.endsWith("xlsx"));
  }
});

test("saved text is a download, is read back, and does not stop the next Run", async () => {
  const page = await visit();
  const script = `rows = parallelize(List((w = "é", n = 1), (w = "b,c", n = 2)), 2)
    rows.map(_.w).saveAsTextFile("out")
    rows.saveAsCsv("rows.csv")
    textFile("out").collect().mkString(" ") + csv("rows.csv").map(_.n).sum()`;
  for (const round of [1, 2]) {
    await run(page, script);
    assert.equal(await page.locator("pre.text").last().innerText(), "é b,c3.0", `run ${round}`);
  }
  const zip = await downloaded(page, page.getByRole("link", { name: "Download out.zip" }));
  const parts = Object.entries(unzipSync(zip.bytes)).map(([path, bytes]) => [path, String(Buffer.from(bytes))]);
  assert.deepEqual(parts, [["out/_SUCCESS", ""], ["out/part-00000", "é\n"], ["out/part-00001", "b,c\n"]]);
  const csv = await downloaded(page, page.getByRole("link", { name: "Download rows.csv" }));
  assert.deepEqual([csv.name, String(csv.bytes)], ["rows.csv", 'w,n\né,1\n"b,c",2\n']);
  assert.match(await answer(page, 'rows.saveAsTextFile("out")'), /already exists/);
  await answer(page, 'parallelize(List(7), 1).saveAsTextFile("out", overwrite = true)');
  await stopALoop(page);
  assert.equal(await answer(page, 'textFile("out").collect().mkString'), "7");
  await run(page, 'textFile("out").first()');
  assert.equal(await page.locator(".shown:not(:empty)").innerText(), "7");
  const picture = await enter(page, ":dag parallelize(1 to 2) rows");
  assert.equal((await downloaded(page, picture.getByRole("link"))).name, "dag-parallelize-1-to-2-rows.svg");
});

test("names outlive a stopped entry, and a worker that cannot be loaded for a while", async () => {
  const page = await visit();
  await run(page, "a = 40");
  await page.context().route(`${address}rddsh.xz`, (route) => route.abort());
  await stopALoop(page, "i = 0; total = 2; ");
  assert.match(await answer(page, "a + total"), /could not be loaded/);
  await page.context().unrouteAll();
  assert.equal(await answer(page, "a + total"), "42");
});

test("an entry that is typed during a run waits for it, and stays at the prompt after a Stop", async () => {
  const page = await visit();
  await start(page, "a = 1\nwhile (true) { a = 2 }");
  await page.locator(".code", { hasText: "while" }).waitFor();
  await page.getByRole("textbox", { name: "Prompt" }).fill("a + 10");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
  await page.getByText("still at the prompt").waitFor();
  assert.equal(await textOf(page, "Prompt"), "a + 10");
  await start(page, "a = 5\nThread.sleep(700)");
  await page.getByRole("textbox", { name: "Prompt" }).press("Enter");
  assert.equal(await page.locator(".entry .shown:not(:empty)").innerText(), "15");
});

test("a saved folder's download can be dropped back in", async () => {
  const saver = await visit();
  const shown = await enter(saver, 'parallelize(1 to 5, 2).saveAsTextFile("out")');
  const { name, bytes } = await downloaded(saver, shown.getByRole("link"));
  const page = await visit();
  assert.match(await drop(page, { [name]: bytes, "cut.zip": bytes.subarray(0, 40) }), /Not added: cut\.zip.*Added out\./);
  assert.equal(await textOf(page, "Prompt"), 'textFile("out").take(10)');
  assert.equal(await answer(page, 'textFile("out").map(_.toInt).reduce(_ + _)'), "15");
});
