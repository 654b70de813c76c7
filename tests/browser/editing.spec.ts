import { expect, projectFile, test, type Language } from "./helpers.ts";
import { KERNEL, KERNELS } from "./shaders.ts";

test("a first visit opens on an example with both outputs", async ({ app, page }) => {
  await app.goto();
  expect(await app.text()).toBe(projectFile("public/examples/julia.wgsl"));
  expect(await app.text("first")).toContain("[numthreads(8, 8, 1)]");
  expect(await app.text("second")).toContain("OpEntryPoint GLCompute %main");
  await expect(page).toHaveTitle("Julia set · Shaderlens");
});

test("the outputs follow quick typing and end on the last text", async ({ app, page }) => {
  await app.open(KERNEL);
  await page.mouse.dblclick(...(await app.pointOf("source", "41u", "41u")));
  await page.keyboard.type("1234567u");
  await app.expectStatus("good");
  expect(await app.text("first")).toContain("1234567u");
  expect(await app.text("second")).toContain("OpConstant %uint 1234567");
});

test("an error is underlined and listed after non-ASCII text, over the last good output", async ({ app, page }) => {
  await app.open(KERNEL);
  await app.setSource(KERNEL.replace("data[id.x] = id.x", "/* é😀漢 */ data[id.x] = missing"));
  await app.expectStatus("errors");
  await expect(app.editor().locator(".cm-lintRange-error")).toHaveText("missing");
  await expect(app.pane("first")).toContainText("Out of date");
  await expect(app.editor("first")).toContainText("41u");
  await expect(app.button("1 error")).toBeVisible();

  const problem = (await app.tab("Problems")).getByRole("button", { name: /missing/ }).first();
  await expect(problem).toContainText("5:26");
  await problem.click();
  await expect(app.editor()).toBeFocused();
  await page.keyboard.insertText("3u");
  await app.expectStatus("good");
  await expect(app.pane("first")).not.toContainText("Out of date");
  await expect(app.editor().locator(".cm-lintRange-error")).toHaveCount(0);
  await expect(page.getByText("No problems.")).toBeVisible();
});

test("pasting picks the language, and each is coloured and compiled", async ({ app, page }) => {
  await app.goto();
  const types: [Language, string][] = [["hlsl", "RWStructuredBuffer"], ["glsl", "uint"], ["slang", "uint3"], ["wgsl", "vec3u"]];
  for (const [language, type] of types) {
    await app.setSource(KERNELS[language]);
    await expect(page.getByLabel("Language", { exact: true })).toHaveValue(language);
    await expect(app.editor().locator(".tok-type", { hasText: type }).first()).toBeVisible();
    await app.expectStatus("good");
  }
});

test("text pasted with a byte order mark, a path and CRLF keeps its line numbers", async ({ app, page }) => {
  await app.open(KERNELS.hlsl, "hlsl");
  await app.setSource(`\ufefftest/a.wgsl\n\n${KERNEL.replace("41u", "oops")}`.replaceAll("\n", "\r\n"));
  await expect(page.getByLabel("Language", { exact: true })).toHaveValue("wgsl");
  await expect(await app.tab("Problems")).toContainText("7:23");
  await expect(app.editor().locator(".cm-lintRange-error")).toHaveText("oops");
});

test("the stage and macros reach the compiler", async ({ app, page }) => {
  await app.open("#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { c = vec4(SHADE); }", "glsl");
  await app.expectStatus("errors");
  await page.getByLabel("Stage").selectOption("vert");
  await app.setMacros("SHADE=0.25");
  await expect(app.editor("second")).toContainText("OpEntryPoint Vertex");
  expect(await app.text("first")).toContain("0.25");
});

test("comments toggle, brackets match, blocks fold, and find replaces", async ({ app, page }) => {
  await app.open(KERNEL);
  await page.mouse.click(...(await app.pointOf("source", "41u", "41u")));
  await page.keyboard.press("ControlOrMeta+/");
  await expect(app.line("source", "41u")).toHaveText("  // data[id.x] = id.x * 41u;");
  await page.keyboard.press("ControlOrMeta+z");

  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("End");
  await expect(app.editor().locator(".cm-matchingBracket")).toHaveText(["{", "}"]);
  await app.pane("source").getByTitle("Fold", { exact: true }).filter({ visible: true }).click();
  await expect(app.editor()).not.toContainText("41u");
  await app.editor().locator(".cm-foldPlaceholder").click();

  await app.editor().press("ControlOrMeta+f");
  await page.getByRole("textbox", { name: "Find" }).pressSequentially("data");
  await page.getByRole("textbox", { name: "Replace" }).pressSequentially("cells");
  await app.button("replace all").click();
  expect(await app.text()).toBe(KERNEL.replaceAll("data", "cells"));
});

test("a breakpoint moves with its line", async ({ app, page }) => {
  await app.open(KERNEL);
  await page.mouse.click(...(await app.pointOf("source", "77u", "77u")));
  await page.keyboard.press("F9");
  await page.keyboard.press("ControlOrMeta+Home");
  await page.keyboard.insertText("// one\n// two\n");
  const breakpoint = app.pane("source").locator(".breakpoint");
  await expect(async () => {
    const [dot, line] = [await breakpoint.boundingBox(), await app.line("source", "77u").boundingBox()];
    expect(dot && line && dot.y > line.y && dot.y < line.y + line.height).toBe(true);
  }).toPass();
  await breakpoint.click();
  await expect(breakpoint).toHaveCount(0);
});

test("markup in a title, a comment or a message stays text", async ({ app, page }) => {
  const markup = '<img src="x" id="injected">';
  await app.open(`// ${markup}\n#error ${markup}\n`, "hlsl", { title: markup });
  await expect(await app.tab("Problems")).toContainText("<img");
  await page.getByTitle("Your drafts").click();
  await page.getByLabel("Name of this shader").press("!");
  await expect(page.locator(".drafts")).toContainText(markup);
  await page.keyboard.press("Escape");
  await app.button("Share").click();
  await expect(page.getByLabel("Embed code")).toHaveValue(/title="!?&lt;img src=&quot;x&quot;/);
  await expect(page.locator("#injected")).toHaveCount(0);
});

test("problems are in the order of their lines", async ({ app }) => {
  await app.open(`//! bufer data 8\n${KERNELS.hlsl}//! run main (\n[unrol] void f() {}`, "hlsl");
  const places = (await app.tab("Problems")).locator(".problem:not(.related) .problem-place");
  await expect(places).toHaveText([/^1:/, /^9:/, /^10:/]);
});

test("a fold in an output stays shut through edits", async ({ app }) => {
  await app.open(KERNEL);
  const folded = app.editor("second").locator(".cm-line:has(.cm-foldPlaceholder)");
  await app.pane("second").getByTitle("Fold", { exact: true }).filter({ visible: true }).nth(1).click();
  const head = await folded.textContent();
  await app.setSource(KERNEL.replace("41u", "41u + id.y").replaceAll("data", "cells"));
  await expect(app.editor("first")).toContainText("cells");
  await expect(folded).toHaveText(head ?? "");
});

test("typing over a selection breaks no policy, and a bracket still wraps it", async ({ app, page }) => {
  await app.open(KERNEL);
  await page.mouse.dblclick(...(await app.pointOf("source", "41u", "41u")));
  await page.keyboard.type("(");
  await expect(app.line("source", "41u")).toContainText("(41u)");
  await page.keyboard.press("Home");
  await page.keyboard.press("Shift+End");
  await page.keyboard.type("x");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type("y");
  expect(await app.text()).toBe("y");
});
