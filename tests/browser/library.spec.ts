import { App, expect, projectFile, test } from "./helpers.ts";
import { storedSources } from "./storage.ts";

test("the gallery loads on demand, is searchable, and opens an example", async ({ app, page }) => {
  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(request.url()));
  await app.open("fn f() {}");
  expect(fetched.filter((url) => /examples|lessons/.test(url))).toEqual([]);

  await app.button("Examples").click();
  const gallery = page.getByRole("dialog", { name: "Examples" });
  await expect(gallery.getByRole("link")).toHaveCount(JSON.parse(projectFile("public/examples/index.json")).length);
  await expect(page.getByLabel("Search examples")).toBeFocused();
  await page.keyboard.type("JULIA fractal");
  await gallery.getByRole("button", { name: "GLSL" }).click();
  await expect(gallery).toContainText("No example matches");
  await gallery.getByRole("button", { name: "All" }).click();
  await gallery.getByRole("link", { name: /Julia set/ }).click();
  await expect(page).toHaveURL(/#example=julia$/);
  await expect(app.editor()).toContainText("Params");
});

test("a lesson keeps the work on its exercise while its other shaders are looked at", async ({ app, page }) => {
  await app.goto("#lesson=invocations");
  const lesson = page.getByRole("region", { name: "Lesson" });
  await app.append("// my attempt");
  await expect(app.button("Open the solution")).toBeHidden();
  await lesson.getByText("Solution", { exact: true }).click();
  await app.button("Open the solution").click();
  await expect(app.editor()).toContainText("global_invocation_id");
  await app.button("Back to the exercise").click();
  await expect(app.editor()).toContainText("// my attempt");
  // The second half of a double click, and time for whatever it starts.
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await page.waitForTimeout(500);
  await app.reload();
  await expect(app.editor()).toContainText("// my attempt");

  await app.button("Start over").click();
  await expect(app.editor()).not.toContainText("// my attempt");
  await app.editor().press("ControlOrMeta+z");
  await expect(app.editor()).toContainText("// my attempt");
  await app.button("Close the lesson").click();
  await expect(lesson).toBeHidden();
});

test("an exercise is solved when its checks pass, and that is remembered", async ({ app, page }) => {
  await app.goto("#lesson=invocations");
  const status = page.getByRole("region", { name: "Lesson" }).getByRole("status");
  await app.button("Run").click();
  await expect(status).toHaveText("Not yet: 1 of 3 checks pass.");
  await app.setSource(projectFile("public/lessons/invocations/solution.wgsl"));
  await app.button("Run").click();
  await expect(status).toHaveText("Solved: every check passes.");
  await app.goto();
  await app.button("Lessons").click();
  await expect(page.getByRole("link", { name: /Invocations and workgroups/ })).toContainText("Solved");
});

test("neither a missing expect line nor a race solves a lesson", async ({ app, page }) => {
  const status = page.getByRole("region", { name: "Lesson" }).getByRole("status");
  await app.goto("#lesson=invocations");
  await app.setSource(projectFile("public/lessons/invocations/exercise.wgsl").replaceAll(/\/\/! expect squares\[(8|31)].*/g, ""));
  await expect(status).toContainText("the line “expect squares[8] = 64” is missing");

  await app.goto("#lesson=reduction");
  const solution = projectFile("public/lessons/reduction/solution.wgsl");
  await app.setSource(solution.replace("    }\n    workgroupBarrier();", "    }"));
  await expect(status).toContainText("Checks found a fault");
  await page.getByRole("combobox", { name: "Engine" }).selectOption("WebGPU");
  await expect(status).toContainText("Not yet");
  await page.getByRole("combobox", { name: "Engine" }).selectOption("Auto");
  expect(await page.evaluate(() => Object.keys(localStorage).join())).not.toContain("solved");
  await app.setSource(solution);
  await expect(status).toContainText("Solved");
});

test("with a lesson in two tabs, the later answer is the lesson's, and the earlier is kept", async ({ app, page, context }) => {
  const other = new App(await context.newPage());
  for (const tab of [app, other]) await tab.goto("#lesson=invocations");
  await app.append("// earlier");
  await expect.poll(() => storedSources(page)).toHaveLength(1);
  await other.append("// later");
  await expect(other.page.getByRole("alert")).toContainText("kept as the draft “Invocations and workgroups (earlier answer)”");
  await other.reload();
  await expect(other.editor()).toContainText("// later");
  expect((await storedSources(page)).map((source) => source.split("// ").at(-1))).toEqual(["earlier", "later"]);
});
