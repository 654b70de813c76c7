import type { Locator } from "@playwright/test";
import { expect, test } from "./helpers.ts";
import { KERNEL, KERNELS } from "./shaders.ts";

const width = async (element: Locator) => (await element.boundingBox())?.width ?? 0;
const fontSize = (element: Locator) => element.evaluate((it) => Number.parseFloat(getComputedStyle(it).fontSize));

test("panes resize by pointer and by key, and keep their sizes", async ({ app, page }) => {
  await app.open(KERNEL);
  const splitter = page.getByRole("separator", { name: "Resize the first output" });
  await splitter.hover();
  await page.mouse.down();
  await page.mouse.move(306, 300);
  await page.mouse.up();
  await expect.poll(() => width(app.pane("source"))).toBeCloseTo(300, -1.2);
  await splitter.press("ArrowRight");
  await expect.poll(() => width(app.pane("source"))).toBeGreaterThan(320);
  const chosen = await width(app.pane("source"));
  await app.reload();
  expect(await width(app.pane("source"))).toBeCloseTo(chosen, 0);
});

test("a collapsed pane comes back up to date, and the focus is not lost", async ({ app, page }) => {
  await app.open(KERNEL);
  await app.button("Collapse HLSL").press("Enter");
  await expect(app.pane("first")).toBeHidden();
  await expect(app.button("Expand HLSL")).toBeFocused();
  await app.setSource(KERNEL.replace("41u", "42u"));
  await app.button("Expand HLSL").click();
  await expect(app.editor("first")).toContainText("42u");
  await app.button("Collapse the bottom pane").click();
  await expect(page.getByRole("tabpanel")).toHaveCount(0);
  await expect(await app.tab("Problems")).toBeVisible();
});

test("the keyboard leaves the editor, moves among tabs, and returns from a dialog", async ({ app, page }) => {
  await app.open(KERNEL);
  await app.editor().press("Escape");
  await page.keyboard.press("Tab");
  await expect(page.getByRole("separator", { name: "Resize the first output" })).toBeFocused();
  await page.getByRole("tab", { name: "Results" }).press("ArrowRight");
  await expect(page.getByRole("tabpanel", { name: "Problems" })).toBeVisible();
  await app.button("Share").press("Enter");
  await expect(page.getByRole("dialog", { name: "Share" })).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(app.button("Share")).toBeFocused();
});

test("the theme follows the system until one is chosen, and presenting enlarges the type", async ({ app, page }) => {
  const [dark, light] = ["rgb(13, 15, 21)", "rgb(238, 240, 245)"];
  await page.emulateMedia({ colorScheme: "dark" });
  await app.open(KERNEL);
  await expect(page.locator("body")).toHaveCSS("background-color", dark);
  await app.button("Menu").click();
  await page.getByLabel("Theme").selectOption("light");
  const normal = await fontSize(app.editor());
  await page.getByRole("switch", { name: "Presentation mode" }).check();
  await expect.poll(() => fontSize(app.editor())).toBeGreaterThan(normal * 1.5);
  await app.reload();
  await expect(page.locator("body")).toHaveCSS("background-color", light);
});

test("long lines wrap on request", async ({ app, page }) => {
  await app.open(`// ${"word ".repeat(100)}\n${KERNEL}`);
  expect(await width(app.editor())).toBeGreaterThan(2000);
  await app.button("Menu").click();
  await page.getByRole("switch", { name: "Wrap long lines" }).check();
  await expect.poll(() => width(app.editor())).toBeLessThan(await width(app.pane("source")));
});

test("axe-core finds nothing serious in the panes, with and without errors", async ({ app, page }) => {
  await app.goto();
  await page.mouse.click(...(await app.pointOf("source", "var z", "var")));
  await app.pane("first").locator("summary").click();
  await app.expectAccessible();
  await app.setSource(KERNELS.hlsl.replace("41u", "dat"));
  await app.tab("Problems");
  await app.button("Menu").click();
  await app.expectAccessible();
});

test("axe-core finds nothing serious in a lesson or a dialog", async ({ app, page }) => {
  await app.goto("#lesson=invocations");
  await expect(page.getByRole("heading", { name: "Exercise" })).toBeVisible();
  await app.expectAccessible();
  const dialogs = [
    [() => app.button("Examples").click(), "Julia set"],
    [() => app.button("Lessons").click(), "You have solved"],
    [() => app.button("Share").click(), "Link copied"],
    [() => page.getByTitle("Your drafts").click(), "New draft"],
    [() => app.chooseFromMenu("Keys and run script"), "Find and replace"],
  ] as const;
  for (const [open, sign] of dialogs) {
    await open();
    await expect(page.getByRole("dialog")).toContainText(sign);
    await app.expectAccessible();
    await page.keyboard.press("Escape");
    await expect(page.getByRole("dialog")).toHaveCount(0);
  }
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 375, height: 740 }, hasTouch: true, isMobile: true });

  test("the panes are tabs, and nothing sticks out", async ({ app, page }) => {
    await app.open(KERNEL);
    const tabs = page.getByRole("tablist", { name: "Panes" });
    await expect(tabs.getByRole("tab")).toHaveText(["Source", "HLSL", "SPIR-V", "Results"]);
    await expect(app.pane("first")).toBeHidden();
    await tabs.getByRole("tab", { name: "HLSL" }).tap();
    await expect(app.editor("first")).toContainText("numthreads");
    await expect(app.pane("source")).toBeHidden();
    for (const name of ["Share", "Menu", "Download HLSL"]) await expect(app.button(name)).toBeInViewport({ ratio: 1 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
    await app.expectAccessible();

    await app.chooseFromMenu("Lessons");
    await page.getByRole("link", { name: /Invocations and workgroups/ }).tap();
    await expect(tabs.getByRole("tab", { name: "Lesson" })).toHaveAttribute("aria-selected", "true");
    await app.button("Look at all three").tap();
    await expect(app.editor()).toContainText("struct Ids");
    await expect(app.editor()).toBeVisible();
  });
});
