// Turns what Cargo built into wasm files and their JavaScript bindings.

import { execFile } from "node:child_process";
import fs from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";

const run = promisify(execFile);

/** What rustc emits, which wasm-opt must be told of. */
const FEATURES = ["simd", "bulk-memory", "nontrapping-float-to-int", "sign-ext", "reference-types", "multivalue"];
/** The passes that are turned off make a file shorter, but longer once it is compressed. */
const OPTIMISE = [
  "-Oz",
  "--one-caller-inline-max-function-size=0",
  ...["merge-similar-functions", "reorder-functions", "ssa-nomerge", "coalesce-locals", "local-cse"].map((pass) => `--skip-pass=${pass}`),
  "--strip-producers",
  "--strip-target-features",
  ...FEATURES.map((name) => `--enable-${name}`),
];

/** Moves a binary's main module to `main`, as Trunk left it, and returns the path of its bindings. */
export async function wholeModule(binary: string, staging: string, main: string): Promise<string> {
  await fs.rename(path.join(staging, `${binary}_bg.wasm`), main);
  return path.join(staging, `${binary}.js`);
}

/**
 * Splits a binary at its `wasm_split` points into `main` and parts beside it, and returns the path
 * of its bindings. Splitting must come before wasm-bindgen, so it starts from Cargo's file again.
 */
export async function splitModule(binary: string, staging: string, main: string): Promise<string> {
  const { stdout } = await run("cargo", ["metadata", "--no-deps", "--format-version", "1"]);
  const built = path.join(JSON.parse(stdout).target_directory, "wasm32-unknown-unknown/web", `${binary}.wasm`);
  const work = path.join(staging, binary);
  await run("wasm-split-cli", [built, work, "--out-name", "main"]);
  const parts = (await fs.readdir(work)).filter((file) => file.endsWith(".wasm") && file !== "main.wasm");
  const bindgen = ["--target", "web", "--no-typescript", "--keep-lld-exports", "--no-demangle", "--out-dir", work];
  await run("wasm-bindgen", [path.join(work, "main.wasm"), ...bindgen]);

  const optimise = (from: string, to: string) => run("wasm-opt", [...OPTIMISE, path.join(work, from), "-o", to]);
  await optimise("main_bg.wasm", main);
  await numberImports(main, path.join(work, "main.js"));
  for (const part of parts) await optimise(part, path.join(path.dirname(main), part));
  return path.join(work, "main.js");
}

/**
 * wasm-bindgen puts a hash in the name of each import, which does not compress. Numbers padded to
 * the same length do, and leave the module's structure as it is.
 */
async function numberImports(module: string, bindings: string): Promise<void> {
  const imports = WebAssembly.Module.imports(await WebAssembly.compile(await fs.readFile(module)));
  const numbers = new Map(imports.map(({ name }, index) => [name, `_${index}`.padEnd(name.length, "_")]));
  for (const file of [module, bindings]) {
    const text = await fs.readFile(file, "latin1");
    await fs.writeFile(file, text.replaceAll(/__wbg_\w+_[\da-f]{16}/g, (name) => numbers.get(name) ?? name), "latin1");
  }
}
