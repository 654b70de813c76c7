import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import zlib from "node:zlib";
import { expect, link, test } from "./helpers.ts";
import { DIST } from "./server.ts";
import { KERNELS } from "./shaders.ts";

const VISITS: [name: string, fragment: string, budget: number][] = [
  ["a first visit", "", 1_300_000],
  ...(["hlsl", "slang", "glsl"] as const).map((language) => [`a link to ${language}`, link(KERNELS[language], language), 1_300_000]),
];

const sizes = new Map<string, Promise<number>>();

function compressedSize(file: string) {
  if (!sizes.has(file)) sizes.set(file, promisify(zlib.brotliCompress)(fs.readFileSync(path.join(DIST, file))).then(({ length }) => length));
  return sizes.get(file);
}

for (const [name, fragment, budget] of VISITS) {
  test(`${name} shows both outputs within its download budget`, async ({ app, page, site }) => {
    // Holding back what follows the outputs proves that they do not need it.
    const fetched = new Set<string>();
    await page.route("**/*", (route) => {
      const file = route.request().url().slice(site.url.length) || "index.html";
      if (file.endsWith("split_extras.wasm")) return;
      fetched.add(file);
      return route.continue();
    });
    await page.addInitScript(() => {
      const fetchFile = fetch;
      globalThis.fetch = (url, options) => {
        if (String(url).endsWith("split_extras.wasm")) document.body.dataset.extrasAskedWith = document.querySelector("#pane-second .cm-content")?.textContent;
        return fetchFile(url, options);
      };
    });
    await page.goto(`./${fragment}`);
    await expect(app.editor("first")).toContainText("numthreads");
    await expect(page.locator("body")).toHaveAttribute("data-extras-asked-with", /OpEntryPoint/);

    const rows = await Promise.all([...fetched].map(async (file) => [path.basename(file), await compressedSize(file)] as const));
    const total = rows.reduce((sum, [, size]) => sum + size, 0);
    console.log(`${total} bytes with brotli: ${rows.map((row) => row.join(" ")).join(", ")}`);
    expect(rows.map(([file]) => file)).toEqual(expect.arrayContaining(["page.wasm", "worker.wasm", "worker.js"]));
    expect(total).toBeLessThanOrEqual(budget);
  });
}
