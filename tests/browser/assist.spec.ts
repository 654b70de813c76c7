import { expect, test } from "./helpers.ts";

const SOURCE = `// Größe 😀
struct Ball { size: f32 }
// Mixes two sizes.
fn blend(a: Ball, share: f32) -> f32 { let size = 2.0; return a.size * share + size; }
fn grow(ball: Ball) -> f32 { return ball.size + 1.0; }
fn main() {
  `;

test("signature help follows the cursor through a call", async ({ app, page }) => {
  await app.open(SOURCE);
  await app.hover("source", "fn blend", "blend", "Mixes two sizes.");
  const card = page.locator(".signature-card");
  await app.editor().press("ControlOrMeta+End");
  await page.keyboard.type("let a = blend(");
  await expect(card.locator("mark")).toHaveText("a: Ball");
  await expect(card).toContainText("Mixes two sizes.");
  await page.keyboard.type("Ball(), max(1, ");
  await expect(card.locator("mark")).toHaveText("b: T");
  await page.keyboard.type("2)");
  await expect(card.locator("mark")).toHaveText("share: f32");
  await page.keyboard.press("Escape");
  await expect(card).toHaveCount(0);
  await page.keyboard.press("Control+Shift+Space");
  await expect(card.locator("mark")).toHaveText("share: f32");
  await page.keyboard.press("End");
  await expect(card).toHaveCount(0);
});

test("signature help works in a template that nothing uses", async ({ app, page }) => {
  await app.open("RWByteAddressBuffer data;\ntemplate<typename T> void f(T t) {\n  ", "hlsl");
  await app.hover("source", "RWByteAddressBuffer", "RWByteAddressBuffer", "addressed in bytes");
  await app.editor().press("ControlOrMeta+End");
  await page.keyboard.type("data.Load2(");
  await expect(page.locator(".signature-card mark")).toHaveText("uint offset");
});

test("the uses of a name are marked and listed, until the text changes", async ({ app, page }) => {
  await app.open(SOURCE);
  await app.hover("source", "fn grow", "size", "size: f32");
  await page.mouse.click(...(await app.pointOf("source", "fn grow", "size")));
  await page.keyboard.press("Shift+F12");
  const uses = page.getByRole("region", { name: "Uses" });
  await expect(uses).toContainText("size: 3 places");
  await expect(uses.getByRole("listitem")).toHaveText([/^2: struct Ball/, /^4: .*a\.size/, /^5: fn grow/]);
  await expect(app.editor().locator(".mark-use")).toHaveText(["size", "size", "size"]);
  await app.expectAccessible();
  await page.keyboard.press("Enter");
  await expect.poll(() => app.selectedLine()).toContain("struct Ball");
  await page.keyboard.press("Escape");
  await expect(uses).toHaveCount(0);

  await page.keyboard.press("Shift+F12");
  await uses.getByRole("button", { name: /^5: / }).click();
  await page.keyboard.type("x");
  await expect(uses).toHaveCount(0);
  await expect(app.editor().locator(".mark-use")).toHaveCount(0);
});

test("Ctrl+I describes what is at the cursor, wherever the pointer is", async ({ app, page }) => {
  await app.open(`${SOURCE}_ = blend`);
  await app.hover("source", "fn grow", "grow", "fn grow");
  await page.mouse.move(0, 0);
  await expect(page.locator(".hover-card")).toHaveCount(0);
  await app.editor().press("ControlOrMeta+End");
  await page.keyboard.press("ControlOrMeta+i");
  await expect(page.locator(".hover-card")).toContainText("Mixes two sizes.");
});

test("without the editor's worker only its answers are missing, and it is fetched again", async ({ app, page }) => {
  let refused = 0;
  await page.route("**/split_assist.wasm", (route) => {
    refused++;
    return route.abort();
  });
  await app.open("const zebra = 1;\n@compute @workgroup_size(1) fn main() {}\n");
  await app.editor().press("ControlOrMeta+End");
  await expect(async () => {
    await page.keyboard.press("Control+Space");
    expect(refused).toBeGreaterThan(0);
  }).toPass();
  await page.keyboard.type("const b = zebra;");
  await app.expectStatus("good");
  await page.unroute("**/split_assist.wasm");
  await app.hover("source", "const b", "zebra", "const zebra = 1");
});
