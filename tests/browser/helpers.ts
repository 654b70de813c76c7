// What every browser test shares. A test fails if its page throws, panics, breaks its
// Content-Security-Policy or calls on another origin.

import fs from "node:fs";
import path from "node:path";
import zlib from "node:zlib";
import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { DIST, serve, type Site } from "./server.ts";

export { expect };

export type Language = "wgsl" | "hlsl" | "slang" | "glsl";
export type PaneName = "source" | "first" | "second";

export const test = base.extend<{ app: App; faults: void }, { site: Site }>({
  site: [
    // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const site = await serve(DIST, Number(process.env.PORT ?? 0));
      await use(site);
      await site.close();
    },
    { scope: "worker" },
  ],
  baseURL: ({ site }, use) => use(site.url),
  app: ({ page }, use) => use(new App(page)),
  faults: [
    async ({ context }, use) => {
      const faults: string[] = [];
      context.on("weberror", (error) => faults.push(String(error.error().stack)));
      context.on("console", (message) => {
        if (/Content.Security.Policy|panicked at/.test(message.text())) faults.push(message.text());
      });
      context.on("request", (request) => {
        if (/^https?:\/\/(?!localhost:|127\.0\.0\.1:)/.test(request.url())) faults.push(`requested ${request.url()}`);
      });
      await use();
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],
});

/** A permalink's fragment. `rest` holds other fields of the document, such as `run` or `view`. */
export function link(source: string, language: Language = "wgsl", rest: object = {}): string {
  return `#v1.${zlib.deflateSync(JSON.stringify({ source, read: { language }, ...rest })).toString("base64url")}`;
}

/** A file of the project, by its path from the root. */
export function projectFile(name: string): string {
  return fs.readFileSync(path.join(import.meta.dirname, "../..", name), "utf8");
}

export async function boxOf(element: Locator) {
  const box = await element.boundingBox();
  if (!box) throw new Error(`${element} is not shown`);
  return box;
}

/** Runs in the page. */
async function scrollToLine(scroller: Element, pattern: string[]) {
  const wanted = new RegExp(pattern[0], pattern[1]);
  const find = () => [...scroller.querySelectorAll(".cm-line")].find((line) => wanted.test(line.textContent));
  // The editor draws the lines that a scroll uncovers a frame later.
  // oxlint-disable-next-line unicorn/consistent-function-scoping -- It runs in the page.
  const drawn = () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  for (let top = 0; !find() && top < scroller.scrollHeight; top += scroller.clientHeight || Infinity) {
    scroller.scrollTo(0, top);
    await drawn();
  }
  find()?.scrollIntoView({ block: "nearest" });
  await drawn();
  return find() !== undefined;
}

export class App {
  constructor(readonly page: Page) {}

  /** Loads the page afresh, and waits for the compiler's verdict. */
  async goto(queryAndFragment = "") {
    if (this.page.url() !== "about:blank") await this.page.goto("about:blank");
    await this.page.goto(`./${queryAndFragment}`);
    await this.settled();
  }

  /** Opens a shader through a link. */
  open(source: string, language: Language = "wgsl", rest: object = {}) {
    return this.goto(link(source, language, rest));
  }

  async reload() {
    await this.page.reload();
    await this.settled();
  }

  /** Waits for the compiler's verdict, and for the part of the page that follows it. */
  async settled() {
    await this.expectStatus(/good|errors|failed/);
    await expect(this.page.locator(".app.whole")).toBeAttached();
  }

  expectStatus(status: "loading" | "compiling" | "good" | "errors" | "failed" | RegExp) {
    return expect(this.page.locator(".app")).toHaveAttribute("data-status", status);
  }

  pane(name: PaneName): Locator {
    return this.page.locator(`#pane-${name}`);
  }

  /** Only the lines in view are in the DOM: `text` gives them all. */
  editor(name: PaneName = "source"): Locator {
    return this.pane(name).locator(".cm-content");
  }

  line(name: PaneName, text: string | RegExp): Locator {
    return this.editor(name).locator(".cm-line", { hasText: text }).first();
  }

  /** All of a pane's text, by way of the clipboard. Moves the focus and the selection. */
  async text(name: PaneName = "source"): Promise<string> {
    await this.editor(name).press("ControlOrMeta+a");
    return this.editor(name).evaluate((editor) => {
      const clipboardData = new DataTransfer();
      editor.dispatchEvent(new ClipboardEvent("copy", { clipboardData, bubbles: true, cancelable: true }));
      return clipboardData.getData("text/plain");
    });
  }

