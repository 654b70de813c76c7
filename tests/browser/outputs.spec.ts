import fs from "node:fs";
import type { Locator } from "@playwright/test";
import { expect, link, test, type Language } from "./helpers.ts";
import { KERNEL, KERNELS, longShader } from "./shaders.ts";

test("either pane shows every target, coloured", async ({ app, page }) => {
  await app.open(KERNEL);
  const signs = { msl: "kernel void", glsl: "#version", wgsl: "@compute", reflection: '"entry_points"', spirv: "OpCapability", hlsl: "numthreads" };
  for (const [target, sign] of Object.entries(signs)) {
    await page.getByLabel("Second target").selectOption(target);
    await expect(app.editor("second")).toContainText(sign);
    await expect(app.editor("second").locator(".tok-number").first()).toBeAttached();
  }
});

test("outputs are copied and downloaded, SPIR-V as a binary too", async ({ app, page }) => {
  await app.open(KERNEL, "wgsl", { title: "My kernel" });
  const hlsl = await app.text("first");
  await app.button("Copy HLSL").click();
  await expect(page.getByText("HLSL copied")).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(hlsl);

  const download = async (button: Locator) => {
    const [file] = await Promise.all([page.waitForEvent("download"), button.click()]);
    return { name: file.suggestedFilename(), bytes: fs.readFileSync(await file.path()) };
  };
  expect(await download(app.button("Download HLSL"))).toEqual({ name: "My-kernel.hlsl", bytes: Buffer.from(hlsl) });
  await app.button("Download SPIR-V").click();
  const binary = await download(app.button("Binary (.spv)"));
  expect([binary.name, binary.bytes.readUInt32LE(0), binary.bytes.length % 4]).toEqual(["My-kernel.spv", 0x07230203, 0]);
  await app.button("Download SPIR-V").click();
  expect(String((await download(app.button("Assembly (.spvasm)"))).bytes)).toBe(await app.text("second"));
});

test("versions and the entry point are selectable, and show in the dxc command", async ({ app, page }) => {
  await app.open(`${KERNEL}@compute @workgroup_size(9) fn other() { data[0] = 1u; }`);
  await page.getByLabel("SPIR-V version").selectOption("1.3");
  await expect(app.editor("second")).toContainText("Version: 1.3");
  await page.getByLabel("Shader model").selectOption("6.6");
  await app.pane("first").getByLabel("Entry point").selectOption("other");
  await expect(app.editor("first")).not.toContainText("41u");
  await app.pane("first").getByText("Command line and bindings").click();
  await expect(app.pane("first").locator(".command")).toHaveText([/dxc.*cs_6_6.*other|dxc.*other.*cs_6_6/]);
  await expect(app.pane("first").getByRole("row", { name: /data/ })).toContainText("u0");

  await app.setSource(KERNEL);
  await expect(app.editor("first")).toContainText("41u");
  await expect(app.button("Compiled")).toBeVisible();
});

test("a target that fails says why in its own pane, and leaves the other alone", async ({ app, page }) => {
  await app.open(`enable f16;\n${KERNEL.replace("id.x * 41u", "u32(f16(id.x) * 2.5h)")}`);
  await page.getByLabel("Shader model").selectOption("5.1");
  await expect(app.pane("first").locator(".banner.error").first()).toContainText("6.2");
  await expect(app.editor().locator(".cm-lintRange-error").first()).toBeVisible();
  await expect(app.pane("second").locator(".output")).not.toHaveClass(/stale/);
  await expect(app.editor("second")).toContainText("OpCapability Float16");
});

test("safety code is off until a switch or the preset turns it on", async ({ app, page }) => {
  await app.open(`var<workgroup> cache: array<u32, 4>;\n${KERNEL.replace("id.x * 41u", "cache[id.y]")}`);
  await expect(app.editor("first")).not.toContainText("GroupMemoryBarrier");
  await app.pane("first").getByRole("button", { name: "Safety code" }).click();
  await page.getByRole("switch", { name: "Zero workgroup memory" }).check();
  await expect(app.editor("first")).toContainText("GroupMemoryBarrier");
  await expect(app.editor("first")).not.toContainText("min(");
  await app.button("As wgpu emits").click();
  await expect(app.editor("first")).toContainText("min(");
  await expect(page.getByRole("switch", { name: "Bound loops" })).toBeChecked();
});

for (const language of Object.keys(KERNELS) as Language[]) {
  test(`lines of ${language} are linked to their partners, from any pane`, async ({ app, page }) => {
    await app.open(KERNELS[language], language);
    const lit = (pane: "source" | "first" | "second", text: string) => app.editor(pane).locator(".linked", { hasText: text });

    await page.mouse.move(...(await app.pointOf("source", "41u", "data")));
    await expect(lit("first", "41u")).toBeInViewport();
    await expect(lit("second", "OpIMul")).toHaveCount(1);
    await expect(app.editor("second").locator(".linked").first()).toBeInViewport();
    await expect(lit("first", "77u")).toHaveCount(0);

    await page.mouse.move(...(await app.pointOf("first", "77u", "77u")));
    await expect(app.editor().locator(".linked")).toHaveText([/77u/]);
    await expect(lit("second", "OpBitwiseXor")).toHaveCount(1);

    await page.mouse.click(...(await app.pointOf("source", "77u", "data")));
    await page.keyboard.press("ArrowUp");
    await expect(lit("first", "41u")).toHaveCount(1);
  });
}

test("MSL, GLSL and WGSL are linked too", async ({ app, page }) => {
  await app.open(KERNEL);
  for (const [target, sign] of [["msl", "metal"], ["glsl", "#version"], ["wgsl", "@compute"]] as const) {
    await page.getByLabel("First target").selectOption(target);
    await expect(app.editor("first")).toContainText(sign);
    await page.mouse.move(...(await app.pointOf("source", "41u", "data")));
    await expect(app.editor("first").locator(".linked", { hasText: "41u" })).toHaveCount(1);
    await page.mouse.move(0, 0);
  }
});

test("generated helpers are marked, and fold", async ({ app, page }) => {
  await app.open(KERNEL.replace("id.x * 41u", "arrayLength(&data)"));
  const helper = app.editor("first").locator(".generated", { hasText: "GetDimensions" });
  await expect(helper).toHaveCount(1);
  await app.editor("first").locator(".generated-first").first().click({ position: { x: 20, y: 5 } });
  await page.keyboard.press("Control+Shift+BracketLeft");
  await expect(helper).toHaveCount(0);
  await expect(app.editor("first")).toContainText("77u");
});

test("an output of 50,000 lines draws only what is in view, and still finds partners", async ({ app, page }) => {
  await app.goto(`?wait${link(longShader(3000))}`);
  await app.editor("second").press("ControlOrMeta+End");
  await expect(app.pane("second").locator(".cm-lineNumbers .cm-activeLineGutter")).toHaveText(/^[5-9]\d{4}$/);

  await app.editor().press("ControlOrMeta+f");
  await page.getByRole("textbox", { name: "Find" }).pressSequentially("101500u");
  await page.keyboard.press("Enter");
  await expect(app.editor("second").locator(".linked", { hasText: "%uint_101500" }).last()).toBeInViewport();
  await expect(app.editor("first").locator(".linked", { hasText: "101500u" })).toBeInViewport();
  expect(await page.locator(".cm-line").count()).toBeLessThan(600);
});
