import fs from "node:fs";
import path from "node:path";
import { defineConfig } from "@playwright/test";

/** Playwright's own browser is used when there is no other. */
function chromium(): string | undefined {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const candidates = folders.flatMap((folder) => ["chromium", "chromium-browser"].map((name) => path.join(folder, name)));
  return process.env.CHROMIUM ?? candidates.find((file) => fs.existsSync(file));
}

// Tests wait on conditions, so this only bounds a failure. It allows for a dev build on a busy machine.
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 60_000);

export default defineConfig({
  outputDir: "../../test-results",
  timeout: 4 * PATIENCE_MS,
  expect: { timeout: PATIENCE_MS },
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  use: {
    actionTimeout: PATIENCE_MS,
    viewport: { width: 1440, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
    serviceWorkers: "block",
    // The first flag gives WebGPU on SwiftShader. The second saves seconds on each load of a dev build.
    launchOptions: { executablePath: chromium(), args: ["--enable-unsafe-webgpu", "--js-flags=--wasm-lazy-validation"] },
  },
});
