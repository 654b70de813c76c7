// The npm package, installed from its tarball outside the checkout.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, test } from "@playwright/test";
import { serve } from "./server.ts";

const ROOT = path.join(import.meta.dirname, "../..");
const TARBALL = process.env.PACKAGE ?? path.join(ROOT, "target/package/shaderlens-0.1.0.tgz");

/** Valid as JavaScript and as TypeScript. */
const USE = `
const source = \`//! expect data = 2, 4, 6, 8
@group(0) @binding(0) var<storage, read_write> data: array<f32>;
@compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] *= 2; }\`;
const hlsl = await compile(source, { target: "hlsl" });
const bare = await compile(source, { target: "hlsl", clampIndices: false });
const spirv = await compile(source, { target: "spirv", spirvVersion: "1.4" });
const vulkan = await compile("override n = 1f;" + source.replace("*= 2", "*= n"), { target: "glsl", glsl: "vulkan", constants: { n: 7 } });
const refused = await compile(source, { target: JSON.parse('"dxil"') }).catch((error) => error.name);
const broken = await compile("\\r/* 😀é */ const a = oops;", { language: "wgsl", target: "hlsl" });
const { reflection } = await reflect(source);
const inputs = { data: new Float32Array([0, 1, 2, 3, 4]).subarray(1) };
const [whole, half] = await Promise.all([run(source, { inputs, groups: [2] }), run(source, { inputs })]);
const racy = await run(source.replace("data[id.x] *= 2", "data[0] = f32(id.x)"), { check: true });
const found = {
  hlsl: hlsl.text.includes("[numthreads(2, 1, 1)]"),
  clamps: [hlsl.text.includes("min("), bare.text.includes("min(")],
  vulkan: [/constant_id.* n = 7/.test(vulkan.text), vulkan.bindings[0]?.name, vulkan.commands.length],
  header: spirv.binary && [...new Uint32Array(spirv.binary.buffer, 0, 2)],
  refused,
  broken: [broken.ok, broken.diagnostics[0]?.place],
  workgroupSize: reflection?.entryPoints[0]?.workgroupSize,
  whole: [whole.ok, whole.values.data, whole.bytes.data?.length],
  half: [half.ok, half.checks[0]?.passed, half.checks[0]?.place.line],
  raceLine: racy.diagnostics[0]?.place?.line,
};
`;

const EXPECTED = {
  hlsl: true,
  clamps: [true, false],
  vulkan: [true, "data", 1],
  header: [0x07230203, 0x10400],
  refused: "TypeError",
  broken: [false, { line: 2, column: 21, start: 21, end: 25 }],
  workgroupSize: [2, 1, 1],
  whole: [true, [2, 4, 6, 8], 16],
  half: [false, false, 1],
  raceLine: 3,
};

let folder: string;

function execute(program: string, ...words: string[]): string {
  return execFileSync(program, words, { cwd: folder, encoding: "utf8" });
}

function write(name: string, text: string): void {
  fs.writeFileSync(path.join(folder, name), text);
}

test.beforeAll(() => {
  folder = fs.mkdtempSync(path.join(os.tmpdir(), "shaderlens-package-"));
  write("package.json", '{ "type": "module" }');
  execute("npm", "install", "--offline", "--no-audit", "--no-fund", TARBALL);
});

test.afterAll(() => fs.rmSync(folder, { recursive: true }));

test("the package compiles, reflects and runs in Node", () => {
  write("use.js", `import { compile, reflect, run } from "shaderlens";${USE}console.log(JSON.stringify(found));`);
  expect(JSON.parse(execute(process.execPath, "use.js"))).toEqual(EXPECTED);
});

test("the package's types accept that and refuse a wrong target", () => {
  write("use.ts", `import { compile, reflect, run } from "shaderlens";${USE}// @ts-expect-error\nawait compile("", { target: "dxil" });`);
  const tsc = path.join(ROOT, "node_modules/.bin/tsc");
  expect(execute(tsc, "--strict", "--noEmit", "--target", "es2022", "--module", "nodenext", "use.ts")).toBe("");
});

test("the package works in a page with no bundler", async ({ page }) => {
  write("page.js", `import { compile, reflect, run } from "./node_modules/shaderlens/index.js";${USE}document.body.textContent = JSON.stringify(found);`);
  write("index.html", '<!doctype html><script type="module" src="page.js"></script><body></body>');
  const site = await serve(folder);
  try {
    await page.goto(site.url);
    await expect(page.locator("body")).toContainText("raceLine");
    expect(JSON.parse(await page.locator("body").innerText())).toEqual(EXPECTED);
  } finally {
    await site.close();
  }
});
