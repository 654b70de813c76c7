// wasm-bindgen's glue for `src/bin/package.rs`, wrapped in a function so that it can be made afresh.

export type Answer = [json: string, ...bytes: Uint8Array[]];

export interface Bindings {
  (options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  compile(request: string): Answer;
  reflect(request: string): Answer;
  run(request: string, inputs: Uint8Array[]): Answer;
}

export default function createBindings(): Bindings;
