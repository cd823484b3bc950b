import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { answer, enter, idle, visit } from "./browser.js";

/** @import { Page } from "playwright-core" */

/**
 * Drops a file on the script, and runs the entry that it offers.
 * @type {(page: Page, name: string, bytes: Buffer) => Promise<string>}
 */
const drop = async (page, name, bytes) => {
  const dataTransfer = await page.evaluateHandle(
    (file) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(file.bytes)], file.name));
      return transfer;
    },
    { name, bytes: [...bytes] },
  );
  const script = page.getByRole("textbox", { name: "Script" });
  const before = await script.innerText();
  await script.dispatchEvent("drop", { dataTransfer });
  const prompt = page.getByRole("textbox", { name: "Prompt" }).filter({ hasText: name });
  const shown = await answer(page, await prompt.innerText());
  assert.equal(await script.innerText(), before);
  return shown;
};

/** A Zstandard frame of one block that is not compressed. @type {(text: string) => Buffer} */
const frame = (text) => {
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x58, 0, 0, 0]);
  header.writeUIntLE((Buffer.byteLength(text) << 3) | 1, 6, 3);
  return Buffer.concat([header, Buffer.from(text)]);
};

test("dropped files are read as they are saved", async () => {
  const page = await visit();
  assert.match(await drop(page, "my prices.csv", Buffer.from("\ufefffish;kg\r\ncod;3\r\n")), /fish\s+kg\s+cod\s+3/);
  assert.match(await drop(page, "app-20260101.csv", Buffer.from("day,n\nmon,8\n")), /mon\s+8/);
  assert.match(await drop(page, "a.json", Buffer.from('[{"n": {"m": 7}}]')), /n\.m\s+7/);
  assert.match(await drop(page, "a.txt.gz", gzipSync("one\ntwo\n")), /one\s+two/);
  const frames = Buffer.concat([frame("three\nfo"), frame(""), frame("ur\n")]);
  assert.match(await drop(page, "b.txt.zst", frames), /three\s+four/);
  assert.match(await drop(page, "cut.zst", frames.subarray(0, -1)), /cannot read cut\.zst/);
  assert.equal(await answer(page, 'textFile("*.txt.*").count()'), "4");
  assert.match(await answer(page, 'csv("my price.csv")'), /did you mean my prices\.csv/);
});

test("an event log opens in each codec, as a zip, and as a dropped folder", async () => {
  const page = await visit();
  const logs = {
    "a.zstd": "healthy.zstd", "a.lzf": "rounds.lzf", "app-20260101.lz4": "narrow.lz4", "a.zip": "download/driver.zip",
  };
  for (const [name, file] of Object.entries(logs)) {
    assert.match(await drop(page, name, readFileSync(`../tests/logs/${file}`)), /Spark 4[^]*longest stages/, name);
  }
  const browser = await page.context().newCDPSession(page);
  const data = { items: [], files: [resolve("../tests/logs/eventlog_v2_waves")], dragOperationsMask: 1 };
  for (const type of /** @type {const} */ (["dragEnter", "dragOver", "drop"])) {
    await browser.send("Input.dispatchDragEvent", { type, x: 200, y: 300, data });
  }
  await page.getByText("Added eventlog_v2_waves").waitFor();
  assert.match(await answer(page, await page.getByRole("textbox", { name: "Prompt" }).innerText()), /^waves · /m);
  assert.equal(await (await enter(page, ":timeline")).locator("img").count(), 1);
});

test("a file that is given again is a new version", async () => {
  const page = await visit();
  await page.locator("#chooser").setInputFiles({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("old") });
  await page.getByRole("button", { name: "a.txt", exact: true }).waitFor();
  await answer(page, 'lines = textFile("a.txt")');
  assert.match(await drop(page, "a.txt", Buffer.from("new")), /new/);
  await idle(page);
  assert.match(await answer(page, "lines.first()"), /has changed/);
});
