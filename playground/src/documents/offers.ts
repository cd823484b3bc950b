// The first line to try on a file or a folder that has been given, by its names and its first bytes.

import type { Given } from "./files";

/** How Spark, its History Server and Databricks name an event log. */
export const LOG_NAME = /(^|\/)(eventlog|events_\d|(app|application|local|spark)[-_][\da-f]{8})|\.(zstd|inprogress)$/;
/** Spark packs its logs with LZ4, Snappy and LZF in forms of their own, which it does not use for data. */
const LOG_MARK = /^(LZ4Block|.SNAPPY\0|ZV[^ -~])/s;
const PACKED = /\.(gz|bz2|zstd?|lz4|snappy|deflate)$/;
const SPREADSHEET = /\.(xls[xmb]?|ods|numbers)$/;
const START_BYTES = 2000;

export interface Offer {
  entry: string;
  /** What must be done before the entry can work. */
  warning?: string;
}

/** Unpacked, if it is in gzip. */
async function startOf(file: File): Promise<string> {
  if (!file.name.toLowerCase().endsWith(".gz")) return file.slice(0, START_BYTES).text();
  const unpacked = file.stream().pipeThrough(new DecompressionStream("gzip")).getReader();
  const first = await unpacked.read().catch(() => undefined);
  void unpacked.cancel().catch(() => undefined);
  return new TextDecoder().decode(first?.value?.slice(0, START_BYTES));
}

/** Whether its lines have equally many tabs, as those that a spreadsheet saves as text do. */
function hasColumns(start: string): boolean {
  const widths = start.split("\n").slice(0, -1).map((line) => line.split("\t").length);
  return widths.length > 1 && widths.every((width) => width > 1 && width === widths[0]);
}

/** `given` is the file at `place`, or those in that folder. */
export async function offerFor(place: string, given: Given[]): Promise<Offer> {
  const telling = given.find((each) => !/^[._]/.test(each.file.name) && each.file.size > 0);
  const { path, file } = telling ?? { path: place, file: new File([], place) };
  const [quoted, start] = [JSON.stringify(place), await startOf(file)];
  const name = path.toLowerCase().replace(PACKED, "");
  const read = (reader: string): Offer => ({ entry: `${reader}(${quoted}).take(10)` });
  const open = { entry: `:open ${quoted}` };
  if (start.includes('"SparkListener') || LOG_MARK.test(start)) return open;
  if (name.endsWith(".rddsh")) return { entry: `:load ${quoted}` };
  if (name.endsWith(".parquet")) return { ...read("parquet"), warning: "Parquet needs the native build of rddsh." };
  if (SPREADSHEET.test(name)) {
    const entry = `csv(${JSON.stringify(file.name.replace(/\.\w+$/, ".csv"))}).take(10)`;
    return { entry, warning: `${file.name} is a spreadsheet: save the sheet as CSV, add that, and run this line.` };
  }
  if (/\.([ct]sv|tab)$/.test(name) || hasColumns(start)) return read("csv");
  if (/\.(nd)?jsonl?$/.test(name)) return read("json");
  const isNamedAsLog = LOG_NAME.test(path.toLowerCase()) || name.endsWith(".zip");
  return isNamedAsLog && !/\.(txt|log)$/.test(name) ? open : read("textFile");
}
