// Shaderlens's compiler and CPU engine, for Node and for pages.

import createBindings, { type Answer, type Bindings } from "./bindings.js";
import type { CompileOptions, CompileResult, Diagnostic, Place, ReflectResult, RunOptions, RunResult, SourceOptions } from "./types.js";

export type * from "./types.js";

let module: Promise<WebAssembly.Module> | undefined;
let instance: Promise<Bindings> | undefined;

/** Loads the wasm from these bytes or this address, instead of from beside this file on first use. */
export async function load(wasm: BufferSource | URL = new URL("shaderlens.wasm", import.meta.url)): Promise<void> {
  instance = undefined;
  module = (wasm instanceof URL ? read(wasm) : Promise.resolve(wasm)).then((bytes) => WebAssembly.compile(bytes));
  await module.catch((error: unknown) => {
    module = undefined;
    throw error;
  });
}

/** Translates a shader. A fault in the shader is in the result; only wrong options reject. */
export async function compile(source: string, options: CompileOptions): Promise<CompileResult> {
  const write = {
    shader_model: options.shaderModel?.split(".").map(Number),
    spirv_version: options.spirvVersion?.split(".").map(Number),
    glsl: options.glsl,
    constants: Object.entries(options.constants ?? {}).map(([name, value]) => [name, String(value)]),
    shifts: options.shifts,
    debug_info: options.debugInfo,
    line_map: options.lineMap,
  };
  const guards = {
    bound_loops: options.boundLoops,
    clamp_indices: options.clampIndices,
    zero_workgroup_memory: options.zeroWorkgroupMemory,
    as_wgpu: options.asWgpu,
    unguarded: options.unguarded,
  };
  const [json, binary] = await call((bindings) => bindings.compile(request(source, options, { target: options.target, write, guards })));
  const { output, diagnostics } = parse<{ output: Output | null; diagnostics: Diagnostic[] }>(json, source);
  const lines = output?.lines.map((origin) => (typeof origin === "string" ? null : origin.source)) ?? [];
  const { text = "", commands = [], peerCommands = [], hostChanges = [], bindings = [] } = output ?? {};
  return { ok: output !== null, text, binary: binary ?? null, lines, commands, peerCommands, hostChanges, bindings, diagnostics };
}

/** Lists a shader's entry points, resources and their layouts. */
export async function reflect(source: string, options: SourceOptions = {}): Promise<ReflectResult> {
  const [json] = await call((bindings) => bindings.reflect(request(source, options, {})));
  const { reflection, diagnostics } = parse<ReflectResult>(json, source);
  return { ok: reflection !== null, reflection, diagnostics };
}

/** Runs a compute shader on the CPU, as its `//!` lines say. It holds the calling thread until it ends. */
export async function run(source: string, options: RunOptions = {}): Promise<RunResult> {
  const inputs = Object.entries(options.inputs ?? {});
  const json = request(source, options, {
    settings: { subgroup_size: options.subgroupSize, step_budget: options.stepBudget, checks: options.check, frames: options.frames },
    groups: options.groups && [0, 1, 2].map((axis) => options.groups?.[axis] ?? 1),
    sliders: options.sliders,
    inputs: inputs.map(([name]) => name),
    values: options.values ?? true,
  });
  const arrays = inputs.map(([, data]) => (ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : new Uint8Array(data)));
  const [answer, ...blobs] = await call((bindings) => bindings.run(json, arrays));
  const { ok = false, summary, shown } = parse<{ ok?: boolean; summary: Summary; shown: number[] }>(answer, source);
  const names = summary.memories.map((memory) => memory.name);
  return {
    ok,
    bytes: Object.fromEntries(blobs.slice(0, names.length).map((bytes, memory) => [names[memory], bytes])),
    values: Object.fromEntries(shown.map((memory, n) => [names[memory], JSON.parse(new TextDecoder().decode(blobs[names.length + n]))])),
    checks: summary.verdicts,
    printed: summary.printed.lines,
    droppedLines: summary.printed.dropped,
    diagnostics: summary.diagnostics,
  };
}

interface Output extends Pick<CompileResult, "text" | "commands" | "peerCommands" | "hostChanges" | "bindings"> {
  lines: (string | { source: number })[];
}

interface Summary {
  memories: { name: string }[];
  verdicts: RunResult["checks"];
  printed: { lines: RunResult["printed"]; dropped: number };
  diagnostics: Diagnostic[];
}

async function read(url: URL): Promise<BufferSource> {
  if (url.protocol === "file:") return process.getBuiltinModule("node:fs/promises").readFile(url);
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} could not be fetched: status ${response.status}`);
  return response.arrayBuffer();
}

async function instantiate(): Promise<Bindings> {
  const bindings = createBindings();
  await bindings({ module_or_path: await module! });
  return bindings;
}

/** A trap leaves an instance broken, so after any exception the next call gets a new one. */
async function call(work: (bindings: Bindings) => Answer): Promise<Answer> {
  if (!module) await load();
  const used = (instance ??= instantiate());
  try {
    const bindings = await used;
    return used === instance ? work(bindings) : await call(work);
  } catch (error) {
    if (used === instance) instance = undefined;
    throw error;
  }
}

/** Lines are counted by their line feeds. No offset moves. */
function withLineFeeds(source: string): string {
  return source.replace(/\r(?!\n)/g, "\n");
}

function request(source: string, { language, stage, entry, defines, includes }: SourceOptions, more: object): string {
  return JSON.stringify({ source: withLineFeeds(source), language, stage, entry, defines, includes, ...more });
}

/** Gives keys their JavaScript spelling, and turns spans of UTF-8 bytes into places. */
function parse<T>(json: string, source: string): T {
  let locate: ReturnType<typeof locator> | undefined;
  const renamed = ([key, value]: [string, unknown]) =>
    key === "span" ? ["place", value && (locate ??= locator(source))(value as Span)] : [key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()), value];
  return JSON.parse(json, (_, value) => (value?.constructor === Object ? Object.fromEntries(Object.entries(value).map(renamed)) : value));
}

interface Span {
  start: number;
  end: number;
}

function locator(source: string): (span: Span) => Place {
  const bytes = new TextEncoder().encode(withLineFeeds(source));
  // For each byte offset: the UTF-16 offset, and the line.
  const [offsets, lines] = [new Uint32Array(bytes.length + 1), new Uint32Array(bytes.length + 1)];
  const lineStarts = [source.startsWith("\uFEFF") ? 1 : 0];
  bytes.forEach((byte, at) => {
    offsets[at + 1] = offsets[at]! + (byte >= 0xf0 ? 2 : (byte & 0xc0) === 0x80 ? 0 : 1);
    if (byte === 0x0a) lineStarts.push(offsets[at + 1]!);
    lines[at + 1] = lineStarts.length - 1;
  });
  return (span) => {
    const [start, line] = [offsets[span.start] ?? source.length, lines[span.start] ?? 0];
    return { line: line + 1, column: Math.max(start - lineStarts[line]!, 0) + 1, start, end: offsets[span.end] ?? source.length };
  };
}