  /** Pastes over the whole source. Does not wait for the compiler. */
  async paste(text: string) {
    await this.editor().press("ControlOrMeta+a");
    await this.editor().evaluate((editor, pasted) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", pasted);
      editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    }, text);
  }

  async setSource(text: string) {
    await this.paste(text);
    await this.settled();
  }

  /** Types at the end of the source. */
  async append(text: string) {
    await this.editor().press("ControlOrMeta+End");
    await this.page.keyboard.insertText(text);
  }

  /** Scrolls a pane until a line with this text is in view, and stays there. */
  async reveal(name: PaneName, text: string | RegExp) {
    const [source, flags] = typeof text === "string" ? [text.replaceAll(/[^\w\s]/g, "\\$&"), ""] : [text.source, text.flags];
    await expect.poll(() => this.pane(name).locator(".cm-scroller").evaluate(scrollToLine, [source, flags]), `a line with ${text}`).toBe(true);
  }

  /** Rests the pointer on a word until a card says what is expected. */
  async hover(name: PaneName, lineText: string | RegExp, word: string, expected: string | RegExp): Promise<Locator> {
    const card = this.page.locator(".hover-card");
    // The first hover may come before the reference that it needs.
    await expect(async () => {
      await this.page.mouse.move(0, 0);
      await this.page.mouse.move(...(await this.pointOf(name, lineText, word)), { steps: 2 });
      await expect(card).toContainText(expected, { timeout: 1500 });
    }).toPass();
    return card;
  }

  /** The text of the line that has the cursor, in whichever pane has the focus. */
  selectedLine() {
    return this.page.evaluate(() => getSelection()?.anchorNode?.parentElement?.closest(".cm-line")?.textContent);
  }

  /** The middle of `word` in a line that has `lineText`, for the mouse. */
  async pointOf(name: PaneName, lineText: string | RegExp, word: string): Promise<[number, number]> {
    await this.reveal(name, lineText);
    return this.line(name, lineText).evaluate(async (element, wanted): Promise<[number, number]> => {
      let offset = element.textContent.indexOf(wanted) + Math.floor(wanted.length / 2);
      const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
      let node = walker.nextNode() as Text;
      for (; offset >= node.length; node = walker.nextNode() as Text) offset -= node.length;
      const range = new Range();
      range.setStart(node, offset);
      range.setEnd(node, offset + 1);
      const scroller = element.closest(".cm-scroller") as Element;
      scroller.scrollLeft = 0;
      scroller.scrollLeft += Math.max(0, range.getBoundingClientRect().right + 40 - scroller.getBoundingClientRect().right);
      const { x, y, width, height } = range.getBoundingClientRect();
      // On taking the focus, the editor goes back to the last scroll position that it has heard of.
      await new Promise((resolve) => requestAnimationFrame(resolve));
      return [x + width / 3, y + height / 2];
    }, word);
  }

  /** Opens a tab of the bottom pane, and gives its panel. */
  async tab(name: "Results" | "Problems" | "Layout" | "Diff" | "Debug"): Promise<Locator> {
    await this.page.locator(`#tab-${name.toLowerCase()}`).click();
    return this.page.locator(`#panel-${name.toLowerCase()}`);
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  async chooseFromMenu(item: string) {
    await this.button("Menu").click();
    await this.page.getByRole("group", { name: "Menu" }).getByRole("button", { name: item }).click();
  }

  async rename(title: string) {
    await this.page.getByTitle("Your drafts").click();
    await this.page.getByLabel("Name of this shader").fill(title);
    await this.closeDialog();
  }

  async setMacros(lines: string) {
    await this.button("Source options").click();
    await this.page.getByLabel("Macros").fill(lines);
    await this.page.getByLabel("Macros").blur();
    await this.page.keyboard.press("Escape");
  }

  /** The link that Share gives. */
  async share(): Promise<string> {
    await this.button("Share").click();
    const address = await this.page.getByRole("textbox", { name: "Link" }).inputValue();
    await this.closeDialog();
    return address;
  }

  async closeDialog() {
    await this.page.getByRole("dialog").getByRole("button", { name: "Close" }).click();
    await expect(this.page.getByRole("dialog")).toHaveCount(0);
  }

  /** Drops files, by name, on the source or on another part of the page. */
  async drop(files: Record<string, Buffer>, target = this.editor()) {
    const dataTransfer = await this.page.evaluateHandle(
      (encoded) => {
        const data = new DataTransfer();
        for (const [name, base64] of encoded) data.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name));
        return data;
      },
      Object.entries(files).map(([name, bytes]) => [name, bytes.toString("base64")]),
    );
    await target.dispatchEvent("drop", { dataTransfer });
  }

  /** Fails on any serious or critical finding of axe-core, in either theme. */
  async expectAccessible() {
    for (const colorScheme of ["dark", "light"] as const) {
      await this.page.emulateMedia({ colorScheme });
      const { violations } = await new AxeBuilder({ page: this.page }).analyze();
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      const found = serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.target}: ${node.failureSummary}`));
      expect(found, `in the ${colorScheme} theme`).toEqual([]);
    }
  }
}
