import type { Locator } from "@playwright/test";
import { type App, expect, type Language, test } from "./helpers.ts";
import { Results } from "./results.ts";

const SCRIPT = "//! buffer data 16\n//! run main 2\n";

/** The same shader in each language, line for line. */
function cLike(buffer: string, vector: string, attributes: string, parameters: string, id: string) {
  return `${SCRIPT}${buffer}
uint scaled(uint x) {
  uint twice = x * 2u;
  return twice + 1u;
}
${attributes}
void main(${parameters}) {
  ${vector} pair = ${vector}(${id}.x, 0.5);
  uint sum = ${id}.x;
  for (uint k = 0u; k < ${id}.x % 8u; k++) {
    sum += scaled(k);
  }
  data[${id}.x] = sum + uint(pair.y);
}
`;
}

const HLSL = cLike("RWStructuredBuffer<uint> data;", "float2", "[numthreads(8, 1, 1)]", "uint3 id : SV_DispatchThreadID", "id");
const SHADERS: Record<Language, { source: string; vector: string }> = {
  wgsl: {
    vector: "vec2<f32>",
    source: `${SCRIPT}@group(0) @binding(0) var<storage, read_write> data: array<u32>;
fn scaled(x: u32) -> u32 {
  let twice = x * 2u;
  return twice + 1u;
}
@compute @workgroup_size(8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let pair = vec2(f32(id.x), 0.5);
  var sum = id.x;
  for (var k = 0u; k < id.x % 8u; k++) {
    sum += scaled(k);
  }
  data[id.x] = sum + u32(pair.y);
}
`,
  },
  hlsl: { vector: "float2", source: HLSL },
  slang: { vector: "float2", source: HLSL },
  glsl: {
    vector: "vec2",
    source: cLike("layout(binding = 0) buffer Data { uint data[]; };", "vec2", "layout(local_size_x = 8) in;", "", "gl_GlobalInvocationID"),
  },
};

class Debugger {
  readonly panel: Locator;

  constructor(readonly app: App) {
    this.panel = app.page.locator("#panel-debug");
  }

  async start(x: number) {
    await this.app.tab("Debug");
    await this.panel.getByLabel("Invocation x").fill(String(x));
    await this.panel.getByRole("button", { name: /^(Debug|Restart)$/ }).click();
  }

  async breakAt(lineText: string, line: number, condition: string) {
    await this.app.line("source", lineText).click();
    await this.app.page.keyboard.press("F9");
    await this.panel.getByLabel(`Condition on line ${line}`).fill(condition);
  }

  async press(button: string, status: string) {
    await this.panel.getByRole("button", { name: new RegExp(`^${button}`) }).click();
    await this.says(status);
  }

  says(status: string) {
    return expect(this.panel.getByRole("status")).toContainText(status);
  }

  row(name: string): Locator {
    const label = this.app.page.locator(".debug-name").getByText(name, { exact: true });
    return this.panel.locator(".debug-row", { has: label });
  }

  shows(name: string, value: string) {
    return expect(this.row(name).locator(".debug-value")).toHaveText(value);
  }
}

for (const [language, { source, vector }] of Object.entries(SHADERS)) {
  test(`steps through ${language} in its own names and types`, async ({ app, page }) => {
    const debug = new Debugger(app);
    await app.open(source, language as Language);
    await debug.start(13);
    await debug.says("Paused on line 10 · workgroup (1, 0, 0), local index 5");
    await debug.breakAt("sum += scaled", 13, "k == 3");
    await debug.press("Continue", "Breakpoint on line 13");
    await expect(app.editor().locator(".current-line")).toContainText("sum += scaled(k)");
    await debug.shows("sum", "22");
    await debug.shows("pair", "(13, 0.5)");
    await expect(debug.row("pair").locator(".debug-type")).toHaveText(vector);

    await debug.row("sum").click();
    await expect(debug.panel.locator(".lane")).toHaveText(["8", "10", "14", "20", "21", "22", "23", "24"]);
    await expect(debug.panel.locator(".lane.inactive")).toHaveCount(4);

    await debug.press("Step into", "Paused on line 5");
    await page.keyboard.press("F10");
    await debug.says("Paused on line 6");
    await debug.shows("twice", "6");
    await expect(debug.panel.getByRole("region", { name: "Call stack" }).getByRole("button")).toHaveText([/scaled.*6/, /main.*13/]);
    await debug.press("Step back", "Paused on line 5");
    await debug.press("Step out", "Paused on line 13");
    await debug.press("Continue", "Finished");
  });
}

