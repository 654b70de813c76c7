import { boxOf, expect, test } from "./helpers.ts";
import { Results } from "./results.ts";
import { KERNEL } from "./shaders.ts";

const BODIES = `//! buffer bodies 2
struct Body { position: vec3f, id: i32, turn: mat2x2f }
@group(0) @binding(0) var<storage, read_write> bodies: array<Body>;
@compute @workgroup_size(1)
fn main() { bodies[1] = Body(vec3f(1.5, 0, -2), -7, mat2x2f(1, 2, 3, 4)); }`;

const GRADIENT = `//! texture image 4 2
@group(0) @binding(0) var image: texture_storage_2d<rgba8unorm, write>;
@compute @workgroup_size(4, 2)
fn main(@builtin(global_invocation_id) id: vec3u) { textureStore(image, id.xy, vec4f(f32(id.x) / 5, f32(id.y), 0, 1)); }`;

test("a table has the declared type, offsets, changes and hex", async ({ app, page }) => {
  const results = new Results(page);
  await app.open(BODIES);
  const card = results.card("bodies");
  const names = ["position.x", "position.y", "position.z", "id", "turn[0][0]", "turn[0][1]", "turn[1][0]", "turn[1][1]"];
  await expect(card.getByRole("columnheader")).toHaveText(["index", "byte", ...names]);
  const row = card.getByRole("row").nth(2);
  await expect(row.locator("th, td")).toHaveText(["[1]", "32", "1.5", "0", "-2", "-7", "1", "2", "3", "4"]);
  await expect(card.locator(".changed")).toHaveText(["1.5", "-2", "-7", "1", "2", "3", "4"]);
  await row.getByText("-7").click();
  await expect(page.locator(".selection-bar")).toContainText("bodies[1].id-7 (0xfffffff9) at byte 44, was 0");
  await app.expectAccessible();
  await page.getByRole("switch", { name: "Hex" }).check();
  await expect(row.locator("td").nth(1)).toHaveText("0x3fc00000");
});

test("HLSL keeps its own names and packing, and a byte-address buffer takes any type", async ({ app, page }) => {
  const results = new Results(page);
  await app.open(
    `//! buffer points 2
//! buffer raw 1
RWStructuredBuffer<float3> points;
RWByteAddressBuffer raw;
[numthreads(1, 1, 1)] void main() { points[1] = float3(1, 2, 3); raw.Store(0, 0xc0003c00); }`,
    "hlsl",
  );
  await expect(results.card("points")).toContainText("RWStructuredBuffer<float3>");
  await expect(results.card("points").getByRole("row").nth(2).locator("td")).toHaveText(["12", "1", "2", "3"]);
  await results.card("raw").getByRole("combobox", { name: "View as" }).selectOption("as f16");
  await expect(results.values("raw")).toHaveText(["1", "-2"]);
});

test("a tensor is shown by its shape, decoded", async ({ app, page }) => {
  await app.goto("#example=fp8-matrix-product");
  const rows = new Results(page).card("product").getByRole("row");
  await expect(rows.nth(2).locator("th, td")).toHaveText(["[1]", "16", ...Array(8).fill("12")]);
});

test("sixteen million rows scroll, and only those in view come to the page", async ({ app, page }) => {
  const results = new Results(page);
  await page.addInitScript(`
    const listen = Worker.prototype.addEventListener;
    Worker.prototype.addEventListener = function (type, ...rest) {
      if (type === "message") {
        listen.call(this, type, ({ data }) => {
          for (const blob of data.attachments ?? []) globalThis.received = (globalThis.received ?? 0) + blob.byteLength;
        });
      }
      listen.call(this, type, ...rest);
    };
  `);
  await app.open(`//! buffer data 16777216 = i\n${KERNEL}`, "wgsl", { run: { engine: "cpu" } });
  await app.button("Run").click();
  const [card, values] = [results.card("data"), results.values("data")];
  const scroller = card.locator(".table-scroll");
  await expect(values.nth(1)).toHaveText("41");

  await scroller.evaluate((element) => (element.scrollTop = element.scrollHeight));
  await expect(values.last()).toHaveText("16777215");
  await card.getByRole("textbox", { name: "Go to row" }).fill("12,345,678");
  await page.keyboard.press("Enter");
  await expect(values.first()).toHaveText("12345678");
  await scroller.hover();
  await page.mouse.wheel(0, 66);
  await expect(values.first()).toHaveText("12345681");
  await scroller.press("Home");
  await scroller.press("ArrowDown");
  await expect(values.nth(1)).toHaveText("41");
  await scroller.press("Enter");
  await expect(page.locator(".selection-bar")).toContainText("data[1]41");

  expect(await values.count()).toBeLessThan(50);
  const received = await page.evaluate<number>("received");
  expect(received).toBeGreaterThan(0);
  expect(received).toBeLessThan(1 << 20);
});

