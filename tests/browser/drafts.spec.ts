import fs from "node:fs";
import { App, expect, link, test } from "./helpers.ts";
import { Results } from "./results.ts";
import { KERNEL, KERNELS } from "./shaders.ts";
import { storedSources } from "./storage.ts";

test("a draft survives a reload straight after a key press, even with errors", async ({ app, page }) => {
  await app.goto();
  await app.setSource(KERNELS.hlsl);
  await app.append("half typed");
  await app.reload();
  expect(await app.text()).toBe(`${KERNELS.hlsl}half typed`);
  await expect(page.getByLabel("Language", { exact: true })).toHaveValue("hlsl");
});

test("a tab that is closed straight after a key press loses nothing, even if the database is slow", async ({ app, page, context }) => {
  await app.goto();
  await app.setSource(KERNEL);
  await expect.poll(() => storedSources(page)).toEqual([KERNEL]);
  await page.evaluate(() => (IDBObjectStore.prototype.get = () => new EventTarget() as IDBRequest));
  await app.append("// last words");
  await page.close();
  const next = new App(await context.newPage());
  await next.goto();
  expect(await next.text()).toBe(`${KERNEL}// last words`);
  expect(await storedSources(next.page)).toEqual([`${KERNEL}// last words`]);
});

test("a database that never opens is said to be so, and nothing passes for an export", async ({ app, page }) => {
  await page.addInitScript(() => (IDBFactory.prototype.open = () => Object.assign(new EventTarget() as IDBOpenDBRequest, { readyState: "pending" })));
  await app.goto();
  await expect(page.getByText("Saved drafts could not be read")).toBeVisible();
  await page.getByTitle("Your drafts").click();
  await app.button("Export all").click();
  await expect(page.getByRole("dialog")).toContainText("Nothing was exported");
});

test("the browser is asked to keep the drafts, once there is one", async ({ app, page }) => {
  await page.addInitScript(() => (navigator.storage.persist = async () => Boolean((document.body.dataset.asked = "yes"))));
  await app.goto();
  await expect(page.locator("body")).not.toHaveAttribute("data-asked");
  await app.append("// mine");
  await expect(page.locator("body")).toHaveAttribute("data-asked");
});

test("all drafts, their files and the lessons move to another browser in one file", async ({ app, page, browser, baseURL }) => {
  await app.goto("#lesson=invocations");
  await app.append("// my attempt");
  await page.evaluate(() => localStorage.setItem("shaderlens:solved:races", "1"));
  await app.chooseFromMenu("New draft");
  await app.setSource(KERNEL);
  await new Results(page).load("data", Buffer.alloc(100_000, 1), "ones.bin");
  await expect(new Results(page).card("data")).toContainText("from ones.bin");
  await page.getByTitle("Your drafts").click();
  const [saved] = await Promise.all([page.waitForEvent("download"), app.button("Export all").click()]);
  const buffer = fs.readFileSync(await saved.path());

  const profile = await browser.newContext({ baseURL });
  const other = new App(await profile.newPage());
  await other.goto();
  await other.page.getByTitle("Your drafts").click();
  for (const [bytes, message] of [
    [buffer.subarray(0, -20), "cut off or damaged, so 1 draft could not be read"],
    [Buffer.from(KERNEL), "not a file of exported drafts"],
    [buffer, "1 draft imported; 1 was here already"],
    [Buffer.from(`\ufeff${buffer.toString().replaceAll("\n", "\r\n")}`), "0 drafts imported; 2 were here already"],
  ] as const) {
    const [chooser] = await Promise.all([other.page.waitForEvent("filechooser"), other.button("Import…").click()]);
    await chooser.setFiles({ name: "drafts.jsonl", mimeType: "", buffer: bytes });
    await expect(other.page.getByRole("dialog")).toContainText(message);
  }
  await other.page.getByRole("button", { name: /^Untitled WGSL/ }).click();
  await expect(new Results(other.page).card("data")).toContainText("from ones.bin");
  expect(new Uint8Array(await new Results(other.page).bytes("data")).subarray(32)).toEqual(new Uint8Array(100_000 - 32).fill(1));
  await other.goto("#lesson=invocations");
  await expect(other.editor()).toContainText("// my attempt");
  await other.button("Lessons").click();
  await expect(other.page.getByRole("link", { name: /A race/ })).toContainText("Solved");
  await profile.close();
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
  await app.button("Delete First").dblclick();
  await expect(page.locator(".draft-name")).toHaveCount(2);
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

  const drop = (name: string, text: string, repeat = 1) => app.drop({ [name]: Buffer.from(text.repeat(repeat)) });
  await drop("notes.txt", KERNELS.hlsl);
  await expect(page.getByLabel("Language", { exact: true })).toHaveValue("hlsl");
  await drop("shader.spv", "\x03\x02\0\0");
  await expect(page.getByText("shader.spv was not opened: it is not a text file")).toBeVisible();
  await drop("huge.wgsl", " ", 5 << 20);
  await expect(page.getByText("huge.wgsl was not opened: it is over the limit of 4 MiB")).toBeVisible();
  expect(await app.text()).toBe(KERNELS.hlsl);
  await expect.poll(() => storedSources(page)).toEqual([KERNELS.glsl, KERNELS.hlsl]);
});

test("a file in UTF-16 opens as it is, one in Latin-1 says what it loses, and a stage is named once", async ({ app, page }) => {
  const source = `${KERNELS.glsl}// größe`;
  await app.goto();
  await app.drop({ "a.comp.glsl": Buffer.from(`\ufeff${source}`, "utf16le") });
  await expect(app.editor()).toContainText("größe");
  const [saved] = await Promise.all([page.waitForEvent("download"), app.chooseFromMenu("Save file")]);
  expect(saved.suggestedFilename()).toBe("a.comp.glsl");
  await app.drop({ "b.comp": Buffer.from(source, "latin1") });
  await expect(page.getByRole("alert")).toContainText(/b\.comp is not UTF-8.*line 8/);
});

test("full storage is reported, keeps the text, and is used again when there is room", async ({ app, page }) => {
  await app.goto();
  const session = await page.context().newCDPSession(page);
  const origin = new URL(page.url()).origin;
  await session.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 1 });
  await app.setSource(KERNEL);
  await expect(page.getByText("storage is full or blocked")).toBeVisible();
  await page.goto("./#example=julia");
  await expect(app.editor()).toContainText("Params");
  await page.goBack();
  await expect(app.editor()).toContainText("41u");

  await session.send("Storage.overrideQuotaForOrigin", { origin });
  await app.append("// room");
  await expect.poll(() => storedSources(page)).toEqual([`${KERNEL}// room`]);
});

test("with storage denied the page works, and asks before the text is lost", async ({ app, page }) => {
  await page.addInitScript(() => {
    for (const name of ["localStorage", "sessionStorage", "indexedDB"]) {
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
