// The main jobs in Firefox and WebKitGTK, on the CPU engine.

import fs from "node:fs";
import path from "node:path";
import { expect, test as base } from "@playwright/test";
import { DIST, serve } from "./server.ts";
import { KERNELS } from "./shaders.ts";
import { BROWSERS, labelled, withBrowser, type Visitor } from "./webdriver.ts";

base.skip(process.platform !== "linux", "these browsers are tested on Linux");

const FOLDER = process.env.REFERENCE_SHADERS;
const SOURCE = `[role=textbox]${labelled("Source")}`;
const KERNEL = `//! buffer data 8\n${KERNELS.hlsl}`;
/** A table draws only the rows in view. */
const VALUES = ["0", "41", "82", "123"];

const valuesOf = (name: string) => `table${labelled(name)} tbody td:last-child`;

async function runOnCpu(visitor: Visitor) {
  await visitor.choose("Engine", "CPU");
  await visitor.press("Run");
  await visitor.expectText(labelled("Run status"), /^CPU/);
}

for (const name of Object.keys(BROWSERS) as (keyof typeof BROWSERS)[]) {
  const test = base.extend<{ visitor: Visitor }>({
    // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    visitor: async ({}, use) => {
      const site = await serve(DIST);
      await withBrowser(name, async (visitor) => {
        await visitor.open(site.url);
        await visitor.expectText("button", /^Compiled$/);
        await use(visitor);
      }).finally(site.close);
    },
  });

  test(`the main jobs work in ${name}`, async ({ visitor }) => {
    await test.step("a pasted shader becomes HLSL and SPIR-V", async () => {
      await visitor.paste(KERNEL);
      await expect.poll(() => visitor.value("Language")).toBe("hlsl");
      await visitor.expectText(labelled("First output"), /\[numthreads\(4, 1, 1\)\]/);
      await visitor.expectText(labelled("Second output"), /LocalSize 4 1 1/);
    });

    await test.step("it runs", async () => {
      await runOnCpu(visitor);
      await visitor.expectTexts(valuesOf("data"), VALUES.length).toEqual(VALUES);
    });

    const link = await test.step("it is shared", async () => {
      await visitor.press("Share");
      await expect.poll(() => visitor.value("Link")).toContain("#");
      const url = await visitor.value("Link");
      await visitor.press("Close");
      return url;
    });

    await test.step("an error shows", async () => {
      await visitor.paste(KERNEL.replace("41u", "fortyOne"));
      await visitor.press("1 error");
      await visitor.expectText(`ul${labelled("Problems")}`, /unknown name.*fortyOne/);
    });

    await test.step("a reload keeps the draft", async () => {
      await visitor.driver.navigate().refresh();
      await visitor.expectText(SOURCE, /fortyOne/);
      await visitor.expectText("button", /^1 error$/);
    });

    await test.step("the link opens", async () => {
      await visitor.open(link);
      await visitor.expectText(SOURCE, /41u/);
      await visitor.press("Run");
      await visitor.expectTexts(valuesOf("data"), VALUES.length).toEqual(VALUES);
    });
  });

  test.describe(() => {
    test.skip(!FOLDER, "REFERENCE_SHADERS is not set");

    test(`the Slang reference shader runs as pasted in ${name}`, async ({ visitor }) => {
      await visitor.paste(fs.readFileSync(path.join(FOLDER, "half-texture-convert.slang"), "utf8"));
      await expect.poll(() => visitor.value("Language")).toBe("slang");
      await runOnCpu(visitor);
      await visitor.expectTexts(valuesOf("outputBuffer")).toEqual(["96", "100", "104", "108"]);
    });
  });
}
