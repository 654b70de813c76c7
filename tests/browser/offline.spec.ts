import fs from "node:fs";
import path from "node:path";
import type { Page } from "@playwright/test";
import { App, expect, test } from "./helpers.ts";
import { DIST, serve } from "./server.ts";
import { KERNEL } from "./shaders.ts";

test.use({ serviceWorkers: "allow" });

const [BUILD = ""] = fs.readdirSync(path.join(DIST, "build"));

/** Runs in the page: whether a service worker has kept this build, and is in control. */
async function isKept(build: string) {
  const { installing, waiting, active, scope } = await navigator.serviceWorker.ready;
  const cacheName = (await caches.keys()).find((name) => name.endsWith(build));
  const complete = cacheName !== undefined && (await caches.match(scope, { cacheName })) !== undefined;
  return complete && !installing && !waiting && active?.state === "activated" && navigator.serviceWorker.controller === active;
}

const kept = (page: Page, build: string) => expect.poll(() => page.evaluate(isKept, build)).toBe(true);

/** The same site as another build. */
function deployAs(build: string, folder: string) {
  fs.cpSync(path.join(DIST, "build", BUILD), path.join(folder, "build", build), { recursive: true });
  for (const file of ["index.html", "service-worker.js", "build/ID/page.js", "build/ID/worker.js"]) {
    const text = fs.readFileSync(path.join(DIST, file.replace("ID", BUILD)), "utf8");
    fs.writeFileSync(path.join(folder, file.replace("ID", build)), text.replaceAll(BUILD, build));
  }
}

test("after one visit the site works with no server, lessons included", async ({ app, page }) => {
  const site = await serve(DIST);
  await page.goto(site.url);
  await app.setSource(KERNEL);
  await kept(page, BUILD);
  await site.close();

  await app.reload();
  await expect(app.editor("first")).toContainText("41u");
  await app.button("Lessons").click();
  await page.getByRole("link", { name: /Invocations and workgroups/ }).click();
  await expect(page.getByRole("region", { name: "Lesson" })).toContainText("Exercise");
});

test("an update keeps the draft, and each tab stays with the worker of its own build", async ({ app, page, context }, info) => {
  const site = await serve(DIST);
  await page.goto(site.url);
  await app.setSource(KERNEL);
  await kept(page, BUILD);

  const next = "0123456789abcdef";
  deployAs(next, info.outputDir);
  site.folder = info.outputDir;
  const updated = new App(await context.newPage());
  await updated.page.goto(site.url);
  await updated.settled();
  await kept(updated.page, next);
  await site.close();
  await updated.reload();
  await expect(updated.editor("first")).toContainText("41u");
  await expect(updated.page.locator("script[type=module]")).toHaveAttribute("src", `build/${next}/page.js`);
  expect(updated.page.workers().filter((worker) => !worker.url().includes(next))).toEqual([]);

  // The old build is gone from the server, yet the old tab can still get its files.
  expect(await page.evaluate(async (url) => (await fetch(url)).text(), `build/${BUILD}/worker.js`)).toContain(BUILD);
  await app.setSource(KERNEL.replace("41u", "42u"));
  await expect(app.editor("first")).toContainText("42u");
});

test("the Content-Security-Policy allows nothing inline and no other origin", async ({ app, page }) => {
  await app.goto();
  const policy = await page.locator("meta[http-equiv=Content-Security-Policy]").getAttribute("content");
  const sources = new Set(policy?.split(";").flatMap((directive) => directive.trim().split(" ").slice(1)));
  expect(policy).toContain("default-src 'none'");
  expect([...sources].toSorted()).toEqual(["'none'", "'self'", "'wasm-unsafe-eval'", "blob:", "data:"]);
});
