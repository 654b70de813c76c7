import { boxOf, expect, test } from "./helpers.ts";
import { AS_REAL_GPU, inRunWorker, Results } from "./results.ts";

const COUNTER = `//! set params.stride = 1
//! slider params.stride 1 10
//! frame
//!   run advance 1
//!   run copy 1
//! end
struct Params { stride: u32 }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> counts: vec3u;
@compute @workgroup_size(1) fn advance() { counts.x += 1u; counts.z = params.stride; }
@compute @workgroup_size(1) fn copy() { counts.y = counts.x; }
`;

const FLIP = `//! texture image 8 8
//! frame
//!   set pressed = mouse.down
//!   run main 1
//! end
@group(0) @binding(0) var<uniform> pressed: u32;
@group(0) @binding(1) var image: texture_storage_2d<rgba8unorm, write>;
@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) { textureStore(image, id.xy, vec4f(f32(pressed), 0, 1, 1)); }
`;

// A WebGPU canvas is only composited with these.
test.use({
  launchOptions: async ({ launchOptions }, use) => {
    const vulkan = ["--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader"];
    await use({ ...launchOptions, args: [...(launchOptions.args ?? []), ...vulkan] });
  },
});

for (const engine of ["gpu", "cpu"]) {
  test(`a demo steps, plays, takes sliders and edits, pauses and resets on the ${engine}`, async ({ app, page }) => {
    const values = new Results(page).values("counts");
    const count = async () => Number(await values.first().textContent());
    await app.open(COUNTER, "wgsl", { run: { engine } });
    await expect(values).toHaveText(["1", "1", "1"]);
    await app.button("Step one dispatch").click();
    await expect(values).toHaveText(["2", "1", "1"]);

    await app.button("Play").click();
    await expect.poll(count).toBeGreaterThan(5);
    await page.getByRole("slider", { name: "params.stride" }).fill("7");
    await expect(values.nth(2)).toHaveText("7");
    const before = await count();
    await app.setSource(COUNTER.replace("counts.y = counts.x", "counts.y = 123456u"));
    await expect(values.nth(1)).toHaveText("123456");
    expect(await count()).toBeGreaterThan(before);

    await app.button("Pause").click();
    await expect(app.button("Play")).toBeVisible();
    await app.button("Reset").click();
    await expect(values.first()).toHaveText("1");
  });

  test(`an image animates and follows the mouse on the ${engine}`, async ({ app, page }) => {
    // Under its own name SwiftShader is read back. This takes the way of a real GPU, which never is.
    await inRunWorker(
      page,
      `${AS_REAL_GPU}
       if (${engine === "gpu"}) OffscreenCanvasRenderingContext2D.prototype.putImageData = () => {};`,
    );
    await app.open(FLIP, "wgsl", { run: { engine } });
    const canvas = new Results(page).card("image").locator("canvas");
    const colour = async () => {
      const { x, y, width, height } = await boxOf(canvas);
      const png = await page.screenshot({ clip: { x: x + width / 2, y: y + height / 2, width: 1, height: 1 } });
      return page.evaluate(async (bytes) => {
        const context = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
        context.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
        return [...context.getImageData(0, 0, 1, 1).data];
      }, [...png]);
    };
    await expect.poll(colour).toEqual([0, 0, 255, 255]);
    await app.button("Play").click();
    await canvas.hover();
    await page.mouse.down();
    await expect.poll(colour).toEqual([255, 0, 255, 255]);
    await expect(page.getByRole("group", { name: "Animation" })).toContainText(/frame \d+ .* fps/);
  });
}

test("an example plays when it opens, unless the visitor prefers no motion", async ({ app, page }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  await app.goto("#example=life");
  await expect(app.button("Play")).toBeVisible();
  await page.emulateMedia({ reducedMotion: "no-preference" });
  await app.reload();
  await expect(page.getByRole("group", { name: "Animation" })).toContainText(/frame \d+ .* fps/);
});

test("a slider of a still picture runs the script again", async ({ app, page }) => {
  await app.open(COUNTER.replace("//! frame\n", "").replace("//! end\n", ""));
  await page.getByRole("slider", { name: "params.stride" }).fill("4");
  await expect(new Results(page).values("counts")).toHaveText(["1", "1", "4"]);
  await app.expectAccessible();
});
