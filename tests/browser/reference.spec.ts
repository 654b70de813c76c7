// The shaders that define the product, as pasted. They are other projects' tests, so they are read
// from the folder that REFERENCE_SHADERS names.

import fs from "node:fs";
import path from "node:path";
import { App, expect, test } from "./helpers.ts";
import { AS_REAL_GPU, inRunWorker, Results } from "./results.ts";

const FOLDER = process.env.REFERENCE_SHADERS;
test.skip(!FOLDER, "REFERENCE_SHADERS is not set");

/** `line` is part of a statement that uses the resource `name`, and `edit` changes what a statement computes. */
const SHADERS = [
  { file: "half-texture-convert.slang", engine: "WebGPU", line: "outputBuffer[idx] =", name: "outputBuffer", type: "RWStructuredBuffer", edit: ["+ 97", "+ 98"] },
  { file: "storage-write-f16.hlsl", engine: "WebGPU", line: "_37(sb,", name: "sb", type: "RWByteAddressBuffer", edit: ["+ 768u", "+ 772u"] },
  { file: "storage-write-f16.wgsl", engine: "CPU", line: "].scalar_i32", name: "sb", type: "storage", edit: ["= i32()", "= 7"] },
  { file: "subgroup-shuffle-f16.wgsl", engine: "CPU", line: "prevent_dce =", name: "prevent_dce", type: "storage", edit: ["1.h", "2.h"] },
  { file: "tensor-accesses.comp", engine: "CPU", line: "tensorWriteARM(it16", name: "it16", type: "tensorARM", edit: ["iw16 = 1s", "iw16 = 2s"] },
  { file: "uniform-mat3x2-f16.hlsl", engine: "WebGPU", line: "u[0].z", name: "u", word: " u[", type: "uint4", edit: ["(132u", "(136u"] },
  { file: "uniform-mat3x2-f16.wgsl", engine: "CPU", line: "s[1] = u[2]", name: "u", type: "uniform", edit: ["s[3].m", "s[2].m"] },
] as const;

const read = (file: string) => fs.readFileSync(path.join(FOLDER, file), "utf8");

for (const { file, engine, line, name, type, edit, ...rest } of SHADERS) {
  test(`${file} runs as pasted, and is explained`, async ({ app, page }) => {
    const [source, word, results] = [read(file), "word" in rest ? rest.word : name, new Results(page)];
    await inRunWorker(page, AS_REAL_GPU);
    await app.open("");
    await app.setSource(source);
    await app.expectStatus("good");
    await results.ranOn(engine);
    await expect(results.panel.locator(".card")).not.toHaveCount(0);
    if (type === "tensorARM") await expect(results.panel.locator(".card")).toHaveCount(14);

    await test.step("linked lines and the editor", async () => {
      await app.hover("source", line, word, type);
      for (const pane of ["first", "second"] as const) await expect(app.editor(pane).locator(".linked").first()).toBeAttached();
      await page.mouse.click(...(await app.pointOf("source", line, word)));
      await page.keyboard.press("F12");
      await expect.poll(() => app.selectedLine()).toContain(type);
    });

    await test.step("SPIR-V", async () => {
      await app.hover("second", "OpMemoryModel", "OpMemoryModel", "Specification");
      await page.mouse.move(0, 0);
      await expect(page.locator(".hover-card")).toHaveCount(0);
      await page.mouse.click(...(await app.pointOf("second", "OpEntryPoint GLCompute", " %")));
      await expect.poll(() => app.selectedLine()).toContain("= OpFunction");
      // A pointer that rests where it clicked opens a card, which may cover the button.
      await page.mouse.move(0, 0);
      await app.button("Control-flow graph").click();
      await expect(page.getByRole("dialog", { name: "Control-flow graph" }).locator(".block").first()).toBeVisible();
      await page.keyboard.press("Escape");
    });

    await test.step("layout", async () => {
      const panel = await app.tab("Layout");
      if (type === "tensorARM") return expect(panel).toContainText("Declare a buffer");
      await expect(panel.locator(".cell").first()).toBeVisible();
      await expect(panel.locator("pre")).toContainText("pub ");
    });

    await test.step("diff and completion", async () => {
      const panel = await app.tab("Diff");
      await panel.getByRole("button", { name: "Pin", exact: true }).click();
      await app.setSource(source.replace(edit[0], edit[1]));
      for (const target of ["HLSL", "SPIR-V"]) {
        await expect(panel.getByRole("region", { name: `Changes in ${target}` }).locator(".added").first()).toBeAttached();
      }
      await page.mouse.click(...(await app.pointOf("source", line, word)));
      await page.keyboard.press("End");
      await page.keyboard.type(` ${name.slice(0, 3)}`);
      await expect(page.locator(".cm-completionLabel", { hasText: new RegExp(`^${name}$`) })).toBeAttached();
    });
  });
}

test("the WGSL ones run with no WebGPU at all", async ({ playwright, launchOptions, baseURL }) => {
  const browser = await playwright.chromium.launch({ ...launchOptions, args: [] });
  const page = await browser.newPage({ baseURL });
  const [app, results] = [new App(page), new Results(page)];
  for (const { file } of SHADERS.filter((shader) => shader.file.endsWith(".wgsl"))) {
    await app.open(read(file));
    await results.ranOn("CPU");
    await expect(results.panel.locator(".fallback")).toContainText("WebGPU");
    await expect(results.panel.locator("td.value").first()).toBeVisible();
  }
  await browser.close();
});
