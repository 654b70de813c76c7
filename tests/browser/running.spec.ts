import { expect, link, test } from "./helpers.ts";
import { AS_REAL_GPU, inRunWorker, Results } from "./results.ts";
import { KERNEL, KERNELS } from "./shaders.ts";

const EIGHT = "//! buffer data 8\n";
const VALUES = ["0", "41", "82", "123", "77", "76", "79", "78"];
const ENDLESS = `@group(0) @binding(0) var<storage, read_write> data: array<u32, 2>;
@compute @workgroup_size(1)
fn main() {
  while data[0] == 0u { data[1] += 1u; }
}
`;

test("the first visit opens on an example that has run", async ({ app, page }) => {
  await app.goto();
  await new Results(page).ranOn("CPU");
  await expect(page.locator(".fallback")).toContainText(/software adapter.*swiftshader/i);
  await expect(page.locator(".picture canvas")).toHaveAttribute("data-drawn");
  await app.expectAccessible();
});

for (const language of ["wgsl", "hlsl", "slang", "glsl"] as const) {
  test(`${language} runs on either engine, which is named`, async ({ app, page }) => {
    const results = new Results(page);
    await app.open(KERNELS[language] + EIGHT, language, { run: { engine: "gpu" } });
    await results.ranOn("WebGPU");
    await expect(results.status).toContainText(/swiftshader/i);
    await expect(results.panel.locator("td.value")).toHaveText(VALUES);
    await page.getByRole("combobox", { name: "Engine" }).selectOption("CPU");
    await results.ranOn("CPU");
    await expect(results.panel.locator("td.value")).toHaveText(VALUES);
  });
}

test("an edit runs by itself, until auto-run is off", async ({ app, page }) => {
  const results = new Results(page);
  await app.open(EIGHT + KERNEL);
  await app.setSource(EIGHT + KERNEL.replace("41u", "5u"));
  await expect(results.values("data").nth(1)).toHaveText("5");

  await results.setting((settings) => settings.getByRole("switch", { name: "Auto-run" }).uncheck());
  const edited = EIGHT + KERNEL.replace("41u", "6u");
  await app.setSource(edited);
  await expect(results.status).toContainText("from an earlier edit");
  await expect(results.values("data").nth(1)).toHaveText("5");
  await app.editor().press("ControlOrMeta+Enter");
  await expect(results.values("data").nth(1)).toHaveText("6");
  expect(await app.text()).toBe(edited);
});

test("the engine travels in a link", async ({ app, page }) => {
  await app.open(KERNEL, "wgsl", { run: { engine: "cpu" } });
  await new Results(page).ranOn("CPU");
});

test("Auto says why it fell back, and WebGPU alone says what is missing", async ({ app, page }) => {
  const results = new Results(page);
  await inRunWorker(page, AS_REAL_GPU);
  await app.open(`enable f16;
@group(0) @binding(0) var<storage, read_write> third: f16;
@compute @workgroup_size(1) fn main() { third = (third + 1) / 3; }`);
  await results.ranOn("CPU");
  await expect(results.panel.locator(".fallback")).toContainText("f16");
  await expect(results.values("third")).toHaveText(["0.3333"]);
  await page.getByRole("combobox", { name: "Engine" }).selectOption("WebGPU");
  await expect(results.panel.getByRole("alert")).toContainText("f16");
});

test("without WebGPU everything runs on the CPU", async ({ playwright, launchOptions, baseURL }) => {
  const browser = await playwright.chromium.launch({ ...launchOptions, args: [] });
  const page = await browser.newPage({ baseURL });
  const results = new Results(page);
  await page.goto(`./${link(EIGHT + KERNEL)}`);
  await results.ranOn("CPU");
  await expect(results.panel.locator(".fallback")).toContainText("WebGPU");
  await expect(results.values("data")).toHaveText(VALUES);
  await browser.close();
});

test("Compare marks what differs, in ULPs", async ({ app, page }) => {
  const results = new Results(page);
  await app.open(EIGHT + KERNEL, "wgsl", { run: { engine: "compare" } });
  await expect(results.panel).toContainText("Every value is the same on the CPU engine");

  // The subgroup size is 4 on SwiftShader, so the engines are made to differ by 4 in the last place.
  const source = `enable subgroups;
@group(0) @binding(0) var<storage, read_write> data: array<f32, 2>;
@compute @workgroup_size(1)
fn main(@builtin(subgroup_size) size: u32) { data[0] = 1; data[1] = bitcast<f32>(0x3f800000u + size); }`;
  await app.open(source, "wgsl", { run: { engine: "compare", "subgroup-size": "8" } });
  await expect(results.panel).toContainText(/In data, 1 value differs .* by up to 4 ULPs/);
  await expect(results.values("data").nth(1)).toHaveAttribute("data-other", "4 ULPs");
  await expect(results.values("data").nth(0)).not.toHaveAttribute("data-other");
});

