import fs from "node:fs";
import path from "node:path";
import { defineConfig } from "@playwright/test";

/** Playwright's own browser is used when there is no other. */
function chromium(): string | undefined {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const candidates = folders.flatMap((folder) => ["chromium", "chromium-browser"].map((name) => path.join(folder, name)));
  return process.env.CHROMIUM ?? candidates.find((file) => fs.existsSync(file));
}

export default defineConfig({
  outputDir: "../../test-results",
  // Tests wait on conditions, so these only bound a failure. They allow for a dev build on a busy machine.
  timeout: 240_000,
  expect: { timeout: 60_000 },
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  use: {
    actionTimeout: 60_000,
    viewport: { width: 1440, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
    serviceWorkers: "block",
    // The flag gives WebGPU on SwiftShader.
    launchOptions: { executablePath: chromium(), args: ["--enable-unsafe-webgpu"] },
  },
});
