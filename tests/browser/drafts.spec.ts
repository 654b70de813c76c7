import fs from "node:fs";
import type { Page } from "@playwright/test";
import { App, expect, link, test } from "./helpers.ts";
import { KERNEL, KERNELS } from "./shaders.ts";

const storedSources = (page: Page) =>
  page.evaluate(() =>
    Object.entries(localStorage)
      .filter(([key]) => key.startsWith("shaderlens:draft:"))
      .map(([, value]) => JSON.parse(value.slice(value.indexOf(" "))).source as string)
      .toSorted(),
  );

test("a draft survives a reload straight after a key press, even with errors", async ({ app, page }) => {
  await app.goto();
  await app.setSource(KERNELS.hlsl);
  await app.append("half typed");
  await app.reload();
  expect(await app.text()).toBe(`${KERNELS.hlsl}half typed`);
  await expect(page.getByLabel("Language", { exact: true })).toHaveValue("hlsl");
});

test("a draft in the documented format opens", async ({ app, page }) => {
  await page.addInitScript(() => localStorage.setItem("shaderlens:draft:a", '1700000000000 {"title":"Old","source":"fn f() {}"}'));
  await app.goto();
  expect(await app.text()).toBe("fn f() {}");
});

test("links and examples never replace the draft, even when they are edited", async ({ app, page }) => {
  await app.goto();
  await app.setSource(KERNEL);
  await page.goto("./#example=julia");
  await expect(app.editor()).toContainText("Params");
  await page.goBack();
  await expect(app.editor()).toContainText("41u");

  await app.goto(link("// theirs\n"));
  await app.append("// mine");
  await expect(page).toHaveURL(/\/$/);
  await app.reload();
  expect(await app.text()).toBe("// theirs\n// mine");
  expect(await storedSources(page)).toEqual(["// theirs\n// mine", KERNEL]);
});

test("an edited example keeps its name, and a shader pasted over one does not take it", async ({ app, page }) => {
  await app.goto("#example=julia");
  await app.append("// mine");
  await expect(page).toHaveURL(/\/$/);
  await expect(page).toHaveTitle(/^Julia set/);
  await app.goto("#example=julia");
  await app.setSource(`tests/scale.wgsl\n${KERNEL}`);
  await expect(page).toHaveTitle(/^scale\.wgsl/);
});

test("after Share, a reload and an edit go on in the same draft", async ({ app, page }) => {
  await app.goto();
  await app.setSource(KERNEL);
  await app.button("Share").click();
  await expect(page).toHaveURL(/#v1\./);
  await app.reload();
  await app.append("// more");
  await expect.poll(() => storedSources(page)).toEqual([`${KERNEL}// more`]);
});

test("drafts are named, switched between and deleted", async ({ app, page }) => {
  const name = async (title: string) => {
    await page.getByTitle("Your drafts").click();
    await page.getByLabel("Name of this shader").fill(title);
  };
  await app.goto();
  await app.setSource(KERNEL);
  await name("First");
  await page.getByRole("dialog").getByRole("button", { name: "New draft" }).click();
  await expect(app.editor()).toContainText("*= 2.0");
  await name("Second");
  await expect(page.locator(".draft-name")).toHaveText(["Second", "First"]);
  await page.getByRole("button", { name: /^First WGSL/ }).click();
  await expect(app.editor()).toContainText("41u");

  await page.getByTitle("Your drafts").click();
  await app.button("Delete First").click();
  await app.button("Delete for good").click();
  await expect(page.locator(".draft-name")).toHaveText(["Second"]);
  await app.reload();
  await expect(page).toHaveTitle(/^Second/);
  expect(await storedSources(page)).toHaveLength(1);
});

test("two tabs that edit one draft both keep their text", async ({ app, page, context }) => {
  await app.goto();
  await app.setSource(KERNEL);
  await expect.poll(() => storedSources(page)).toEqual([KERNEL]);
  const other = new App(await context.newPage());
  await other.goto();

  await app.append("// one");
  await expect.poll(() => storedSources(page)).toEqual([`${KERNEL}// one`]);
  await other.tab("Problems");
  await other.append("// two");
  await expect(other.page.getByText("Another tab changed this draft")).toBeVisible();
  await app.reload();
  await other.reload();
  expect([await app.text(), await other.text()]).toEqual([`${KERNEL}// one`, `${KERNEL}// two`]);
});

test("a file is opened, dropped and saved", async ({ app, page }) => {
  await app.goto();
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), app.chooseFromMenu("Open file…")]);
  const buffer = Buffer.from(`\ufeff${KERNELS.glsl.replaceAll("\n", "\r\n")}`);
  await chooser.setFiles({ name: "blur.comp", mimeType: "text/plain", buffer });
  await expect(page.getByLabel("Language", { exact: true })).toHaveValue("glsl");
  const [saved] = await Promise.all([page.waitForEvent("download"), app.editor().press("ControlOrMeta+s")]);
  expect([saved.suggestedFilename(), fs.readFileSync(await saved.path(), "utf8")]).toEqual(["blur.comp", KERNELS.glsl]);

  const drop = async (name: string, text: string, repeat = 1) => {
    const dataTransfer = await page.evaluateHandle((file) => {
      const data = new DataTransfer();
      data.items.add(new File([file.text.repeat(file.repeat)], file.name));
      return data;
    }, { name, text, repeat });
    await app.editor().dispatchEvent("drop", { dataTransfer });
  };
  await drop("notes.txt", KERNELS.hlsl);
  await expect(page.getByLabel("Language", { exact: true })).toHaveValue("hlsl");
  await drop("shader.spv", "\x03\x02\0\0");
  await expect(page.getByText("shader.spv was not opened: it is not a text file")).toBeVisible();
  await drop("huge.wgsl", " ", 5 << 20);
  await expect(page.getByText("huge.wgsl was not opened: it is over the limit of 4 MiB")).toBeVisible();
  expect(await app.text()).toBe(KERNELS.hlsl);
  expect(await storedSources(page)).toEqual([KERNELS.glsl, KERNELS.hlsl]);
});

test("full storage is reported, keeps the text, and is used again when there is room", async ({ app, page }) => {
  await app.goto();
  await page.evaluate(() => {
    for (let size = 1 << 23, key = 0; size >= 1; key++) {
      try {
        localStorage.setItem(`filler${key}`, "x".repeat(size));
      } catch {
        size >>= 1;
      }
    }
  });
  await app.setSource(KERNEL);
  await expect(page.getByText("storage is full or blocked")).toBeVisible();
  await page.goto("./#example=julia");
  await expect(app.editor()).toContainText("Params");
  await page.goBack();
  await expect(app.editor()).toContainText("41u");

  await page.evaluate(() => localStorage.clear());
  await app.append("// room");
  await expect.poll(() => storedSources(page)).toEqual([`${KERNEL}// room`]);
});

test("with storage denied the page works, and asks before the text is lost", async ({ app, page }) => {
  await page.addInitScript(() => {
    for (const name of ["localStorage", "sessionStorage"]) {
      Object.defineProperty(window, name, {
        get() {
          throw new DOMException("denied", "SecurityError");
        },
      });
    }
  });
  await app.goto();
  await app.editor().click();
  await app.setSource(KERNEL);
  await expect(app.editor("first")).toContainText("41u");
  await expect(page.getByText("storage is full or blocked")).toBeVisible();
  const asked = page.waitForEvent("dialog");
  await page.close({ runBeforeUnload: true });
  await (await asked).dismiss();
  expect(await app.text()).toBe(KERNEL);
});
