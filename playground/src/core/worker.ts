// Runs the core, one request at a time. The other side is wasm/lib.rs.

import { XzReadableStream } from "xz-decompress";

import type { FromWorker, ToWorker } from "./protocol";

interface Core {
  memory: WebAssembly.Memory;
  reserve(length: number): number;
  handle(requestStart: number): void;
}

let core: Core;

/** An address past 2 GiB arrives as a negative number. */
function bytesAt(address: number, length: number): Uint8Array {
  return new Uint8Array(core.memory.buffer, address >>> 0, length);
}

async function unpacked(name: string): Promise<ArrayBuffer> {
  const response = await fetch(name).catch(() => undefined);
  if (!response?.ok || !response.body) throw new Error(`${name} could not be loaded`);
  return new Response(new XzReadableStream(response.body)).arrayBuffer();
}

async function load(): Promise<void> {
  const worker = {
    milliseconds_since_1970: () => performance.timeOrigin + performance.now(),
    receive: (address: number, length: number) => {
      postMessage(JSON.parse(new TextDecoder().decode(bytesAt(address, length))));
    },
  };
  const { instance } = await WebAssembly.instantiate(await unpacked("rddsh.xz"), { worker });
  core = instance.exports as unknown as Core;
}

async function handle({ request, file }: ToWorker): Promise<void> {
  const bytes = new Uint8Array(file ? await file.arrayBuffer() : new ArrayBuffer(0));
  // The core's strings cannot hold half of a surrogate pair.
  const whole = (_: string, value: unknown): unknown => (typeof value === "string" ? value.toWellFormed() : value);
  const json = new TextEncoder().encode(JSON.stringify(request, whole));
  const inbox = bytesAt(core.reserve(bytes.length + json.length), bytes.length + json.length);
  inbox.set(bytes);
  inbox.set(json, bytes.length);
  core.handle(bytes.length);
}

/** A panic has given its own reason by now. The core traps in silence only when it can get no memory. */
function reasonFor(error: unknown): string {
  if (error instanceof WebAssembly.RuntimeError && error.message.includes("unreachable")) {
    return "it ran out of memory; the native build of rddsh can spill to disk";
  }
  if (error instanceof Error && /stack|recursion/.test(error.message)) {
    return "this nests too deeply for a browser, and needs the native build of rddsh";
  }
  return error instanceof Error ? error.message : String(error);
}

let work: Promise<void> | undefined;

onmessage = (message: MessageEvent<ToWorker>) => {
  work = (work ?? load()).then(() => handle(message.data));
  work.catch((error: unknown) => {
    postMessage({ kind: "crash", reason: reasonFor(error) } satisfies FromWorker);
  });
};
