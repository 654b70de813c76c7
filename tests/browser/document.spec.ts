// Everything that decides what a user sees is saved, compared between tabs, undone and shared as one.

import { App, expect, link, test } from "./helpers.ts";
import { Results } from "./results.ts";
import { KERNEL, KERNELS } from "./shaders.ts";
import { storedDocuments, storedFileCount, storedSources } from "./storage.ts";

const SCALE = `//! buffer src 4 = 1
//! buffer dst 4
//! set gain = 1
//! slider gain 0 10 1
StructuredBuffer<uint> src;
RWStructuredBuffer<uint> dst;
uniform uint gain;
#ifndef BIAS
#define BIAS 0
#endif
[numthreads(4, 1, 1)]
void main(uint i : SV_DispatchThreadID) { dst[i] = src[i] * gain + BIAS; }
`;
const words = (...values: number[]) => Buffer.from(new Uint32Array(values).buffer);
const gain = (app: App) => app.page.getByRole("slider", { name: "gain" });
const expectDst = (app: App, ...values: number[]) => expect(new Results(app.page).values("dst")).toHaveText(values.map(String));

/** Sets a macro, loads a file, moves a slider and renames. */
async function setUp(app: App) {
  await app.setMacros("BIAS=100");
  await expectDst(app, 101, 101, 101, 101);
  await new Results(app.page).load("src", words(1, 2, 3, 4), "counts.bin");
  await expectDst(app, 101, 102, 103, 104);
  await gain(app).fill("10");
  await expectDst(app, 110, 120, 130, 140);
  await app.rename("Mine");
}

async function expectSetUp(app: App) {
  await expectDst(app, 110, 120, 130, 140);
  await expect(gain(app)).toHaveValue("10");
  await expect(app.page).toHaveTitle(/^Mine/);
  await expect(new Results(app.page).card("src")).toContainText("from counts.bin");
}

test("a tab that was left idle undoes nothing when it closes", async ({ app, page, context }) => {
  await app.goto();
  await app.setSource(SCALE);
  await expect.poll(() => storedSources(page)).toEqual([SCALE]);
  const idle = new App(await context.newPage());
  await idle.goto();
  await setUp(app);
  await page.close();
  await idle.tab("Problems");
  await idle.page.close();

  const later = new App(await context.newPage());
  await later.goto();
  await later.tab("Results");
  await expectSetUp(later);
  expect(await storedSources(later.page)).toEqual([SCALE]);
});

test("a tab that the user comes back to takes up the other's changes", async ({ app, page, context }) => {
  await app.goto();
  await app.setSource(SCALE);
  await expect.poll(() => storedSources(page)).toEqual([SCALE]);
  const other = new App(await context.newPage());
  await other.goto();
  await setUp(app);
  await expect.poll(async () => (await storedDocuments(page))[0].title).toBe("Mine");
  await other.page.evaluate(() => dispatchEvent(new Event("focus")));
  await expectSetUp(other);
  await other.append("// on");
  await expect.poll(() => storedSources(page)).toEqual([`${SCALE}// on`]);
});

test("a change to an option in one tab and an edit in another are both kept", async ({ app, page, context }) => {
  await app.goto();
  await app.setSource(SCALE);
  await expect.poll(() => storedSources(page)).toEqual([SCALE]);
  const other = new App(await context.newPage());
  await other.goto();
  await app.rename("Mine");
  await expect.poll(async () => (await storedDocuments(page))[0].title).toBe("Mine");
  await other.append("// later");
  await expect(other.page.getByText("Another tab changed this draft")).toBeVisible();
  await expect.poll(async () => (await storedDocuments(page)).map(({ title }) => title).toSorted()).toEqual(["(copy)", "Mine"]);
});

test("sliders, files and card views outlast Run, an edit and a reload, and travel in a link", async ({ app, page, browser }) => {
  await app.open(SCALE, "hlsl");
  await setUp(app);
  await app.button("Run").click();
  await app.append("// edited");
  await new Results(page).ranOn("CPU");
  await expectSetUp(app);
  await new Results(page).card("src").getByRole("button", { name: "Plot" }).click();
  await app.reload();
  await expectSetUp(app);

  const profile = await browser.newContext();
  const visitor = new App(await profile.newPage());
  await visitor.page.goto(await app.share());
  await expectSetUp(visitor);
  await expect(new Results(visitor.page).card("src").getByRole("button", { name: "Plot" })).toHaveAttribute("aria-pressed", "true");
  await profile.close();
});