test("watches, hover, other lanes, mistakes, and an edit", async ({ app, page }) => {
  const debug = new Debugger(app);
  await app.open(SHADERS.wgsl.source);
  await debug.start(99);
  await expect(debug.panel.getByRole("alert")).toContainText("There is no invocation (99, 0, 0)");
  await debug.start(0);
  await debug.breakAt("data[id.x] =", 15, "sum >");
  await debug.panel.getByRole("button", { name: "Continue" }).click();
  await expect(debug.panel.getByRole("alert")).toContainText("In the condition on line 15");
  await debug.panel.getByLabel("Condition on line 15").fill("sum > 60");
  await debug.panel.getByRole("switch", { name: "Break in any invocation" }).check();
  await debug.press("Continue", "Breakpoint on line 15 · workgroup (1, 0, 0), local index 7");

  await debug.panel.getByLabel("Watch an expression").fill("data[id.x] + sum / 2");
  await page.keyboard.press("Enter");
  await debug.shows("data[id.x] + sum / 2", "32");
  await debug.panel.getByRole("button", { name: "Parts of pair" }).click();
  await debug.shows("x", "15");
  await page.mouse.move(...(await app.pointOf("source", "data[id.x] =", "sum")));
  await expect(page.locator(".cm-tooltip-hover")).toContainText("sum = 64");
  await page.mouse.move(0, 0);
  await app.expectAccessible();

  await debug.panel.locator(".lane").nth(2).click();
  await debug.says("local index 2");
  await debug.shows("x", "10");

  await app.append("\n");
  await expect(app.editor().locator(".current-line")).toHaveCount(0);
  await expect(debug.panel.getByRole("button", { name: "Step over" })).toBeDisabled();
});

for (const [engine, title] of [["cpu", "CPU"], ["gpu", "WebGPU"]] as const) {
  test(`a value from ${title} leads to the line that wrote it`, async ({ app, page }) => {
    const [results, debug] = [new Results(page), new Debugger(app)];
    await app.open(SHADERS.wgsl.source, "wgsl", { run: { engine } });
    await results.ranOn(title);
    await results.values("data").nth(3).click();
    await expect(results.panel.locator(".who-wrote")).toContainText("by invocation (3, 0, 0) of main in dispatch 0, on line 15");
    await results.panel.getByRole("button", { name: "Debug this write" }).click();
    await debug.says("Paused on line 15 · workgroup (0, 0, 0), local index 3");
    await debug.shows("sum", "12");
  });
}

const RACE = `RWStructuredBuffer<uint> data;
groupshared uint tile[8];
[numthreads(8, 1, 1)]
void main(uint i : SV_GroupIndex) {
  if (i < 6)
    tile[i] = i;
  data[i] = tile[7 - i];
}
`;

test("findings are listed and underlined, and open the debugger", async ({ app, page }) => {
  const debug = new Debugger(app);
  await app.open(RACE, "hlsl", { run: { checks: "on", "heat-map": "on" } });
  const findings = page.getByRole("region", { name: "Findings" });
  await expect(findings.locator(".finding")).toHaveText([/Uninitialised read.*tile\[7\]/, /Data race.*tile\[5\].*line 7.*line 6/]);
  await expect(app.line("source", "data[i] =").locator(".cm-lintRange-warning").first()).toBeVisible();
  await expect(app.pane("source").locator(".heat")).toHaveText([/8 100%/, /6\s+75%/, /8 100%/]);
  await app.expectAccessible();
  await findings.getByRole("button", { name: "Debug the other" }).click();
  await debug.says("Paused on line 6 · workgroup (0, 0, 0), local index 5");

  await app.setSource(RACE.replace("i < 6", "i < 8").replace("  data[i]", "  GroupMemoryBarrierWithGroupSync();\n  data[i]"));
  await expect(await app.tab("Results")).toContainText("The checks found nothing");
});

test("an endless loop can be paused", async ({ app, page }) => {
  const debug = new Debugger(app);
  const endless = SHADERS.wgsl.source.replace("k < id.x % 8u", "id.x == 0u");
  await app.open(endless, "wgsl", { run: { engine: "cpu", "step-budget": "1000000000000" } });
  await app.button("Run").click();
  // The debugger goes only as far as the run did, so that must be far.
  await expect.poll(() => page.evaluate(() => Object.keys(sessionStorage).join())).toContain("suspect-run");
  await app.button("Stop").click();
  await debug.start(0);
  await debug.says("Paused on line 10");
  await page.locator("#panel-debug").evaluate(async (panel) => {
    const button = (name: string) => panel.querySelector(`button[aria-label^=${name}]`) as HTMLButtonElement;
    button("Continue").click();
    while (button("Pause").disabled) await new Promise(requestAnimationFrame);
    button("Pause").click();
  });
  await expect(page.locator("#panel-debug .debug")).toHaveAttribute("aria-busy", "false");
  await debug.says("Paused on line");
});
