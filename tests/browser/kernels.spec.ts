// The eight kernels through the browser's WebGPU, against plain code.

import { type App, expect, link, projectFile, test } from "./helpers.ts";
import { Results } from "./results.ts";

/** Gives a memory's bytes before the kernel ran, and the results after it. */
async function run(app: App, kernel: string, input?: string) {
  const source = projectFile(`tests/shaders/kernels/${kernel}.wgsl`);
  const results = new Results(app.page);
  const open = async (text: string) => {
    await app.goto("?wait" + link(text, "wgsl", { run: { engine: "gpu" } }));
    await app.button("Run").click();
    await results.ranOn("WebGPU");
  };
  if (input) await open(source.replaceAll(/(\/\/! +run \w+)( \d+)+/g, "$1 0").replaceAll(/\/\/! +swap.*/g, ""));
  const before = input ? await results.bytes(input) : new ArrayBuffer(0);
  await open(source);
  return { before, results };
}

/** An index past the end gives NaN, which fails any comparison. */
const item = (values: number[], index: number) => values[index] ?? NaN;
const words = (bytes: ArrayBuffer) => [...new Uint32Array(bytes)];
const floats = (bytes: ArrayBuffer) => [...new Float32Array(bytes)];
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const worstError = (got: number[], want: number[]) =>
  want.reduce((worst, value, n) => Math.max(worst, Math.abs(item(got, n) - value) / Math.max(1, Math.abs(value))), 0);

test("bitonic", async ({ app }) => {
  const { before, results } = await run(app, "bitonic", "data");
  const sorted = words(before).toSorted((a, b) => a - b);
  expect(sorted).not.toEqual(words(before));
  expect(words(await results.bytes("data"))).toEqual(sorted);
});

test("histogram", async ({ app }) => {
  const { results } = await run(app, "histogram");
  const bins = Array.from({ length: 256 }, () => 0);
  for (const value of new Uint32Array(await results.bytes("src"))) bins[value] = item(bins, value) + 1;
  expect(Math.min(...bins)).toBeGreaterThan(3000);
  expect(words(await results.bytes("bins"))).toEqual(bins);
});

test("life", async ({ app }) => {
  const { before, results } = await run(app, "life", "src");
  let cells = words(before);
  for (let generation = 0; generation < 25; generation++) {
    const at = (x: number, y: number) => item(cells, (y & 63) * 64 + (x & 63));
    cells = cells.map((alive, n) => {
      const around = sum([-1, 0, 1].flatMap((dy) => [-1, 0, 1].map((dx) => at((n % 64) + dx, (n >> 6) + dy)))) - alive;
      return Number(around === 3 || (around === 2 && alive === 1));
    });
  }
  expect(sum(cells)).toBeGreaterThan(0);
  expect(words(await results.bytes("src"))).toEqual(cells);
});

test("mandelbrot", async ({ app }) => {
  const { results } = await run(app, "mandelbrot");
  const pixels = new Uint8Array(await results.bytes("img"));
  const f = Math.fround;
  let differing = 0;
  for (let n = 0; n < 512 * 512; n++) {
    const [cx, cy] = [((n % 512) / 512) * 3 - 2, ((n >> 9) / 512) * 3 - 1.5];
    let [x, y, steps] = [0, 0, 0];
    for (; steps < 255 && f(f(x * x) + f(y * y)) <= 4; steps++) [x, y] = [f(f(f(x * x) - f(y * y)) + cx), f(f(2 * x * y) + cy)];
    if (pixels[4 * n] !== steps || pixels[4 * n + 3] !== 255) differing++;
  }
  // A GPU may fuse a multiply and an add, which moves a few points on the edge of the set.
  expect(differing).toBeLessThan(1000);
});

test("matmul", async ({ app }) => {
  const { results } = await run(app, "matmul");
  const [a, b] = [floats(await results.bytes("a")), floats(await results.bytes("b"))];
  const product = a.map((_, n) => {
    let total = 0;
    for (let k = 0; k < 256; k++) total += item(a, (n & ~255) + k) * item(b, k * 256 + (n & 255));
    return total;
  });
  expect(product[0]).toBeGreaterThan(30);
  expect(worstError(floats(await results.bytes("c")), product)).toBeLessThan(1e-5);
});

test("nbody", async ({ app }) => {
  const { before, results } = await run(app, "nbody", "src");
  const start = floats(before);
  let bodies = Array.from({ length: 256 }, (_, n) => start.slice(8 * n, 8 * n + 7));
  for (let step = 0; step < 11; step++) {
    bodies = bodies.map((body, _, all) => {
      const pull = [0, -1, 0];
      for (const other of all) {
        const gap = [0, 1, 2].map((axis) => item(other, axis) - item(body, axis));
        const scale = item(other, 3) * (sum(gap.map((length) => length * length)) + 0.05) ** -1.5;
        gap.forEach((length, axis) => (pull[axis] = item(pull, axis) + length * scale));
      }
      const velocity = pull.map((value, axis) => item(body, 4 + axis) + value * 0.001);
      return [...velocity.map((value, axis) => item(body, axis) + value * 0.001), item(body, 3), ...velocity];
    });
  }
  const got = floats(await results.bytes("src")).filter((_, n) => n % 8 !== 7);
  expect(Math.abs(item(bodies.flat(), 4))).toBeGreaterThan(0.01);
  expect(worstError(got, bodies.flat())).toBeLessThan(1e-4);
});

test("reduce", async ({ app }) => {
  const { results } = await run(app, "reduce");
  const total = sum(floats(await results.bytes("src")));
  expect(total).toBeGreaterThan(500_000);
  expect(worstError(floats(await results.bytes("total")), [total])).toBeLessThan(1e-5);
});

test("scan", async ({ app }) => {
  const { before, results } = await run(app, "scan", "data");
  let total = 0;
  const totals = words(before).map((value) => (total += value) - value);
  expect(total).toBeGreaterThan(200_000);
  expect(words(await results.bytes("data"))).toEqual(totals);
});
