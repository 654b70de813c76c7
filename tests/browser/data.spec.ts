// Pictures and tables, in and out.

import fs from "node:fs/promises";
import { PNG } from "pngjs";
import { expect, projectFile, test, type App } from "./helpers.ts";
import { Results } from "./results.ts";

const INVERT = `@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var dst: texture_storage_2d<rgba8unorm, write>;
@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let colour = textureLoad(src, id.xy, 0);
  textureStore(dst, id.xy, vec4f(1 - colour.rgb, colour.a));
}`;
const DOUBLE = `//! buffer data = 1.5, 2, 3
@group(0) @binding(0) var<storage, read_write> data: array<f32>;
@compute @workgroup_size(1) fn main() { for (var i = 0u; i < arrayLength(&data); i++) { data[i] *= 2; } }`;

/** Noise, which does not compress. */
function noise(width: number, height: number, alpha?: number): PNG {
  const picture = new PNG({ width, height });
  let state = 1;
  for (let at = 0; at < picture.data.length; at++) {
    state = (state * 48271) % 2147483647;
    picture.data[at] = (at % 4 === 3 ? alpha : undefined) ?? state >> 8;
  }
  return picture;
}

/** Outside the picture, that of the nearest pixel. */
function red({ data, width, height }: PNG, x: number, y: number): number {
  return data[4 * (Math.max(0, Math.min(y, height - 1)) * width + Math.max(0, Math.min(x, width - 1)))];
}

async function savedPicture(app: App, name: string): Promise<PNG> {
  const [saved] = await Promise.all([app.page.waitForEvent("download"), app.button(`Save ${name} as PNG`).click()]);
  expect(saved.suggestedFilename()).toBe(`${name}.png`);
  return PNG.sync.read(await fs.readFile(await saved.path()));
}

test("a photograph is blurred whole, outlasts a reload, and is saved as a PNG", async ({ app, page }) => {
  const [results, photo] = [new Results(page), noise(301, 203, 255)];
  await app.goto("#example=blur");
  await results.ranOn("CPU");
  await app.drop({ "Holiday.PNG": PNG.sync.write(photo) }, results.card("picture"));
  await expect(results.card("picture")).toContainText("301 × 203");
  await app.reload();
  await expect(page.getByRole("list", { name: "Loaded files" })).toHaveText("source from Holiday.PNG");
  await results.ranOn("CPU");

  const blurred = await savedPicture(app, "picture");
  expect([blurred.width, blurred.height]).toEqual([301, 203]);
  for (const [x, y] of [[0, 0], [150, 100], [300, 202]]) {
    const around = Array.from({ length: 49 }, (_, at) => red(photo, x + (at % 7) - 3, y + Math.floor(at / 7) - 3));
    expect(Math.abs(red(blurred, x, y) - around.reduce((sum, value) => sum + value) / 49)).toBeLessThan(0.6);
  }
});

for (const engine of ["cpu", "gpu"]) {
  test(`a shader with no script processes a picture whole, transparent colours included, on the ${engine}`, async ({ app, page }) => {
    const photo = noise(37, 21);
    await app.open(INVERT, "wgsl", { run: { engine } });
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), app.button("Load picture").click()]);
    await chooser.setFiles({ name: "a.png", mimeType: "image/png", buffer: PNG.sync.write(photo) });
    await expect(new Results(page).card("dst")).toContainText("37 × 21");
    expect((await savedPicture(app, "dst")).data).toEqual(photo.data.map((value, at) => (at % 4 === 3 ? value : 255 - value)));
  });
}

test("a shader and a JPEG that are dropped together go together", async ({ app, page }) => {
  await app.goto();
  const jpeg = await page.screenshot({ type: "jpeg", clip: { x: 0, y: 0, width: 90, height: 50 } });
  await app.drop({ "shot.JPG": jpeg, "blur.hlsl": Buffer.from(projectFile("public/examples/blur.hlsl")) });
  await expect(page).toHaveTitle(/^blur\.hlsl/);
  await expect(new Results(page).card("picture")).toContainText("90 × 50");
});

test("a picture with nowhere to go is refused with the reason", async ({ app, page }) => {
  await app.open(DOUBLE);
  await app.drop({ "a.png": PNG.sync.write(noise(2, 2)) });
  await expect(page.getByRole("alert")).toContainText("a.png was not loaded: this shader reads no texture");
});

for (const [format, name] of [["CSV", "a.csv"], ["JSON", "a.json"], ["NumPy array", "a.npy"], ["raw bytes", "a.bin"]] as const) {
  test(`an export as ${format} loads again`, async ({ app, page }) => {
    const results = new Results(page);
    await app.open(DOUBLE);
    await app.drop({ [name]: await results.exported("data", format) });
    await expect(results.values("data")).toHaveText(["6", "8", "12"]);
  });
}

test("the code for data files is fetched only when one is used", async ({ app, page }) => {
  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(request.url()));
  await app.open(DOUBLE);
  await new Results(page).ranOn("CPU");
  const before = fetched.filter((url) => url.endsWith(".wasm")).length;
  await new Results(page).exported("data", "NumPy array");
  expect(fetched.filter((url) => url.endsWith(".wasm")).length).toBeGreaterThan(before);
});

test("a file that is not whole values, and a value that does not fit, are remarked on", async ({ app, page }) => {
  const results = new Results(page);
  await app.open(DOUBLE);
  await results.load("data", Buffer.alloc(7));
  await expect(results.panel.locator(".banner")).toContainText("7 bytes");
  await app.open(DOUBLE.replace("f32", "u32").replace("1.5", "-1"));
  await expect(await app.tab("Problems")).toContainText("-1");
});

test("a typo in Setup is refused in place, and leaves the script alone", async ({ app, page }) => {
  await app.open(DOUBLE);
  await app.button("Setup").click();
  const length = page.getByRole("textbox", { name: "data length" });
  await length.fill("1,000");
  await length.press("Enter");
  await expect(page.getByRole("region", { name: "Setup" }).getByRole("alert")).toContainText("write 1000");
  await length.fill("5");
  await length.press("Enter");
  await expect(new Results(page).values("data")).toHaveText(["3", "4", "6", "0", "0"]);
  expect((await app.text()).match(/\/\/! buffer/g)).toHaveLength(1);
});
