import fs from "node:fs";
import path from "node:path";
import { expect, test } from "./helpers.ts";
import { DIST, serve } from "./server.ts";

test.use({ serviceWorkers: "allow" });

/** Runs in the page: installs what the server has now, and says how that ended. */
async function update() {
  const registration = await navigator.serviceWorker.ready;
  const ended = new Promise((resolve) => {
    registration.addEventListener("updatefound", () => {
      const worker = registration.installing;
      worker.addEventListener("statechange", () => /activated|redundant/.test(worker.state) && resolve(worker.state));
    });
  });
  await registration.update();
  return ended;
}

test("an update that fails to install does not displace the build that a tab runs", async ({ page }, info) => {
  const [build] = fs.readdirSync(path.join(DIST, "build"));
  const site = await serve(DIST);
  const deploy = (next: string, whole: boolean) => {
    site.folder = info.outputPath(next);
    fs.mkdirSync(site.folder, { recursive: true });
    if (whole) fs.cpSync(path.join(DIST, "build", build), path.join(site.folder, "build", next), { recursive: true });
    for (const file of ["index.html", "service-worker.js"]) {
      fs.writeFileSync(path.join(site.folder, file), fs.readFileSync(path.join(DIST, file), "utf8").replaceAll(build, next));
    }
  };
  await page.goto(site.url);
  await expect.poll(() => page.evaluate(() => navigator.serviceWorker.controller?.state)).toBe("activated");

  deploy("000000000000dead", false);
  expect(await page.evaluate(update)).toBe("redundant");
  deploy("0123456789abcdef", true);
  expect(await page.evaluate(update)).toBe("activated");

  expect(await page.evaluate(async (url) => (await fetch(url)).status, `build/${build}/worker.wasm`)).toBe(200);
  expect((await page.evaluate(() => caches.keys())).map((name) => name.split(" ").at(-1))).toEqual([build, "0123456789abcdef"]);
  await site.close();
});
