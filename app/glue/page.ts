// Starts the page. The compiler downloads alongside, and nothing waits for it.

import init from "shaderlens-app";
import { reportCrash } from "./rescue.ts";
import { workerModule } from "./site.ts";

// A failure is reported when a worker asks for the module.
workerModule().catch(() => {});

addEventListener("error", ({ error }) => {
  if (error instanceof WebAssembly.RuntimeError) reportCrash();
});

try {
  await init({ module_or_path: new URL("page.wasm", import.meta.url) });
  document.getElementById("splash")?.remove();
} catch (error) {
  const message = document.getElementById("splash-message");
  if (message) message.textContent = `The page could not start (${error}). Reload to try again; your drafts are kept.`;
}
