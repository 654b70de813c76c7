import fs from "node:fs";
import path from "node:path";
import zlib from "node:zlib";
import { expect, test } from "./helpers.ts";
import { DIST } from "./server.ts";

/** The size reached, with room for another Rust release. The target in docs/performance.md is 1.0 MB. */
const CEILING_BYTES = 2_300_000;

test("what is fetched before the first output has not grown", async ({ app, page, site }) => {
  const fetched = new Set<string>();
  page.on("request", (request) => fetched.add(request.url()));
  await page.goto("./");
  await expect(app.editor("first")).toContainText("register");
  const files = [...fetched].filter((url) => url.startsWith(site.url)).map((url) => url.slice(site.url.length) || "index.html");
  const sizes = files.map((file) => [path.basename(file), zlib.brotliCompressSync(fs.readFileSync(path.join(DIST, file))).length] as const);
  const total = sizes.reduce((sum, [, size]) => sum + size, 0);
  console.log(`${total} bytes with brotli: ${sizes.map((row) => row.join(" ")).join(", ")}`);
  expect(files.filter((file) => file.endsWith(".wasm")).length).toBeGreaterThan(1);
  expect(total).toBeLessThanOrEqual(CEILING_BYTES);
});
