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

test("a pane and its Copy keep the source's promises, until a switch or a preset says otherwise", async ({ app, page }) => {
  await app.open(`var<workgroup> cache: array<u32, 4>;\n${KERNEL.replace("id.x * 41u", "cache[id.y]; cache[id.z] = 1u")}`);
  const guards = async () => {
    await app.settled();
    await app.button("Copy HLSL").click();
    const text = await page.evaluate(() => navigator.clipboard.readText());
    return ["GroupMemoryBarrier", "min("].map((sign) => text.includes(sign));
  };
  const choose = async (control: Locator) => {
    await app.pane("first").getByRole("button", { name: "Output options" }).click();
    await control.click();
    await page.keyboard.press("Escape");
  };
  await expect.poll(guards).toEqual([true, true]);
  await choose(page.getByRole("switch", { name: "Clamp indices" }));
  await expect.poll(guards).toEqual([true, false]);
  await choose(app.button("Unguarded"));
  await expect.poll(guards).toEqual([false, false]);
  await choose(app.button("As wgpu"));
  await expect(app.editor("first")).toContainText("_e");
  await choose(app.button("Faithful"));
  await expect.poll(guards).toEqual([true, true]);
});

test("constants, shifts, line numbers and the flavour of GLSL are set in the pane, and kept", async ({ app, page }) => {
  const source = `[[vk::constant_id(3)]] const uint SCALE = 41;
StructuredBuffer<uint> given : register(t1);
RWStructuredBuffer<uint> data : register(u0);
[numthreads(4, 1, 1)] void main(uint3 id : SV_DispatchThreadID) { data[id.x] = given[id.x] * SCALE; }
`;
  await app.open(source, "hlsl");
  await page.getByLabel("First target").selectOption("glsl");
  await page.getByLabel("GLSL flavour").selectOption("Vulkan");
  await app.pane("second").getByRole("button", { name: "Output options" }).click();
  const options = app.pane("second").locator(".popover:popover-open");
  for (const [label, text] of [["SCALE", "7"], ["Shift t registers by", "16"]] as const) {
    await options.getByLabel(label).fill(text);
    await page.keyboard.press("Enter");
  }
  await options.getByRole("switch", { name: "Source and line numbers" }).check();
  await app.expectAccessible();
  const holds = async () => {
    await expect(app.editor("first")).toContainText(/constant_id = 3\) const uint SCALE = 7u/);
    await expect.poll(() => app.text("second")).toMatch(/OpString[^]*%given Binding 17[^]*OpSpecConstant %uint 7[^]*OpLine/);
  };
  await holds();
  await app.reload();
  await holds();

  await app.setSource(source.replaceAll("SCALE", "FACTOR"));
  await expect(app.editor("first")).toContainText("FACTOR = 41");
});

test("the foot of a pane gives the peer's command, and what the host must change", async ({ app }) => {
  await app.open(`#version 450\nlayout(local_size_x = 4) in;\nbuffer Data { uint data[]; };\nvoid main() { data[0] = gl_NumWorkGroups.x; }`, "glsl");
  await app.pane("first").getByText("1 change for the host").click();
  await expect(app.pane("first").locator(".host-changes")).toContainText("workgroups");
  await app.pane("second").getByText("Command line and bindings").click();
  await expect(app.pane("second").locator(".command")).toHaveText([/^spirv-val/, /^glslang/]);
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

test("generated helpers are marked, start folded, and stay as the reader leaves them", async ({ app }) => {
  await app.open(KERNEL.replace("id.x * 41u", "arrayLength(&data)"));
  const helper = app.editor("first").locator(".generated", { hasText: "GetDimensions" });
  await expect(app.editor("first").locator(".cm-foldPlaceholder")).toHaveCount(1);
  await expect(helper).toHaveCount(0);
  await expect(app.editor("first")).toContainText("77u");
  await app.editor("first").locator(".cm-foldPlaceholder").click();
  await expect(helper).toHaveCount(1);
  await app.setSource(KERNEL.replace("id.x * 41u", "arrayLength(&data) + 5u"));
  await expect(app.editor("first")).toContainText("5u");
  await expect(helper).toHaveCount(1);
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