test("numbers show as a plot that zooms, and as a grid", async ({ app, page }) => {
  await app.open(`//! buffer data 400 = 2 * i\n//! show data plot\n${KERNEL}`);
  const card = new Results(page).card("data");
  await expect(card.getByRole("img")).toHaveAccessibleName("Plot of data: 400 rows from 0 to 798");
  const { x, y, width } = await boxOf(card.locator(".plot-touch"));
  await page.mouse.move(x + width / 2, y + 10);
  await page.mouse.down();
  await page.mouse.move(x + width + 5, y + 10);
  await page.mouse.up();
  await expect(card.getByRole("img")).toHaveAccessibleName(/(199|200|201) rows from \d+ to 798/);
  await app.expectAccessible();

  await card.getByRole("button", { name: "Grid" }).click();
  await card.getByRole("spinbutton", { name: "Width" }).fill("20");
  await page.keyboard.press("Enter");
  await expect(card).toContainText("20 × 20, shaded from 0 to 798");
  await card.locator(".picture").press("ArrowDown");
  await expect(card).toContainText("data[20] = 40 at (0, 1)");
});

test("a texture shows as an image, with zoom and the texel under the pointer", async ({ app, page }) => {
  await app.open(GRADIENT);
  const card = new Results(page).card("image");
  const canvas = card.locator("canvas");
  await expect(canvas).toHaveAttribute("data-drawn");
  const pixel = await canvas.evaluate((element: HTMLCanvasElement) => [...(element.getContext("2d")?.getImageData(3, 1, 1, 1).data ?? [])]);
  expect(pixel).toEqual([153, 255, 0, 255]);
  const { width, height } = await boxOf(canvas);
  await canvas.hover({ position: { x: width * 0.3, y: height * 0.75 } });
  await expect(card).toContainText("image(1, 1) = 0.2, 1, 0, 1");
  await card.getByRole("button", { name: "Zoom out" }).click();
  await expect.poll(async () => (await boxOf(canvas)).width).toBeLessThan(width);
});

test("a buffer exports as CSV, JSON and raw bytes", async ({ app, page }) => {
  const results = new Results(page);
  await app.open(BODIES);
  await results.ranOn("CPU");
  expect(String(await results.exported("bodies", "CSV"))).toContain("1.5,0,-2,-7,1,2,3,4");
  expect(JSON.parse(String(await results.exported("bodies", "JSON")))[1]).toMatchObject({ position: [1.5, 0, -2], id: -7 });
  expect([...new Float32Array(await results.bytes("bodies"), 32, 3)]).toEqual([1.5, 0, -2]);
});

test("a buffer loads from raw bytes, which survive a reload and can be removed", async ({ app, page }) => {
  const results = new Results(page);
  await app.open(`//! buffer data 2 = 1
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(1) fn main() { data[0] *= 10u; }`);
  await results.load("data", Buffer.from(new Uint32Array([7, 8, 9]).buffer));
  await expect(results.values("data")).toHaveText(["70", "8", "9"]);
  await app.reload();
  await expect(results.values("data")).toHaveText(["70", "8", "9"]);
  await app.button("Setup").click();
  await app.button("Remove data.bin").click();
  await expect(results.values("data")).toHaveText(["10", "1"]);
});

test("a texture loads from an image, and other files are refused", async ({ app, page }) => {
  const results = new Results(page);
  await app.open(`@group(0) @binding(0) var photo: texture_2d<f32>;
@group(0) @binding(1) var<storage, read_write> seen: vec4f;
@compute @workgroup_size(1)
fn main() { seen = vec4f(textureLoad(photo, vec2u(2, 1), 0).rg, vec2f(textureDimensions(photo))); }`);
  const png = await page.evaluate(() => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 3, height: 2 });
    Object.assign(canvas.getContext("2d") as CanvasRenderingContext2D, { fillStyle: "#ff0000" }).fillRect(2, 1, 1, 1);
    return canvas.toDataURL().split(",")[1] ?? "";
  });
  await results.load("photo", Buffer.from(png, "base64"), "photo.png", "image/png");
  await expect(results.values("seen")).toHaveText(["1", "0", "3", "2"]);
  await results.load("photo", Buffer.from("not a picture"), "notes.png", "image/png");
  await expect(page.getByRole("alert")).toContainText("notes.png");
});

test("of thousands of expectations, those that failed are shown", async ({ app, page }) => {
  const lines = Array.from({ length: 3000 }, (_, index) => `//! expect data[0] = ${index === 2900 ? 8 : 7}\n`);
  await app.open(`${lines.join("")}@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(1) fn main() { data[0] = 7; }`);
  await expect(page.locator(".report")).toContainText("100 of 3000 are shown; 1 failed in all.");
  await expect(page.locator(".verdict.passed")).toHaveCount(99);
  await expect(page.locator(".verdict.failed")).toContainText("data[0] is 7, not 8");
});

test("the form leaves a long list to the source", async ({ app, page }) => {
  const source = `//! buffer data = [${Array.from({ length: 5000 }, (_, index) => index).join(", ")}]
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(1) fn main() { data[0] = 7; }`;
  await app.open(source);
  await app.button("Setup").click();
  await expect(page.getByLabel("data fill")).toHaveAttribute("placeholder", /edit it in the source/);
  await expect(page.getByLabel("data fill")).not.toBeEditable();
  await expect(page.getByLabel("data length")).toBeEditable();
});
