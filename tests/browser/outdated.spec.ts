// Whatever was made from an earlier document says so.

import { expect, test } from "./helpers.ts";
import { inRunWorker, Results } from "./results.ts";
import { KERNEL, KERNELS } from "./shaders.ts";

test("outputs and layouts from before an error are marked, also when copied or saved", async ({ app, page }) => {
  await app.open(KERNELS.hlsl, "hlsl");
  await new Results(page).ranOn("CPU");
  const layout = await app.tab("Layout");
  await expect(layout).toContainText("As this HLSL shader");
  await app.setSource(KERNELS.hlsl.replace("<uint>", "<unit>"));
  for (const part of [app.pane("first"), app.pane("second"), layout]) await expect(part).toContainText("Out of date: from before the errors");
  await expect(layout).not.toContainText("As this HLSL shader");
  for (const tab of ["results", "layout"]) await expect(page.locator(`#tab-${tab}`)).toHaveAttribute("title", "Out of date");

  for (const name of ["Copy HLSL", "Copy struct"]) await app.button(`${name} (out of date)`).click();
  await expect(page.getByText("on the clipboard is out of date")).toHaveCount(2);
  await expect(page.getByText("copied")).toHaveCount(0);
  const [saved] = await Promise.all([page.waitForEvent("download"), app.button("Download HLSL (out of date)").click()]);
  expect(saved.suggestedFilename()).toBe("shader.out-of-date.hlsl");

  await app.editor().press("ControlOrMeta+z");
  await expect(page.locator("[data-outdated]")).toHaveCount(0);
});

for (const [language, source, field, offset] of [
  ["hlsl", "cbuffer Scene { float2 size; float3 light; };", "light", "16"],
  ["hlsl", "struct Ray { float3 origin; float3 direction; };", "direction", "12"],
  ["glsl", "#version 450\nstruct Ray { vec3 origin; vec3 direction; };", "direction", "16"],
  ["wgsl", "struct Ray { origin: vec3f, direction: vec3f }", "direction", "16"],
] as const) {
  test(`${source.replace("\n", " ")} is laid out by itself`, async ({ app }) => {
    await app.open(KERNELS[language], language);
    await app.setSource(source);
    const layout = await app.tab("Layout");
    await expect(layout.getByRole("row", { name: field }).getByRole("cell").nth(2)).toHaveText(offset);
    await expect(layout).not.toContainText("Out of date");
  });
}

test("results that were not run again are not compared, and their export is marked", async ({ app, page }) => {
  const results = new Results(page);
  await app.open(KERNEL);
  await results.ranOn("CPU");
  await results.setting((settings) => settings.getByRole("switch", { name: "Auto-run" }).uncheck());
  await (await app.tab("Diff")).getByRole("button", { name: "Pin", exact: true }).click();
  const changes = page.getByRole("region", { name: "Changes in Results" });
  await expect(changes).toContainText("no changes");
  await app.setSource(KERNEL.replace("41u", "43u"));
  await expect(changes).toContainText("Out of date");
  await expect(changes).not.toContainText("no changes");

  await app.tab("Results");
  await app.button("Export or load data").click();
  const [saved] = await Promise.all([page.waitForEvent("download"), app.button("Export CSV (out of date)").click()]);
  expect(saved.suggestedFilename()).toBe("data.out-of-date.csv");
});

test("during a run the old values are marked, and cannot be exported", async ({ app, page }) => {
  const results = new Results(page);
  await inRunWorker(page, `let runs = 0; addEventListener("message", (event) => event.data.json?.includes('"run"') && runs++ && event.stopImmediatePropagation());`);
  await app.open(KERNEL);
  await results.ranOn("CPU");
  await app.button("Run").click();
  await expect(results.status.getByText("Out of date")).toBeVisible();
  await app.button("Export or load data").click();
  await expect(app.button("Export CSV")).toBeDisabled();
});

test("Checks that WebGPU skipped say so", async ({ app, page }) => {
  await app.open(KERNEL, "wgsl", { run: { engine: "gpu", checks: "on" } });
  await expect(new Results(page).panel).toContainText("need the CPU engine, so they were left out");
});
