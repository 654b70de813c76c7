import type { Page } from "@playwright/test";
import { expect, test, type App, type Language } from "./helpers.ts";

/** The editor ignores Enter for a moment after its list opens, as a guard against quick typists. */
const LIST_SETTLES_MS = 400;

/** Opens a source, with the cursor at its end, once built-ins are offered. */
async function begin(app: App, page: Page, source: string, language: Language) {
  await app.open(`${source}\n`, language);
  await app.editor().press("ControlOrMeta+End");
  await expect(async () => {
    await page.keyboard.press("Escape");
    await page.keyboard.press("Control+Space");
    await expect(page.getByRole("option", { name: /^abs/ })).toBeAttached({ timeout: 1000 });
  }).toPass();
  await page.keyboard.press("Escape");
}

const lines = async (app: App) => (await app.text()).split("\n").map((line) => line.trim());

for (const [language, typed] of [
  ["hlsl", ["struct Ray", "cbuffer CB", "else", "do", "float4 f() : SV_Target", "x = Rwt"]],
  ["wgsl", ["struct Ray", "@compute", "else"]],
  ["glsl", ["uniform Params", "else"]],
] as const) {
  test(`Enter keeps what was typed, and starts a line, in ${language}`, async ({ app, page }) => {
    await begin(app, page, "// start", language);
    for (const text of typed) {
      await page.keyboard.type(text);
      await page.waitForTimeout(LIST_SETTLES_MS);
      await page.keyboard.press("Enter");
    }
    expect(await lines(app)).toEqual(["// start", ...typed, ""]);
  });
}

test("Enter finishes a word that is begun, or takes what the arrows chose", async ({ app, page }) => {
  await begin(app, page, "static int zebra, zebu;", "hlsl");
  for (const [text, ...keys] of [
    ["a = zebr", "Enter"],
    [" + zeb", "ArrowDown", "Enter"],
    [" + zbr", "Tab"],
  ]) {
    await page.keyboard.type(text);
    await expect(page.locator(".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled)")).toContainText("zebra");
    await page.waitForTimeout(LIST_SETTLES_MS);
    for (const key of keys) await page.keyboard.press(key);
  }
  expect((await lines(app)).at(-1)).toBe("a = zebra + zebu + zebra");
});