test("an embed's Open carries its sliders", async ({ app, page }) => {
  await app.goto(`?embed${link(SCALE, "hlsl")}`);
  await gain(app).fill("7");
  const open = page.getByRole("link", { name: "Open in Shaderlens" });
  await open.focus();
  await expect(open).toHaveAttribute("href", /#v2/);
  await app.goto(new URL((await open.getAttribute("href")) ?? "").hash);
  await expectDst(app, 7, 7, 7, 7);
});

test("a value typed in Setup wins over a slider, for good, while a demo plays", async ({ app, page }) => {
  await app.open(`${SCALE}//! frame\n//! run main 1\n//! end\n`, "hlsl");
  await app.button("Play").click();
  await gain(app).fill("10");
  await expectDst(app, 10, 10, 10, 10);
  await app.button("Setup").click();
  for (const value of [5, 1]) {
    await page.getByRole("textbox", { name: "gain" }).fill(String(value));
    await page.keyboard.press("Enter");
    await expectDst(app, value, value, value, value);
    await expect(gain(app)).toHaveValue(String(value));
  }
});

test("undo takes back a slider, a file and a macro in turn, wherever the focus is", async ({ app, page }) => {
  await app.open(SCALE, "hlsl");
  await setUp(app);
  await page.keyboard.press("ControlOrMeta+z");
  await expect(page).toHaveTitle("Shaderlens");
  await app.editor().press("ControlOrMeta+z");
  await expect(page.getByText("Undid the change to a slider")).toBeVisible();
  await expectDst(app, 101, 102, 103, 104);
  await app.chooseFromMenu("Undo");
  await expectDst(app, 101, 101, 101, 101);
  await app.chooseFromMenu("Redo");
  await expectDst(app, 101, 102, 103, 104);
  expect(await app.text()).toBe(SCALE);
});

test("a drag is one step of undo", async ({ app }) => {
  await app.open(SCALE, "hlsl");
  await gain(app).evaluate(async (slider: HTMLInputElement) => {
    for (let move = 0; move < 150; move++) {
      slider.value = String(2 + (move % 8));
      slider.dispatchEvent(new Event("input", { bubbles: true }));
      for (let turn = 0; turn < 50; turn++) await Promise.resolve();
    }
  });
  await expectDst(app, 7, 7, 7, 7);
  await app.editor().press("ControlOrMeta+z");
  await expectDst(app, 1, 1, 1, 1);
});

test("another shader starts without the last one's files, macros, breakpoints and pin, until undo", async ({ app, page }) => {
  await app.open(SCALE, "hlsl");
  await setUp(app);
  await page.mouse.click(...(await app.pointOf("source", "void main", "main")));
  await page.keyboard.press("F9");
  await (await app.tab("Diff")).getByRole("button", { name: "Pin", exact: true }).click();
  await app.setSource(SCALE.replace("+ BIAS", "+ BIAS + 0"));
  await expect(app.button("Unpin")).toBeVisible();

  await app.setSource(`//! buffer src 8\n${KERNEL.replaceAll("data", "src")}`);
  await expect(page.getByText("it does without counts.bin and 1 macro and the sliders")).toBeVisible();
  await expect(app.button("Unpin")).toBeHidden();
  await expect(app.pane("source").locator(".breakpoint")).toHaveCount(0);
  await app.tab("Results");
  await expect(new Results(page).values("src")).toHaveCount(8);

  await app.editor().press("ControlOrMeta+z");
  await expect(page.getByLabel("Language", { exact: true })).toHaveValue("hlsl");
  await expectSetUp(app);
});

test("cutting most of the shader, or all, and pasting it back keeps its setup", async ({ app, page }) => {
  await app.open(SCALE, "hlsl");
  await setUp(app);
  await app.setSource(SCALE.slice(0, 60));
  await app.editor().press("ControlOrMeta+a");
  await page.keyboard.press("Delete");
  await app.setSource(SCALE);
  await expectSetUp(app);
});

test("a loaded file says so on its card and in Setup, and one that fits nothing stops nothing", async ({ app, page }) => {
  const results = new Results(page);
  await app.open(SCALE, "hlsl");
  await results.load("src", words(1, 2, 3, 4), "counts.bin");
  await app.button("Setup").click();
  await expect(page.getByLabel("src fill")).toHaveAttribute("placeholder", "from counts.bin");
  await expect(page.getByLabel("src fill")).not.toBeEditable();
  await app.setSource(SCALE.replaceAll("src", "given"));
  await expectDst(app, 1, 1, 1, 1);
  await expect(page.getByRole("list", { name: "Loaded files" })).toContainText("counts.bin, which this shader does not use");
});

test("Remove takes the file that it names, and each notice can be dismissed", async ({ app, page }) => {
  const results = new Results(page);
  await app.open(SCALE, "hlsl");
  await results.load("src", words(1, 2, 3, 4), "a.bin");
  await expectDst(app, 1, 2, 3, 4);
  await results.load("dst", words(0, 0, 0, 0, 9), "b.bin");
  await expectDst(app, 1, 2, 3, 4, 9);
  await expect.poll(() => storedFileCount(page)).toBe(2);
  await app.button("Setup").click();
  await app.button("Remove a.bin").click();
  await expectDst(app, 1, 1, 1, 1, 9);
  await app.button("Remove b.bin").click();
  await expectDst(app, 1, 1, 1, 1);
  await expect.poll(() => storedFileCount(page)).toBe(0);

  await app.drop({ "a.spv": Buffer.alloc(4), "b.spv": Buffer.alloc(4) });
  await expect(page.getByRole("alert")).toHaveCount(2);
  for (const left of [1, 0]) {
    await app.button("Dismiss").first().click();
    await expect(page.getByRole("alert")).toHaveCount(left);
  }
});

test("hiding a card leaves the next one's view alone", async ({ app, page }) => {
  const results = new Results(page);
  await app.open(`//! show src\n//! show dst\n${SCALE}`, "hlsl");
  const grid = results.card("dst").getByRole("button", { name: "Grid" });
  await grid.click();
  await app.button("src").click();
  await expect(results.card("src")).toHaveCount(0);
  await expect(grid).toHaveAttribute("aria-pressed", "true");
});

test("Share names the files in a link, and lets them stay out", async ({ app, page }) => {
  await app.open(SCALE, "hlsl");
  await new Results(page).load("src", words(1, 2, 3, 4), "salaries.bin");
  await expectDst(app, 1, 2, 3, 4);
  await app.button("Share").click();
  await expect(page.getByRole("dialog")).toContainText("the name and contents of salaries.bin");
  const whole = await page.getByRole("textbox", { name: "Link" }).inputValue();
  await page.getByRole("switch", { name: "Include salaries.bin" }).uncheck();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).not.toBe(whole);
  await app.goto(new URL(await page.evaluate(() => navigator.clipboard.readText())).hash);
  await expectDst(app, 1, 1, 1, 1);
  await expect(page.getByRole("list", { name: "Loaded files" })).toHaveText("src had a file that is not here, so the results may differ");
});

