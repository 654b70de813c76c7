// The CPU engine beside SwiftShader and beside wgsl_reflect's interpreter, all in Chromium.

import path from "node:path";
import { type App, link, projectFile, test } from "../../tests/browser/helpers.ts";
import { Results } from "../../tests/browser/results.ts";
import { ms, percentile, row } from "./report.ts";

const KERNELS = ["bitonic", "histogram", "life", "mandelbrot", "matmul", "nbody", "reduce", "scan"];

const plainProduct = (n: number): string => `//! buffer a ${n * n} = rand(1)
//! buffer b ${n * n} = rand(2)
//! buffer c ${n * n}
//! run main ${n / 8} ${n / 8}
@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;
@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var sum = 0.0;
  for (var k = 0u; k < ${n}u; k++) { sum += a[id.y * ${n}u + k] * b[k * ${n}u + id.x]; }
  c[id.y * ${n}u + id.x] = sum;
}`;

const rate = (perMillisecond: number): string => `${(perMillisecond / 1000).toPrecision(3)} million/s`;

/** The median of the times that the page reports, after two runs to warm up. */
async function time(app: App, source: string, run: Record<string, string>): Promise<number> {
  const results = new Results(app.page);
  await app.goto(`?wait${link(source, "wgsl", { run })}`);
  const times: number[] = [];
  for (let round = 0; round < 9; round++) {
    await app.button("Run").click();
    await results.ranOn(run.engine === "gpu" ? "WebGPU" : "CPU");
    const [, number, unit] = / in ([\d.]+) (m?s)/.exec(await results.status.innerText()) ?? [];
    times.push(Number(number) * (unit === "s" ? 1000 : 1));
  }
  return percentile(times.slice(2), 0.5);
}

for (const name of ["plain product", ...KERNELS]) {
  test(name, async ({ app }) => {
    const source = KERNELS.includes(name) ? projectFile(`tests/shaders/kernels/${name}.wgsl`) : plainProduct(256);
    const [cpu, gpu] = [await time(app, source, { engine: "cpu" }), await time(app, source, { engine: "gpu" })];
    const checked = await time(app, source, { engine: "cpu", checks: "on" });
    row(`CPU engine, ${name}`, ms(cpu), `SwiftShader ${ms(gpu)}`, `${(cpu / gpu).toFixed(2)}× the time`, "3× or less");
    row(`CPU engine with checks, ${name}`, ms(checked), `without ${ms(cpu)}`, `${(checked / cpu).toFixed(1)}× the time`, "10× or less");
  });
}

test("WgslExec", async ({ app, page }) => {
  const size = 48;
  const ours = 256 ** 3 / (await time(app, plainProduct(256), { engine: "cpu" }));
  await page.route("**/peer.js", (route) =>
    route.fulfill({ path: path.join(import.meta.dirname, "../../node_modules/wgsl_reflect/wgsl_reflect.module.js") }),
  );
  const times = await page.evaluate(
    async ([source, n]: [string, number]) => {
      const { WgslExec, WgslParser } = await import(new URL("peer.js", location.href).href);
      const [a, b, c] = [2, 3, 0].map((value) => new Float32Array(n * n).fill(value));
      const exec = new WgslExec(new WgslParser().parse(source));
      return [0, 1, 2].map(() => {
        const start = performance.now();
        exec.dispatchWorkgroups("main", [n / 8, n / 8, 1], { 0: { 0: a, 1: b, 2: c } });
        if (c?.at(-1) !== 6 * n) throw new Error("WgslExec did not compute the product");
        return performance.now() - start;
      });
    },
    [plainProduct(size), size] as [string, number],
  );
  const theirs = size ** 3 / percentile(times, 0.5);
  row("CPU engine, plain product, multiply-adds", rate(ours), `WgslExec ${rate(theirs)}`, `${(ours / theirs).toFixed(0)}× faster`, "200× or more");
});
