import { expect, projectFile, test } from "./helpers.ts";

const SHADER = `struct Particle {
  mass: f32,
  position: vec3f,
  spin: array<vec2f, 2>,
}
@group(0) @binding(0) var<storage, read_write> particles: array<Particle>;

// Half of a weight.
fn half_of(weight: f32) -> f32 { return weight * 0.5; }

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let here = particles[id.x].position;
  for (var i = 0; i < 4; i++) {
    if here.x < 1.0 { particles[id.x].mass += half_of(2.0); }
  }
}
`;

test("an opcode explains itself, and an id shows its definition", async ({ app }) => {
  await app.open(SHADER);
  const card = await app.hover("second", "OpFMul", "OpFMul", "Multiplies floats");
  await expect(card).toContainText("Operand 1: %weight");
  await expect(card.getByRole("link")).toHaveAttribute("href", /SPIRV\.html#OpFMul$/);
  await app.hover("second", "OpFMul", "%weight", /OpFunctionParameter.*Type: 32-bit float/s);
});

test("clicking an id goes to its definition and steps through its uses", async ({ app, page }) => {
  await app.open(SHADER);
  await page.mouse.click(...(await app.pointOf("second", "OpFMul", "%weight")));
  await expect.poll(() => app.selectedLine()).toContain("%weight = OpFunctionParameter");
  const uses = app.pane("second").getByRole("group", { name: "Uses of the id" });
  await expect(uses).toContainText("2 of 3");
  await expect(uses).toBeInViewport({ ratio: 1 });
  await uses.getByRole("button", { name: "Next use" }).click();
  await expect.poll(() => app.selectedLine()).toContain("OpFMul");
  await expect(app.line("second", "OpFMul").locator(".mark-use")).toHaveText("%weight");
  await app.setSource(SHADER.replace("0.5", "0.25"));
  await expect(uses).toBeHidden();
});

test("sections of the listing fold", async ({ app, page }) => {
  await app.open(SHADER);
  await expect(app.line("second", "OpName %main")).toBeAttached();
  await app.line("second", "; Debug Information").click();
  await page.keyboard.press(process.platform === "darwin" ? "Meta+Alt+[" : "Control+Shift+[");
  await expect(app.line("second", "OpName %main")).not.toBeAttached();
  await expect(app.line("second", "; Annotations")).toBeVisible();
});

test("the control-flow graph shows a loop and leads back to the listing", async ({ app, page }) => {
  await app.open(SHADER);
  await expect(app.pane("first").getByRole("button", { name: "Control-flow graph" })).toHaveCount(0);
  await app.button("Control-flow graph").click();
  const dialog = page.getByRole("dialog", { name: "Control-flow graph" });
  await expect(dialog.locator(".edge.back")).toHaveCount(1);
  await expect(dialog.locator('[data-role="loop header"]')).toContainText("line 14");
  await app.expectAccessible();
  await dialog.getByLabel("Function").selectOption({ label: "%half_of" });
  await expect(dialog.locator(".block")).toHaveCount(1);
  await dialog.locator(".block").click();
  await expect(dialog).toBeHidden();
  await expect.poll(() => app.selectedLine()).toContain("OpLabel");
});

test("a layout is drawn under each set of rules, with a struct to copy", async ({ app, page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await app.open(SHADER);
  const panel = await app.tab("Layout");
  const position = panel.getByRole("row", { name: /^position/ }).getByRole("cell");
  await expect(position).toHaveText(["position", /vec3/, "16", "12", "16", "", "4"]);
  await expect(panel.locator(".cell.padding").first()).toHaveText("12");
  await expect(panel).toContainText("48 bytes for each element");
  await app.expectAccessible();
  await panel.getByRole("button", { name: "scalar" }).click();
  await expect(position.nth(2)).toHaveText("4");
  await expect(panel).toContainText("Not the layout that the shader uses");
  await panel.getByRole("button", { name: "As declared" }).click();
  await panel.getByRole("button", { name: "C", exact: true }).click();
  await panel.getByRole("button", { name: "Copy struct" }).click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toContain("offsetof(Particle, spin) == 32");
});

test("the diff shows an edit without the renumbering that it causes", async ({ app }) => {
  const source = projectFile("tests/shaders/kernels/matmul.wgsl");
  await app.open(source);
  const panel = await app.tab("Diff");
  await panel.getByRole("button", { name: "Pin", exact: true }).click();
  const spirv = panel.getByRole("region", { name: "Changes in SPIR-V" });
  await expect(spirv).toContainText("No changes.");
  await app.setSource(source.replace("workgroupBarrier();", "workgroupBarrier(); var extra = 12345; extra++;"));
  await expect(spirv).toContainText(/\d\d+ lines only renumbered/);
  await expect(spirv.locator(".added", { hasText: "OpConstant %int 12345" })).toHaveCount(1);
  await expect(spirv.locator(".removed")).toHaveCount(0);
  await expect(panel.getByRole("region", { name: "Changes in HLSL" }).locator(".added")).toContainText(["12345", "extra++"]);
  await app.expectAccessible();
});

test("the editor knows the shader while it has errors", async ({ app, page }) => {
  await app.open(`${SHADER}fn broken( {\n  let p = particles[0];\n  `);
  await app.expectStatus("errors");
  await app.hover("source", "let here", "here", "let here: vec3f");
  await app.hover("source", "half_of(2.0)", "half_of", "Half of a weight.");
  await app.hover("source", "@compute", "workgroup_size", "Sets the size of a workgroup");
  await app.editor().press("ControlOrMeta+End");
  await page.keyboard.type("p.");
  await expect(page.locator(".cm-completionLabel")).toHaveText(["mass", "position", "spin"]);
  await page.keyboard.type("position.z");
  await expect(page.locator(".cm-completionLabel", { hasText: /^zy$/ })).toBeVisible();
  await page.keyboard.press("Escape");
  await page.mouse.click(...(await app.pointOf("source", "let here", "position")));
  await page.keyboard.press("F12");
  await expect.poll(() => app.selectedLine()).toContain("position: vec3f");
});

for (const [language, source, typed, offered] of [
  ["hlsl", "RWByteAddressBuffer data;\n[numthreads(1, 1, 1)] void main() {", " data.Sto", "Store4"],
  ["slang", "struct S { func twice() -> int { return 2; } }\nvoid f() { let s = S();", " s.tw", "twice"],
  ["glsl", "#version 450\nvoid main() {", " gl_Glo", "gl_GlobalInvocationID"],
] as const) {
  test(`completion in ${language}`, async ({ app, page }) => {
    const fetched = page.waitForResponse(/builtins\.txt/);
    await app.open(source, language);
    await app.editor().press("ControlOrMeta+End");
    await (await fetched).finished();
    await page.keyboard.type(typed, { delay: 30 });
    await expect(page.locator(".cm-completionLabel", { hasText: offered })).toBeVisible();
  });
}

test("the diff shows which results changed", async ({ app }) => {
  const source = `//! buffer data 8
@group(0) @binding(0) var<storage, read_write> data: array<f32>;
@compute @workgroup_size(1) fn main() { data[3] = 1.5; }`;
  await app.open(source);
  await app.button("Run").click();
  await expect(await app.tab("Results")).toContainText("1.5");
  const panel = await app.tab("Diff");
  await panel.getByRole("button", { name: "Pin", exact: true }).click();
  const results = panel.getByRole("region", { name: "Changes in Results" });
  await expect(results).toContainText("no changes in 8 values");
  await app.setSource(source.replace("1.5", "2.5"));
  await app.button("Run").click();
  await expect(await app.tab("Results")).toContainText("2.5");
  await app.tab("Diff");
  await expect(results).toContainText("1 of 8 values changed");
  await expect(results.getByRole("cell")).toHaveText(["data[3]", "1.5", "2.5"]);
});

test("Direct3D's packing is shown as declared", async ({ app }) => {
  await app.open(
    "cbuffer Light { float2 a; float3 b; float c[2]; float d; };\nRWStructuredBuffer<float> o;\n[numthreads(1, 1, 1)] void main() { o[0] = d; }",
    "hlsl",
  );
  const panel = await app.tab("Layout");
  await expect(panel.locator(".fields td:nth-child(3)")).toHaveText(["0", "16", "32", "52"]);
  await expect(panel).toContainText("The same bytes as under: D3D.");
  await expect(panel.locator("pre")).toContainText("pub c_last: f32");
});
