import type { Page, Route } from "@playwright/test";
import { expect, link, test } from "./helpers.ts";
import { Results } from "./results.ts";
import { KERNEL, KERNELS } from "./shaders.ts";

/** No shader is known to break the compiler, so these comments in the source make its worker do so. */
async function breakOnComments(page: Page) {
  const fault = `
    let breakHlsl = false;
    addEventListener("message", (event) => {
      const json = self.name === "compile" ? event.data.json ?? "" : "";
      breakHlsl = json.includes("// break HLSL");
      while (json.includes("// hang"));
      if (!json.includes("// trap")) return;
      event.stopImmediatePropagation();
      // A module whose start function is "unreachable".
      const bytes = [0,97,115,109,1,0,0,0, 1,4,1,96,0,0, 3,2,1,0, 8,1,0, 10,5,1,3,0,0,11];
      new WebAssembly.Instance(new WebAssembly.Module(new Uint8Array(bytes)));
    });
    const post = postMessage;
    self.postMessage = (message, options) => {
      if (breakHlsl && new TextDecoder().decode(message.attachments?.[0]).includes("numthreads")) throw new Error("broken writer");
      post(message, options);
    };`;
  await page.route("**/worker.js", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `{${fault}}\n${await response.text()}` });
  });
}

test("the page takes typing before the compiler arrives", async ({ app, page }) => {
  const held: Route[] = [];
  await page.route("**/worker.wasm", (route) => held.push(route));
  await page.goto("./");
  await app.paste(KERNEL);
  await app.append("// early");
  await expect(app.editor()).toContainText("// early");
  await app.expectStatus("loading");
  await held[0]?.continue();
  await expect(app.editor("first")).toContainText("41u");
  await app.expectStatus("good");
});

test("a trap is reported, and the next edit compiles", async ({ app, page }) => {
  await breakOnComments(page);
  await app.open(KERNEL);
  await app.append("// trap");
  await expect(app.pane("source").getByRole("alert")).toContainText(/crashed.*unreachable/);
  expect(await app.text()).toBe(`${KERNEL}// trap`);
  await app.setSource(KERNEL.replace("41u", "42u"));
  await expect(app.editor("first")).toContainText("42u");
  await expect(app.pane("source").getByRole("alert")).toHaveCount(0);
});

test("a writer that crashes takes only its own pane with it", async ({ app, page }) => {
  await breakOnComments(page);
  await app.open(`${KERNEL}// break HLSL`);
  await expect(app.pane("first")).toContainText(/crashed.*broken writer/);
  await expect(app.editor("second")).toContainText("OpEntryPoint");
});

test("a link that traps is not compiled again on reload, until asked", async ({ app, page }) => {
  await breakOnComments(page);
  await app.open(`${KERNEL}// trap`);
  await app.reload();
  await expect(app.pane("source").getByRole("alert")).toContainText("last time");
  expect(await app.text()).toBe(`${KERNEL}// trap`);
  await page.unrouteAll();
  await app.button("Try again").click();
  await expect(app.editor("first")).toContainText("41u");
  await app.expectStatus("good");
  await app.reload();
  await app.expectStatus("good");
});

