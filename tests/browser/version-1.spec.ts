// The fixture was made by using the page of format version 1, commit 480af40. It is never regenerated.

import { expect, projectFile, test, type App } from "./helpers.ts";
import { Results } from "./results.ts";
import { storedSources } from "./storage.ts";

const saved = JSON.parse(projectFile("tests/browser/fixtures/version-1.json"));

async function expectSums({ page }: App) {
  await expect(page).toHaveTitle(/^Sums/);
  await expect(new Results(page).values("sums").nth(0)).toHaveText("1110");
  await expect(new Results(page).values("sums").nth(1)).toHaveText("1220");
  await expect(page.getByLabel("Shader model")).toHaveValue("6.2");
  await expect(page.getByLabel("Second target")).toHaveValue("msl");
  await expect(page.getByRole("combobox", { name: "Engine" })).toHaveValue("cpu");
}

test("a link of version 1 opens whole", async ({ app }) => {
  await app.goto(saved.link);
  await expectSums(app);
});

test("drafts and lesson progress of version 1 open whole, and move to the database once", async ({ app, page }) => {
  await app.goto();
  await page.evaluate((entries) => Object.assign(localStorage, entries), saved.localStorage);
  for (let visit = 0; visit < 2; visit++) {
    await app.reload();
    await expectSums(app);
    expect(await storedSources(page)).toHaveLength(3);
  }
  expect(await page.evaluate(() => Object.keys(localStorage).join())).not.toContain("draft:");
  await page.getByTitle("Your drafts").click();
  await expect(page.locator(".draft-name")).toHaveText(["Sums", "Untitled"]);
  await page.keyboard.press("Escape");
  await app.button("Lessons").click();
  const lesson = page.getByRole("link", { name: /Invocations and workgroups/ });
  await expect(lesson).toContainText("Solved");
  await lesson.click();
  await expect(app.editor()).toContainText("// my answer");
});

test("drafts of version 1 stay where they are while the database is refused", async ({ app, page }) => {
  await page.addInitScript(() => Object.defineProperty(window, "indexedDB", { value: undefined }));
  await app.goto();
  await page.evaluate((entries) => Object.assign(localStorage, entries), saved.localStorage);
  for (let visit = 0; visit < 2; visit++) {
    await app.reload();
    await expectSums(app);
  }
});
