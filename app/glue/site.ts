// The files of this build.

export const buildId = () => BUILD_ID;

export const buildUrl = (path: string) => new URL(path, import.meta.url).href;

let compiled: Promise<WebAssembly.Module> | undefined;

/** Downloads and compiles the workers' main module once, for every worker that is ever started. */
export function workerModule(): Promise<WebAssembly.Module> {
  compiled ??= WebAssembly.compileStreaming(fetch(buildUrl("worker.wasm"))).catch((error: unknown) => {
    compiled = undefined;
    throw error;
  });
  return compiled;
}

export async function fetchText(path: string): Promise<string> {
  const response = await fetch(buildUrl(path));
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.text();
}

/** The site works without it, only not offline. */
export function keepOffline(): void {
  navigator.serviceWorker?.register("service-worker.js").catch(() => {});
}
