import fs from "node:fs";
import { App, expect, link, test } from "./helpers.ts";
import { serve } from "./server.ts";
import { KERNEL } from "./shaders.ts";
import { storedSources } from "./storage.ts";

test("a shared link reopens in a fresh profile, with its options and view", async ({ app, page, browser }) => {
  await app.goto();
  const source = `// größe 😀\n${KERNEL}`;
  await app.setSource(source);
  await page.getByLabel("Shader model").selectOption("6.2");
  await page.getByLabel("Second target").selectOption("msl");
  await app.tab("Problems");
  await app.button("Share").click();
  await expect(page.getByText("Link copied")).toBeVisible();
  const address = await page.evaluate(() => navigator.clipboard.readText());
  await expect(page.getByRole("textbox", { name: "Link" })).toHaveValue(address);

  const profile = await browser.newContext();
  const other = new App(await profile.newPage());
  await other.page.goto(address);
  await other.settled();
  expect(await other.text()).toBe(source);
  await expect(other.page.getByLabel("Shader model")).toHaveValue("6.2");
  await expect(other.editor("second")).toContainText("metal");
  await expect(other.page.getByRole("tab", { name: "Problems" })).toHaveAttribute("aria-selected", "true");
  await profile.close();
});

test("an example that has not been changed has a short link", async ({ app, page, site }) => {
  await app.goto();
  await app.button("Share").click();
  await expect(page.getByRole("textbox", { name: "Link" })).toHaveValue(`${site.url}#example=julia`);
});

test("a bad link gives a message, and the draft opens instead", async ({ app, page }) => {
  await app.goto();
  await app.setSource(KERNEL);
  const good = link("// another shader\nfn f() {}");
  const cases = [
    [good.slice(0, -9), "cut off"],
    [`${good.slice(0, 20)}!${good.slice(21)}`, "damaged"],
    ["#v9.abcd", "newer version"],
    [link(" ".repeat(9 << 20)), "limit of 8 MiB"],
    ["#example=nothing", "no example named nothing"],
  ] as const;
  for (const [fragment, message] of cases) {
    await app.goto(fragment);
    await expect(page.getByRole("alert").filter({ hasText: message })).toBeVisible();
    expect(await app.text()).toBe(KERNEL);
  }
});

test("Share names a loaded file that is too big to travel", async ({ app, page }) => {
  const files = [{ resource: "data", name: "weights.bin", bytes: Buffer.alloc(100_000).toString("base64url") }];
  await app.open(KERNEL, "wgsl", { files });
  await app.button("Share").click();
  await expect(page.getByText("weights.bin is too big to travel")).toBeVisible();
});

test("an embed on another origin shows the chosen panes and leaves the drafts alone", async ({ app, page }, info) => {
  await app.goto();
  await app.setSource(KERNEL);
  await app.button("Share").click();
  const dialog = page.getByRole("dialog", { name: "Share" });
  await dialog.getByRole("switch", { name: "HLSL" }).check();
  await dialog.getByRole("switch", { name: "Results" }).uncheck();
  const editable = await page.getByLabel("Embed code").inputValue();
  await dialog.getByRole("switch", { name: "Read-only" }).check();
  const readOnly = await page.getByLabel("Embed code").inputValue();
  await expect.poll(() => storedSources(page)).toEqual([KERNEL]);

  fs.mkdirSync(info.outputDir, { recursive: true });
  fs.writeFileSync(info.outputPath("index.html"), `<h1>Notes</h1>${editable}<pre>${"\n".repeat(2000)}</pre>${readOnly}`);
  const notes = await serve(info.outputDir);
  const reader = await page.context().newPage();
  await reader.goto(notes.url);
  const [first, second] = [reader.locator("iframe").first().contentFrame(), reader.locator("iframe").last().contentFrame()];
  await expect(first.locator("#pane-first")).toContainText("41u");
  await expect(first.locator("#pane-second")).toBeHidden();
  await expect(first.locator("#pane-bottom")).toBeHidden();
  await first.getByRole("textbox", { name: "Source" }).pressSequentially("// mine\n");
  await first.getByRole("link", { name: "Open in Shaderlens" }).focus();
  await expect(first.getByRole("link", { name: "Open in Shaderlens" })).toHaveAttribute("href", /\/#v2\./);
  expect(reader.frames().filter((frame) => frame.url().includes("embed"))).toHaveLength(1);

  await reader.locator("iframe").last().scrollIntoViewIfNeeded();
  await expect(second.locator("#pane-first")).toContainText("41u");
  await second.getByRole("textbox", { name: "Source" }).pressSequentially("zzz");
  await expect(second.locator("#pane-source")).not.toContainText("zzz");
  await reader.goto("about:blank");
  await notes.close();
  expect(await storedSources(page)).toEqual([KERNEL]);
});
