// Trunk's post-build hook. It turns Trunk's staging folder into the site:
//
//   index.html  service-worker.js  build/<id>/{page,worker}.{js,wasm}, their parts, page.css, examples/, lessons/
//
// The id is a hash of everything in the folder, so no cache can ever mix two builds.

import { createHash } from "node:crypto";
import fs from "node:fs/promises";
import path from "node:path";
import { build, type BuildOptions } from "esbuild";
import { renderLessons } from "./lessons.ts";
import { splitModule, wholeModule } from "./wasm.ts";

const staging = process.env.TRUNK_STAGING_DIR;
if (!staging) throw new Error("this script is a hook: run it through Trunk");
const release = process.env.TRUNK_PROFILE === "release";
const inStaging = (...parts: string[]) => path.join(staging, ...parts);
const folder = inStaging("build", "unnamed");
// As long as a real id, so that it can be replaced after bundling.
const placeholder = "BUILD_ID_PENDING";

const options: BuildOptions = {
  bundle: true,
  format: "esm",
  target: ["es2022", "chrome123", "firefox120", "safari17.5"],
  minify: release,
  logLevel: "warning",
  // wasm-bindgen lists a module once for each import from it.
  logOverride: { "duplicate-object-key": "silent" },
};

await fs.mkdir(folder, { recursive: true });
const place = (binary: string, name: string) => (release ? splitModule : wholeModule)(binary, staging, path.join(folder, name));
const [app, worker] = await Promise.all([place("shaderlens-app", "page.wasm"), place("shaderlens-worker", "worker.wasm")]);
await build({
  ...options,
  entryPoints: [
    { in: "app/glue/page.ts", out: "page" },
    { in: "app/glue/worker.ts", out: "worker" },
    { in: "public/styles/index.css", out: "page" },
  ],
  outdir: folder,
  define: { BUILD_ID: JSON.stringify(placeholder) },
  alias: { glue: path.resolve("app/glue"), "shaderlens-app": app, "shaderlens-worker": worker },
});
for (const name of await fs.readdir(staging)) {
  if (name !== "build" && name !== "index.html") await fs.rm(inStaging(name), { recursive: true });
}
for (const name of await fs.readdir("public")) {
  if (name !== "styles") await fs.cp(path.join("public", name), path.join(folder, name), { recursive: true });
}
await renderLessons(path.join(folder, "lessons"));

let html = await fs.readFile(inStaging("index.html"), "utf8");
const entries = await fs.readdir(folder, { recursive: true, withFileTypes: true });
const files = entries
  .filter((entry) => entry.isFile())
  .map((entry) => path.relative(folder, path.join(entry.parentPath, entry.name)).replaceAll(path.sep, "/"))
  .toSorted();
const hash = createHash("sha256").update(html);
for (const file of files) hash.update(file).update(await fs.readFile(path.join(folder, file)));
const id = hash.digest("hex").slice(0, placeholder.length);

for (const script of ["page.js", "worker.js"]) {
  const text = await fs.readFile(path.join(folder, script), "utf8");
  await fs.writeFile(path.join(folder, script), text.replaceAll(placeholder, id));
}
await fs.rename(folder, inStaging("build", id));
await build({
  ...options,
  format: "iife",
  entryPoints: ["app/glue/service-worker.ts"],
  outdir: staging,
  define: { BUILD_ID: JSON.stringify(id), BUILD_FILES: JSON.stringify(files) },
});

// `trunk serve` reloads the page from an inline script, which the policy would block.
if (html.includes("__TRUNK_ADDRESS__")) html = html.replace(/<meta\s+http-equiv="Content-Security-Policy"[^>]*>/, "");
html = html.replace(/<link data-trunk[^>]*>/, "");
await fs.writeFile(inStaging("index.html"), html.replaceAll("BUILD_FOLDER", `build/${id}`));