test("a struct that inherits @align lies where the browser puts it", async ({ app, page }) => {
  const results = new Results(page);
  const source = `struct Inner { a: u32, @align(64) b: u32 }
struct Outer { x: u32, inner: Inner, y: u32 }
@group(0) @binding(0) var<storage, read_write> data: Outer;
@compute @workgroup_size(1) fn main() { data = Outer(1, Inner(2, 3), 4); }`;
  await app.open(source, "wgsl", { run: { engine: "compare" } });
  await expect(results.panel).toContainText("Every value is the same on the CPU engine");
  await expect(results.values("data")).toHaveText(["1", "2", "3", "4"]);
});

test("an endless loop ends at the step budget, on its line", async ({ app, page }) => {
  await app.goto(`?wait${link(ENDLESS, "wgsl", { run: { engine: "cpu", "step-budget": "100000" } })}`);
  await app.button("Run").click();
  await expect(new Results(page).panel.getByRole("alert")).toContainText(/Line 4: .*budget/);
});

test("an automatic run on WebGPU cuts an endless loop off, on its line, and the mended shader runs there", async ({ app, page }) => {
  const results = new Results(page);
  await app.open(ENDLESS, "wgsl", { run: { engine: "gpu" } });
  await expect(results.panel.getByRole("alert")).toContainText(/Line 4: .*too many turns/);
  await app.setSource(ENDLESS.replace("data[0] == 0u", "data[1] < 9u"));
  await results.ranOn("WebGPU");
  await expect(results.values("data")).toHaveText(["0", "9"]);
});

test("Stop ends a long run on the CPU, which as a link waited for Run", async ({ app, page }) => {
  const results = new Results(page);
  await app.open(ENDLESS, "wgsl", { run: { engine: "cpu", "step-budget": "1000000000000" } });
  await expect(results.panel).toContainText("waits for you to press Run");
  await app.button("Run").click();
  await expect(results.status.getByRole("progressbar")).toBeVisible();
  await app.button("Stop").click();
  await expect(results.panel.getByRole("alert")).toContainText("Stopped");
  await expect(app.button("Stop")).toBeDisabled();
  expect(await app.text()).toBe(ENDLESS);
  await app.setSource(EIGHT + KERNEL);
  await expect(results.values("data")).toHaveText(VALUES);
});

test("Stop leaves behind a GPU that never answers, and a reload does not go back to it", async ({ app, page }) => {
  const results = new Results(page);
  // As an endless shader does, without tying up a core for the tests that follow.
  await inRunWorker(
    page,
    `const never = () => new Promise(() => {});
     GPUQueue.prototype.onSubmittedWorkDone = GPUBuffer.prototype.mapAsync = never;`,
  );
  await app.open(EIGHT + KERNEL, "wgsl", { run: { engine: "gpu" } });
  await expect.poll(() => page.evaluate(() => Object.keys(sessionStorage).join())).toContain("suspect-run");
  await app.button("Stop").click();
  await expect(results.panel.getByRole("alert")).toContainText("Stopped");
  await page.unrouteAll();
  await app.reload();
  await expect(results.panel).toContainText("waits for you to press Run");
  await app.button("Run").click();
  await expect(results.values("data")).toHaveText(VALUES);
});

test("while the GPU is stuck, the mended shader runs on the CPU, until the GPU answers", async ({ app, page }) => {
  const results = new Results(page);
  // Ending this worker would destroy its device, and freeze a page whose adapter is software.
  await inRunWorker(
    page,
    `let held = Promise.resolve();
     for (const [type, name] of [[GPUQueue, "onSubmittedWorkDone"], [GPUBuffer, "mapAsync"]]) {
       const wait = type.prototype[name];
       type.prototype[name] = function (...parts) { return held.then(() => wait.apply(this, parts)); };
     }
     self.hold = () => void (held = new Promise((resolve) => (self.release = resolve)));`,
  );
  await app.open(EIGHT + KERNEL, "wgsl", { run: { engine: "gpu" } });
  await results.ranOn("WebGPU");
  const worker = page.workers().at(-1);
  await worker?.evaluate("hold()");
  await app.button("Run").click();
  await app.button("Stop").click();
  await expect(results.panel.getByRole("alert")).toContainText("left behind");
  await app.setSource(EIGHT + KERNEL.replace("41u", "5u"));
  await results.ranOn("CPU");
  await expect(results.panel.locator(".fallback")).toContainText("still busy");
  await expect(results.values("data").nth(1)).toHaveText("5");

  await worker?.evaluate("release()");
  await expect(async () => {
    await app.button("Run").click();
    await expect(results.status).toContainText("WebGPU", { timeout: 2000 });
  }).toPass();
});

