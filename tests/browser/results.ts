// Reads the Results tab as a user would.

import fs from "node:fs/promises";
import type { Locator, Page } from "@playwright/test";
import { expect } from "./helpers.ts";

export class Results {
  readonly panel: Locator;
  readonly status: Locator;

  constructor(readonly page: Page) {
    this.panel = page.locator("#panel-results");
    this.status = page.getByRole("status", { name: "Run status" });
  }

  /** Waits for the results of the present source. */
  async ranOn(engine: "WebGPU" | "CPU") {
    await expect(this.status).toHaveText(new RegExp(`^${engine}.* in [\\d.]+ m?s(, [\\d.]+ m?s on the GPU)?$`));
    await expect(this.panel.locator(".results")).toHaveAttribute("aria-busy", "false");
  }

  card(name: string): Locator {
    return this.panel.getByRole("region", { name, exact: true });
  }

  /** The values in view. */
  values(name: string): Locator {
    return this.card(name).locator("td.value");
  }

  /** The card, which is added if the script does not show it. */
  async show(name: string): Promise<Locator> {
    const chip = this.panel.locator(".memory-picker").getByRole("button", { name, exact: true });
    if ((await chip.getAttribute("aria-pressed")) === "false") await chip.click();
    return this.card(name);
  }

  async exported(name: string, format: "CSV" | "JSON" | "NumPy array" | "raw bytes"): Promise<Buffer> {
    const card = await this.show(name);
    await card.getByRole("button", { name: `Export or load ${name}` }).click();
    const download = this.page.waitForEvent("download");
    await card.getByRole("button", { name: `Export ${format}` }).click();
    return fs.readFile(await (await download).path());
  }

  async bytes(name: string): Promise<ArrayBuffer> {
    return new Uint8Array(await this.exported(name, "raw bytes")).buffer;
  }

  async load(name: string, buffer: Buffer, fileName = "data.bin", mimeType = "application/octet-stream") {
    await (await this.show(name)).locator("input[type=file]").setInputFiles({ name: fileName, mimeType, buffer });
  }

  async setting(use: (popover: Locator) => Promise<unknown>) {
    await this.page.getByRole("button", { name: "Run settings" }).click();
    await use(this.page.getByRole("group", { name: "Run settings" }));
    await this.page.keyboard.press("Escape");
  }
}

/** Runs a script before the run worker's own. */
export async function inRunWorker(page: Page, script: string) {
  await page.route("**/worker.js", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `if (self.name === "run") {${script}}\n${await response.text()}` });
  });
}

/** Auto passes over a software adapter, so this hides what SwiftShader is. */
export const AS_REAL_GPU = `
  for (const name of ["architecture", "description"]) Object.defineProperty(GPUAdapterInfo.prototype, name, { value: "test" });
  Object.defineProperty(GPUAdapterInfo.prototype, "isFallbackAdapter", { value: false });`;
