// The checker of the answers recorded from Spark takes a program. It is given `as-rddsh`, which hands
// each script to this test, which runs it in the site's worker.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join, relative } from "node:path";
import process from "node:process";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { promisify } from "node:util";

import { visit } from "./browser.js";

/** @import { Block, FromWorker, Request, Step } from "../src/core/protocol" */

const FOLDER = "../../shared/conformance";
const CASES = ["cases", "reported/files", "reported/values", "reported/tables", "reported/scala"];
/** Parquet, saving, and flags. */
const NEEDS_NATIVE = /parquet\(|saveAs|^\/\/@/m;

/** @type {(folder: string) => string[]} */
const filesUnder = (folder) =>
  readdirSync(join(FOLDER, folder), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

/**
 * This runs in the page.
 * @type {(files: { path: string, bytes: number[] }[]) => Promise<(script: string) => Promise<Block[]>>}
 */
const startWorker = async (files) => {
  const worker = new Worker("worker.js");
  /** @type {Block[]} */
  let blocks = [];
  /** @type {(request: Request, file?: Blob) => Promise<unknown>} */
  const ask = (request, file) =>
    new Promise((resolve, reject) => {
      worker.onmessage = (/** @type {MessageEvent<FromWorker>} */ { data }) => {
        if (data.kind === "answer") resolve(data.answer);
        else if (data.kind === "crash") reject(new Error(data.reason));
        else if (data.kind !== "progress" && data.kind !== "finished") blocks.push(data);
      };
      worker.postMessage({ request, file });
    });
  for (const { path, bytes } of files) await ask({ kind: "file", path }, new Blob([new Uint8Array(bytes)]));
  return async (script) => {
    blocks = [];
    const steps = /** @type {Step[] | null} */ (await ask({ kind: "script", text: script }));
    await ask({ kind: "entry", text: ":set format json", faults: [] });
    for (const { number } of (steps ?? []).flatMap((step) => step.statement ?? [])) {
      if ((await ask({ kind: "statement", number, hidden: false, faults: [] })) !== "succeeded") break;
    }
    return blocks;
  };
};

/** What `as-rddsh` should print and return. @type {(blocks: Block[]) => { out: string, errors: string, code: number }} */
const asProcess = (blocks) => {
  const diagnostics = blocks.filter((block) => block.kind === "diagnostic");
  const said = diagnostics.flatMap(({ severity, message, labels, notes, help }) => [
    `${severity}: ${message}`,
    ...labels.map((label) => label.message),
    ...notes,
    help ?? "",
  ]);
  return {
    out: blocks.map((block) => (block.kind === "text" ? `${block.text}\n` : "")).join(""),
    errors: said.join("\n"),
    code: Number(diagnostics.some(({ severity }) => severity === "error")),
  };
};

test("the browser gives the answers recorded from Spark", { skip: !existsSync(FOLDER) }, async (context) => {
  const page = await visit();
  const data = filesUnder("data").map((path) => ({ path: relative(FOLDER, path), bytes: [...readFileSync(path)] }));
  const runner = await page.evaluateHandle(startWorker, data);
  const server = createServer((request, response) => {
    text(request)
      .then((script) => runner.evaluate((run, text) => run(text), script))
      .then(asProcess, (/** @type {unknown} */ crash) => ({ out: "", errors: String(crash), code: 101 }))
      .then(({ out, errors, code }) => response.end(`${out}\0${errors}\0${code}\0`), assert.ifError);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close());
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

  const all = CASES.flatMap(filesUnder).filter((path) => path.endsWith(".rddsh"));
  const cases = all.filter((path) => !NEEDS_NATIVE.test(readFileSync(path, "utf8")));
  const env = { ...process.env, PLAYGROUND_TEST_PORT: String(port) };
  const { stdout } = await promisify(execFile)("python3", [join(FOLDER, "check.py"), "tests/as-rddsh", ...cases], { env }).catch(
    (/** @type {unknown} */ failure) => /** @type {{ stdout: string }} */ (failure),
  );
  assert.equal(stdout, `conformance: ${cases.length} passed, 0 failed\n`);
  context.diagnostic(`${cases.length} of ${all.length} cases need no native build`);
});
