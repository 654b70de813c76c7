// Every example and lesson in the page, where WebGPU is SwiftShader and has no f16.

import { expect, projectFile, test } from "./helpers.ts";
import { AS_REAL_GPU, inRunWorker, Results } from "./results.ts";

/** These need what SwiftShader lacks. */
const ON_CPU = new Set(["double-precision", "tensor-types", "subgroup-shuffle", "small-floats"]);

for (const { id } of JSON.parse(projectFile("public/examples/index.json"))) {
  test(`the example ${id} runs as it opens`, async ({ app, page }) => {
    const results = new Results(page);
    await app.goto(`#example=${id}`);
    if (!ON_CPU.has(id)) await page.getByRole("combobox", { name: "Engine" }).selectOption("WebGPU");
    await results.ranOn(ON_CPU.has(id) ? "CPU" : "WebGPU");
    await expect(results.panel.locator(".card").first()).toBeVisible();
    await expect(results.panel.locator(".verdict.failed, [role=alert]")).toHaveCount(0);
  });
}

for (const { id, solution, checks } of JSON.parse(projectFile("public/lessons/index.json"))) {
  test(`the lesson ${id} fails until it is solved`, async ({ app, page }) => {
    const results = new Results(page);
    await inRunWorker(page, AS_REAL_GPU);
    await app.goto(`#lesson=${id}`);
    await expect(results.panel.locator(".verdict.failed").first()).toBeVisible();
    await app.setSource(projectFile(`public/lessons/${id}/${solution}`));
    await results.ranOn(checks || ON_CPU.has(id) ? "CPU" : "WebGPU");
    await expect(page.getByText("Solved: every check passes.")).toBeVisible();
  });
}
