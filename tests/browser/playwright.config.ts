import fs from "node:fs";
import path from "node:path";
import { defineConfig } from "@playwright/test";

/** Playwright's own browser is used when there is no other. */
function chromium(): string | undefined {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const candidates = folders.flatMap((folder) => ["chromium", "chromium-browser"].map((name) => path.join(folder, name)));
  return process.env.CHROMIUM ?? candidates.find((file) => fs.existsSync(file));
}

// Tests wait on conditions, so this only bounds a failure. A dev build may need more.
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 30_000);

const UNWANTED_FEATURES = [
  // Each window would draw its toolbar as web pages, which takes nearly half of a test's time.
  "InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,SpareRendererForSitePerProcess",
  // This list replaces Playwright's, which has these.
  "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,LensOverlay",
  "MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,ThirdPartyStoragePartitioning",
];

export default defineConfig({
  outputDir: "../../test-results",
  timeout: 6 * PATIENCE_MS,
  expect: { timeout: PATIENCE_MS },
  workers: 2,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  use: {
    actionTimeout: PATIENCE_MS,
    viewport: { width: 1440, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
    serviceWorkers: "block",
    // The first flag gives WebGPU on SwiftShader. The second saves seconds on each load of a dev build.
    launchOptions: {
      executablePath: chromium(),
      args: ["--enable-unsafe-webgpu", "--js-flags=--wasm-lazy-validation", `--disable-features=${UNWANTED_FEATURES.join(",")}`],
    },
  },
});