test("after Share, a rename and a reload go on in the same draft", async ({ app, page }) => {
  await app.goto();
  await app.setSource(KERNEL);
  await app.share();
  await app.rename("Renamed");
  await app.tab("Problems");
  await app.reload();
  await app.append("// more");
  await expect(page).toHaveTitle(/^Renamed/);
  await expect.poll(() => storedSources(page)).toEqual([`${KERNEL}// more`]);
});

test("HLSL pasted after Slang is HLSL, unless the user chose Slang, and undo brings the language back", async ({ app, page }) => {
  const language = page.getByLabel("Language", { exact: true });
  await app.goto();
  await app.setSource(KERNELS.slang);
  await expect(language).toHaveValue("slang");
  await app.setSource(KERNELS.hlsl);
  await expect(language).toHaveValue("hlsl");
  await app.editor().press("ControlOrMeta+z");
  await expect(language).toHaveValue("slang");

  await app.goto("#example=julia");
  await language.selectOption("slang");
  await app.setSource(KERNELS.hlsl);
  await expect(language).toHaveValue("slang");
});

test("a new draft's starter follows the language", async ({ app, page }) => {
  await app.goto();
  await app.chooseFromMenu("New draft");
  await page.getByLabel("Language", { exact: true }).selectOption("hlsl");
  await expect(app.editor()).toContainText("numthreads");
  await app.expectStatus("good");
});
