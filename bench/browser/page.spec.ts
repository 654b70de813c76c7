// How the page keeps up with typing, and what it does with memory.

import fs from "node:fs";
import path from "node:path";
import type { Page, Worker } from "@playwright/test";
import { expect, type Language, test } from "../../tests/browser/helpers.ts";
import { Results } from "../../tests/browser/results.ts";
import { KERNEL } from "../../tests/browser/shaders.ts";
import { FOLDER, ms, percentile, row } from "./report.ts";

const FRAME_MS = 1000 / 60;

/** Makes the page and its workers keep their wasm memory, long tasks, and time spent on messages. */
async function instrument(page: Page): Promise<void> {
  const keepMemory = `for (const name of ["instantiate", "instantiateStreaming"]) {
    const original = WebAssembly[name];
    WebAssembly[name] = async (...rest) => {
      const result = await original(...rest);
      globalThis.memory ??= (result.instance ?? result).exports.memory;
      return result;
    };
  }`;
  const timeMessages = `{
    let asked = 0;
    addEventListener("message", () => (asked = performance.now()));
    const post = postMessage;
    self.postMessage = (...rest) => { globalThis.spent = performance.now() - asked; post(...rest); };
  }`;
  await page.addInitScript(`${keepMemory}
    globalThis.longTasks = [];
    new PerformanceObserver((list) => longTasks.push(...list.getEntries().map((task) => task.duration))).observe({ type: "longtask" });`);
  await page.route("**/worker.js", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `${keepMemory}\n${timeMessages}\n${await response.text()}` });
  });
}

async function workerNamed(page: Page, name: string): Promise<Worker> {
  for (const worker of page.workers()) if ((await worker.evaluate("self.name")) === name) return worker;
  throw new Error(`no ${name} worker`);
}

const megabytes = async (scope: Page | Worker): Promise<number> => Number(await (scope as Page).evaluate("memory.buffer.byteLength")) / 1e6;
const takeLongTasks = (page: Page): Promise<number[]> => page.evaluate("longTasks.splice(0)");
const longTaskText = (tasks: number[]): string => (tasks.length > 0 ? `${tasks.length}, up to ${ms(Math.max(...tasks))}` : "0");

const NAMES: Record<Language, string> = { wgsl: "WGSL", hlsl: "HLSL", slang: "Slang", glsl: "GLSL" };

for (const language of Object.keys(NAMES) as Language[]) {
  test(`typing ${language}`, async ({ app, page }) => {
    await instrument(page);
    const source = fs.readFileSync(path.join(FOLDER, `functions-300.${language === "glsl" ? "comp" : language}`), "utf8");
    await app.open(source, language, { run: { engine: "gpu" } });
    await new Results(page).ranOn("WebGPU");
    await new Results(page).setting((settings) => settings.getByRole("switch", { name: "Auto-run" }).uncheck());
    await page.mouse.click(...(await app.pointOf("source", "255u", "255")));
    const compiler = await workerNamed(page, "compile");
    const [waits, bare]: [number[], number[]] = [[], []];
    for (let press = 0; press < 110; press++) {
      if (press === 10) await takeLongTasks(page);
      // From the key event to the first frame after the compiler's last answer.
      await page.evaluate(`globalThis.wait = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
        const app = document.querySelector(".app");
        new MutationObserver((_, observer) => {
          if (app.dataset.status !== "good") return;
          observer.disconnect();
          requestAnimationFrame(() => resolve(performance.now() - timeStamp));
        }).observe(app, { attributeFilter: ["data-status"] });
      }, { once: true, capture: true })), 0`);
      await page.keyboard.press(press % 2 === 0 ? "1" : "Backspace");
      waits.push(await page.evaluate("wait"));
      bare.push(await compiler.evaluate("spent"));
      await page.waitForTimeout(60);
    }
    const [wait, compile] = [percentile(waits.slice(10), 0.95), percentile(bare.slice(10), 0.5)];
    const what = `Key press to panes, ${NAMES[language]}, 300 lines, 95th percentile`;
    row(what, ms(wait), `bare compile ${ms(compile)}`, `${((wait - FRAME_MS) / compile).toFixed(1)}× and a frame`, "3× or less");
    row(`Long tasks while typing ${NAMES[language]}`, longTaskText(await takeLongTasks(page)), "", "", "0");
  });
}

test("a large result", async ({ app, page }) => {
  await instrument(page);
  const results = new Results(page);
  await app.open(KERNEL, "wgsl", { run: { engine: "cpu" } });
  await results.ranOn("CPU");
  const engine = await workerNamed(page, "run");
  const idle = await megabytes(engine);
  await takeLongTasks(page);
  await app.setSource(`//! buffer data 16777216 = i\n${KERNEL}`);
  await expect(results.card("data")).toContainText("16,777,216 rows");
  await results.card("data").locator(".table-scroll").hover();
  for (let turn = 0; turn < 200; turn++) await page.mouse.wheel(0, turn % 10 === 0 ? 1_000_000 : 120);
  row("Long tasks while running and scrolling 16 million values", longTaskText(await takeLongTasks(page)), "", "", "0");
  const [grown, buffers] = [(await megabytes(engine)) - idle, (4 * 16_777_216) / 1e6];
  row("CPU engine, memory added by a run", `${grown.toFixed(0)} MB`, `buffers ${buffers.toFixed(0)} MB`, `${(grown / buffers).toFixed(1)}×`, "2× and 64 MB");
});

test("a thousand rounds", async ({ app, page }) => {
  await instrument(page);
  const results = new Results(page);
  await app.open(KERNEL, "wgsl", { run: { engine: "gpu" } });
  await results.ranOn("WebGPU");
  const scopes = [page, await workerNamed(page, "compile"), await workerNamed(page, "run")];
  const totals: number[] = [];
  for (let round = 1; round <= 1000; round++) {
    await app.paste(KERNEL.replace("41u", `${round + 100}u`));
    await page.keyboard.press("ControlOrMeta+Enter");
    await page.waitForFunction((text: string) => document.querySelectorAll("td.value")[1]?.textContent === text, String(round + 100));
    if (round === 100 || round === 1000) totals.push((await Promise.all(scopes.map(megabytes))).reduce((a, b) => a + b));
  }
  const [early = NaN, late = NaN] = totals;
  row("wasm memory after 1,000 edits and runs", `${late.toFixed(1)} MB`, `after 100, ${early.toFixed(1)} MB`, `${(late - early).toFixed(1)} MB more`, "flat");
});
