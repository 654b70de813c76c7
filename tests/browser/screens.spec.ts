// What must be in view, whole, at the sizes that people have.

import type { Locator } from "@playwright/test";
import { boxOf, expect, link, projectFile, test } from "./helpers.ts";
import { Results } from "./results.ts";
import { KERNEL, KERNELS } from "./shaders.ts";

const TWO_ENTRIES = `${KERNELS.hlsl}[numthreads(1, 1, 1)] void other() { data[0] = 1; }`;

/** The shorter side of the part that is in view. */
const sideInView = (element: Locator) =>
  element.evaluate(
    (target) =>
      new Promise<number>((resolve) =>
        new IntersectionObserver(([{ intersectionRect }]) => resolve(Math.min(intersectionRect.width, intersectionRect.height))).observe(target),
      ),
  );

/** Runs in the page: by how much the chosen option's text is too wide for its control. */
function overflow(select: HTMLSelectElement) {
  const style = getComputedStyle(select);
  const context = Object.assign(new OffscreenCanvas(1, 1).getContext("2d") ?? {}, { font: `${style.fontWeight} ${style.fontSize} ${style.fontFamily}` });
  const room = select.clientWidth - Number.parseFloat(style.paddingLeft) - Number.parseFloat(style.paddingRight);
  return (context as OffscreenCanvasRenderingContext2D).measureText(select.selectedOptions[0].text).width - room;
}

test("pane headers show every control whole from 768 pixels up", async ({ app, page }) => {
  await app.open(TWO_ENTRIES, "hlsl");
  await expect(page.getByLabel("Entry point")).toHaveCount(2);
  for (const width of [768, 900, 1024, 1280]) {
    await page.setViewportSize({ width, height: 800 });
    const headers = page.locator(".pane-row .pane-header");
    for (const control of await headers.locator("select, button").filter({ visible: true }).all()) await expect(control).toBeInViewport({ ratio: 0.99 });
    for (const select of await headers.locator("select").all()) expect(await select.evaluate(overflow)).toBeLessThan(1.5);
  }
});

test("a race and its Debug button are in view at the default size", async ({ app, page }) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  await app.open(projectFile("public/lessons/races/exercise.wgsl"), "wgsl", { run: { checks: "on" } });
  const finding = page.locator(".finding").first();
  for (const part of [finding.locator(".finding-message"), finding.getByRole("button").last()]) await expect(part).toBeInViewport({ ratio: 0.99 });
});

test("a grid that is too large leaves its switch in view", async ({ app, page }) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  await app.open(`//! buffer data 20000\n//! show data\n${KERNEL}`);
  const card = new Results(page).card("data");
  await card.getByRole("button", { name: "Grid" }).click();
  await card.getByLabel("Width").fill("1");
  await page.keyboard.press("Enter");
  await expect(card).toContainText(/16,?384/);
  for (const control of [card.getByRole("button", { name: "Table" }), card.getByLabel("Width")]) await expect(control).toBeInViewport({ ratio: 0.99 });
});

test("the default embed gives a demo's picture room, and may go full screen", async ({ app, page }) => {
  await app.goto("#example=life");
  await app.button("Share").click();
  const dialog = page.getByRole("dialog");
  const code = await page.getByLabel("Embed code").inputValue();
  expect(code).toMatch(/allow="[^"]*fullscreen/);
  await dialog.getByRole("switch", { name: "Source" }).uncheck();
  await expect(dialog.getByRole("switch", { name: "Results" })).toBeDisabled();

  await page.emulateMedia({ reducedMotion: "reduce" });
  for (const width of [800, 1100]) {
    await page.setViewportSize({ width, height: 560 });
    await app.goto(code.match(/\?embed[^"]*/)?.[0].replaceAll("&amp;", "&"));
    await expect.poll(() => sideInView(page.locator(".picture canvas"))).toBeGreaterThan(240);
  }
});

test("an embed without results runs nothing", async ({ app, page }) => {
  await app.goto(`?embed&panes=source,output1${link(KERNEL)}`);
  await expect(app.button("Run")).toHaveCount(0);
  await app.editor().press("ControlOrMeta+Enter");
  await app.append("// more");
  await app.settled();
  expect(page.workers()).toHaveLength(1);
});

test.describe("on a phone", () => {
  test.use({ hasTouch: true, isMobile: true, reducedMotion: "reduce" });

  for (const [width, height] of [[320, 568], [844, 390]]) {
    test(`${width} by ${height} has tabs, and a picture worth seeing`, async ({ app, page }) => {
      await page.setViewportSize({ width, height });
      await app.goto("#example=life");
      await page.getByRole("tablist", { name: "Panes" }).getByRole("tab", { name: "Results" }).tap();
      const canvas = page.locator(".picture canvas");
      await canvas.scrollIntoViewIfNeeded();
      expect((await boxOf(canvas)).height).toBeGreaterThan(180);
      await expect.poll(() => sideInView(canvas)).toBeGreaterThan(180);
    });
  }

  test("a tap on an opcode explains it", async ({ app, page }) => {
    await page.setViewportSize({ width: 390, height: 740 });
    // Only some browsers make up a mouse move for a tap.
    await page.addInitScript(() => addEventListener("mousemove", (event) => event.stopPropagation(), true));
    await app.open(KERNEL);
    await page.getByRole("tab", { name: "SPIR-V" }).tap();
    await page.touchscreen.tap(...(await app.pointOf("second", "OpMemoryModel", "OpMemoryModel")));
    await expect(page.locator(".hover-card")).toContainText("OpMemoryModel");
  });

  test("Back to the exercise shows it", async ({ app, page }) => {
    await page.setViewportSize({ width: 390, height: 740 });
    await app.goto("#lesson=invocations");
    await app.button("Look at all three").tap();
    await expect(app.editor()).toBeVisible();
    await page.getByRole("tab", { name: "Lesson" }).tap();
    await app.button("Back to the exercise").tap();
    await expect(app.editor()).toBeVisible();
    await expect(app.editor()).toContainText("expect squares");
  });
});
