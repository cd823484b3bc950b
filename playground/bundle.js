// Writes the site: node bundle.js WASM_FILE [--quick] [--serve]

import { createReadStream, createWriteStream, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename } from "node:path";
import process from "node:process";
import { pipeline } from "node:stream/promises";
import { gzipSync } from "node:zlib";

import { context } from "esbuild";
import lzma from "lzma-native";

/** @type {(folder: string) => string[]} */
const filesIn = (folder) =>
  readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => `${folder}/${entry.name}`);

/** The scripts among these files, by name, as JSON. @type {(paths: string[]) => string} */
const scripts = (paths) => {
  const named = paths
    .filter((path) => path.endsWith(".rddsh"))
    .map((path) => [basename(path, ".rddsh").replaceAll("-", " "), readFileSync(path, "utf8")])
    // A page cannot save Parquet, nor add to what is saved.
    .filter(([, text]) => !/saveAsParquet|mode = /.test(text ?? ""));
  return JSON.stringify(Object.fromEntries(named));
};
const dataFiles = [...filesIn("../examples/data"), ...filesIn("../examples/logs")];
const data = dataFiles.map((path) => [path.slice("../".length), readFileSync(path, "base64")]);

const bundler = await context({
  entryPoints: ["src/index.html", "src/main.ts", "src/core/worker.ts", "src/styles/style.css"],
  entryNames: "[name]",
  outdir: "site",
  loader: { ".html": "copy" },
  define: {
    EXAMPLES: scripts(["scripts/counting-words.rddsh", ...filesIn("scripts"), ...filesIn("../examples")]),
    EXERCISES: scripts(filesIn("../examples/exercises")),
    DATA: JSON.stringify(Object.fromEntries(data)),
  },
  bundle: true,
  minify: true,
  target: ["chrome111", "firefox121", "safari16.4"],
});
rmSync("site", { recursive: true, force: true });
await bundler.rebuild();

// Many servers would send the core as it is, or with gzip, and it would then be much larger.
const packer = lzma.createCompressor({ preset: process.argv.includes("--quick") ? 0 : 6 });
await pipeline(createReadStream(process.argv[2] ?? ""), packer, createWriteStream("site/rddsh.xz"));

const compressed = filesIn("site").reduce((sum, path) => sum + gzipSync(readFileSync(path)).length, 0);
process.stdout.write(`The site is in playground/site: ${(compressed / 1e6).toFixed(2)} MB with gzip.\n`);

if (process.argv.includes("--serve")) {
  const { port } = await bundler.serve({ servedir: "site", host: "127.0.0.1" });
  process.stdout.write(`Open http://127.0.0.1:${port}/ in a browser. Ctrl-C stops serving it.\n`);
} else {
  await bundler.dispose();
}