test("a hung compile is ended by the watchdog, and not repeated on reload", async ({ app, page }) => {
  await breakOnComments(page);
  await page.clock.install();
  await page.goto(`./${link(`${KERNEL}// hang`)}`);
  await app.expectStatus("compiling");
  await page.clock.fastForward(21_000);
  await expect(app.pane("source").getByRole("alert")).toContainText("stopped after 20 seconds");
  await app.reload();
  await expect(app.pane("source").getByRole("alert")).toContainText("last time");
  await app.setSource(KERNEL);
  await app.expectStatus("good");
});

test("an edit ends a hung compile without waiting for the watchdog", async ({ app, page }) => {
  await breakOnComments(page);
  await page.goto(`./${link(`${KERNEL}// hang`)}`);
  await app.expectStatus("compiling");
  await page.clock.install();
  await app.setSource(KERNEL);
  await expect(app.editor("first")).toContainText("41u");
});

for (const file of ["worker.wasm", "worker.js", "split_c_family.wasm"]) {
  test(`a failed download of ${file} is reported and tried again`, async ({ app, page }) => {
    await page.route(`**/${file}`, (route) => route.abort());
    await app.open(KERNELS.hlsl, "hlsl");
    await expect(app.pane("source").getByRole("alert")).toContainText("could not be downloaded");
    await page.unrouteAll();
    await app.pane("source").getByRole("button", { name: "Try again" }).click();
    await expect(app.editor("first")).toContainText("41u");
  });
}

test("a failed download of the engines is reported, and Run tries again", async ({ app, page }) => {
  const results = new Results(page);
  await page.route("**/split_engines.wasm", (route) => route.abort());
  await app.open(KERNEL);
  await expect(results.panel.getByRole("alert")).toContainText("could not be downloaded");
  await page.unrouteAll();
  await app.button("Run").click();
  await results.ranOn("CPU");
});

test("a failed download of the comparison is reported, and the next edit tries again", async ({ app, page }) => {
  await page.route("**/split_diff.wasm", (route) => route.abort());
  await app.open(KERNEL);
  const panel = await app.tab("Diff");
  await panel.getByRole("button", { name: "Pin", exact: true }).click();
  const changes = panel.getByRole("region", { name: "Changes in HLSL" });
  await expect(changes).toContainText("The comparison could not be downloaded");
  await page.unroute("**/split_diff.wasm");
  await app.setSource(KERNEL.replace("41u", "43u"));
  await expect(changes.locator(".added")).toContainText("43u");
});

test("without the rest of the page, editing and compiling go on, and it is fetched again", async ({ app, page }) => {
  const results = new Results(page);
  await page.route("**/split_extras.wasm", (route) => route.abort());
  await page.goto(`./${link(KERNEL)}`);
  await expect(results.panel.getByRole("alert")).toContainText("could not be downloaded");
  await app.paste(KERNEL.replace("41u", "42u"));
  await expect(app.editor("first")).toContainText("42u");
  await page.unrouteAll();
  // Any click tries again.
  await app.editor().click();
  await results.ranOn("CPU");
  await expect(results.values("data").nth(1)).toHaveText("42");
});

test("a slow download of a part of the compiler is not taken for a hang", async ({ app, page }) => {
  const held: Route[] = [];
  await page.route("**/split_c_family.wasm", (route) => held.push(route));
  await page.clock.install();
  await page.goto(`./${link(KERNELS.hlsl, "hlsl")}`);
  await expect.poll(() => held.length).toBe(1);
  await app.expectStatus("loading");
  await page.clock.fastForward(60_000);
  await held[0]?.continue();
  await app.expectStatus("good");
});

test("a worker of another build is refused", async ({ app, page }) => {
  await page.route("**/worker.js", async (route) => {
    const response = await route.fetch();
    const id = route.request().url().split("/").at(-2) ?? "";
    await route.fulfill({ response, body: (await response.text()).replaceAll(id, "another") });
  });
  await app.open(KERNEL);
  await expect(app.pane("source").getByRole("alert")).toContainText("another version");
});

test("if the page itself traps, a reload brings the text back", async ({ app, page }) => {
  await app.open(KERNEL);
  await page.evaluate(() => dispatchEvent(new ErrorEvent("error", { error: new WebAssembly.RuntimeError("unreachable") })));
  await expect(page.getByRole("alert")).toContainText("internal error");
  await app.append("// later");
  await app.reload();
  await expect(page).toHaveTitle(/^Rescued/);
  expect(await app.text()).toBe(`${KERNEL}// later`);
});

test("a source past the size limit is refused by name, and kept", async ({ app }) => {
  await app.open(`// ${"x".repeat(97)}\n`.repeat(42_000));
  await expect(await app.tab("Problems")).toContainText("limit of 4 MiB");
  await expect(app.editor()).toContainText("// xxx");
});