test("a lost device is reported, and the next run gets another", async ({ app, page }) => {
  const results = new Results(page);
  await inRunWorker(
    page,
    `const create = GPUDevice.prototype.createShaderModule;
     GPUDevice.prototype.createShaderModule = function (descriptor) {
       if (descriptor.code.includes("1234u")) this.destroy();
       return create.call(this, descriptor);
     };`,
  );
  await app.open(EIGHT + KERNEL.replace("41u", "1234u"), "wgsl", { run: { engine: "gpu" } });
  await expect(results.panel.getByRole("alert")).toContainText("lost");
  await app.setSource(EIGHT + KERNEL);
  await results.ranOn("WebGPU");
  await expect(results.values("data")).toHaveText(VALUES);
});

test("a trap in the run worker is reported, and the next run works", async ({ app, page }) => {
  const results = new Results(page);
  await inRunWorker(
    page,
    `addEventListener("message", (event) => {
       if (!event.data.json?.includes("// trap")) return;
       event.stopImmediatePropagation();
       throw new WebAssembly.RuntimeError("unreachable");
     });`,
  );
  await app.open(`${EIGHT}${KERNEL}// trap`);
  await expect(results.panel.getByRole("alert")).toContainText(/crashed.*unreachable/);
  await app.setSource(EIGHT + KERNEL);
  await expect(results.values("data")).toHaveText(VALUES);
});

test("a heavy link waits for Run", async ({ app, page }) => {
  const results = new Results(page);
  await app.open(`//! buffer data 16000000\n${KERNEL}`);
  await expect(results.panel).toContainText("waits for you to press Run");
  await expect(results.status).toBeEmpty();
});

test("the browser's own errors are marked as the browser's", async ({ app, page }) => {
  await inRunWorker(page, AS_REAL_GPU);
  await app.open(`@group(0) @binding(0) @coherent var<storage, read_write> data: array<u32, 64>;
@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) index: u32) {
  data[index] = 1;
}`);
  await app.button("Run").click();
  await expect(app.page.locator("#panel-results .fallback")).toContainText("attribute");
  await expect(await app.tab("Problems")).toContainText(/browser/i);
});

test("a mistake in the run script is underlined", async ({ app }) => {
  await app.open(`//! buffer dta 8\n${KERNEL}`);
  await expect(app.editor().locator(".cm-lintRange-error")).toHaveText("dta");
  await expect(await app.tab("Problems")).toContainText("data");
});

test("the run script completes its commands and the shader's names", async ({ app, page }) => {
  await app.open(KERNEL);
  await app.append("//! ");
  await page.keyboard.type("buf");
  await expect(page.getByRole("option", { name: /^buffer/ })).toBeVisible();
  await page.keyboard.type("fer da");
  await expect(page.getByRole("option", { name: /^data/ })).toBeVisible();
});

test("the form edits the script, as one step of undo", async ({ app, page }) => {
  const results = new Results(page);
  await app.open(KERNEL);
  await app.button("Setup").click();
  const length = page.getByRole("textbox", { name: /data.*length/i });
  await length.fill("9");
  await length.press("Enter");
  await expect(results.values("data")).toHaveText([...VALUES, "0"]);
  expect(await app.text()).toContain("//! buffer data 9");
  await app.expectAccessible();
  await app.editor().press("ControlOrMeta+z");
  expect(await app.text()).toBe(KERNEL);
});

test("expect lines show as ticks and crosses", async ({ app, page }) => {
  await app.open(`${EIGHT}//! expect data[1] = 41\n//! expect data[2] = 5\n${KERNEL}`);
  await expect(page.getByRole("list", { name: "Expectations" }).getByRole("listitem")).toHaveText([/^Passed.*41/, /^Failed.*82/]);
});

test("printf reaches the console on either engine, as text", async ({ app, page }) => {
  const source = `[numthreads(2, 1, 1)]\nvoid main(uint id : SV_DispatchThreadID) {\n  printf("<b>%u</b>", id + 7);\n}`;
  for (const engine of ["gpu", "cpu"]) {
    await app.open(source, "hlsl", { run: { engine } });
    await expect(page.getByRole("log").locator("tbody td")).toHaveText(["0", "(0, 0, 0)", "3", "<b>7</b>", "0", "(1, 0, 0)", "3", "<b>8</b>"]);
  }
});
