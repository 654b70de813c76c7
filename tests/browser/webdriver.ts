// Firefox and WebKitGTK as a distribution ships them. Playwright drives only its own patched
// builds of these, so they are driven through WebDriver.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect } from "@playwright/test";
import { By, Key, WebDriver, error, type WebElement } from "selenium-webdriver";
import { Executor, HttpClient } from "selenium-webdriver/http/index.js";
import { waitForServer } from "selenium-webdriver/http/util.js";
import { findFreePort } from "selenium-webdriver/net/portprober.js";

export const BROWSERS = {
  Firefox: {
    command: ["geckodriver"],
    capabilities: { browserName: "firefox", "moz:firefoxOptions": { binary: process.env.FIREFOX, args: ["-headless"] } },
  },
  WebKit: { command: ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1600x1000x24", "WebKitWebDriver"], capabilities: {} },
};

const START_MS = 60_000;

/** Lends a new browser with an empty profile, and ends all its processes afterwards. */
export async function withBrowser(name: keyof typeof BROWSERS, use: (visitor: Visitor) => Promise<void>) {
  const { command, capabilities } = BROWSERS[name];
  const port = await findFreePort();
  const server = spawn(command[0], [...command.slice(1), `--port=${port}`], { detached: true, stdio: "ignore" });
  await once(server, "spawn");
  try {
    const url = `http://127.0.0.1:${port}`;
    await waitForServer(url, START_MS);
    const driver = WebDriver.createSession(new Executor(new HttpClient(url)), capabilities);
    try {
      await driver.manage().window().setRect({ width: 1440, height: 900 });
      await use(new Visitor(driver));
    } finally {
      await driver.quit();
    }
  } finally {
    if (server.exitCode === null) process.kill(-server.pid);
  }
}

/** A selector for what has this accessible name. */
export const labelled = (name: string) => `[aria-label="${name}"]`;

export class Visitor {
  constructor(readonly driver: WebDriver) {}

  /** Loads the page afresh, even where only the fragment differs. */
  async open(url: string) {
    await this.driver.get("about:blank");
    await this.driver.get(url);
  }

  /** The texts of the first matches. Like a locator's, they can be asserted on until that holds. */
  expectTexts(selector: string, most = 1000) {
    const read = "return [...document.querySelectorAll(arguments[0])].slice(0, arguments[1]).map((it) => it.innerText.trim())";
    return expect.poll(() => this.driver.executeScript(read, selector, most), selector);
  }

  expectText(selector: string, wanted: RegExp) {
    return this.expectTexts(selector).toContainEqual(expect.stringMatching(wanted));
  }

  /** Acts on the first match that is shown, once there is one. The page may replace it meanwhile. */
  async with<T>(locator: By, act: (element: WebElement) => Promise<T>): Promise<T> {
    let result: T;
    const attempt = async () => {
      try {
        for (const element of await this.driver.findElements(locator)) {
          if (!(await element.isDisplayed())) continue;
          result = await act(element);
          return true;
        }
      } catch (thrown) {
        if (!(thrown instanceof error.StaleElementReferenceError)) throw thrown;
      }
      return false;
    };
    await expect.poll(attempt, `${locator} is shown`).toBe(true);
    return result;
  }

  /** Clicks a button or a tab. */
  press(name: string) {
    return this.with(By.xpath(`//button[@aria-label="${name}" or normalize-space(text())="${name}" or span[.="${name}"]]`), (it) => it.click());
  }

  choose(label: string, option: string) {
    return this.with(By.css(`select${labelled(label)}`), (select) => select.findElement(By.xpath(`option[.="${option}"]`)).click());
  }

  value(label: string): Promise<string> {
    return this.with(By.css(labelled(label)), (it) => it.getProperty("value"));
  }

  /** Pastes over the whole source, through the real clipboard. */
  async paste(text: string) {
    const editor = By.css(`[role=textbox]${labelled("Source")}`);
    await this.with(editor, (it) => it.click());
    const offer = `addEventListener("copy", (event) => {
      event.clipboardData.setData("text/plain", arguments[0]);
      event.preventDefault();
      event.stopPropagation();
    }, { capture: true, once: true })`;
    await this.driver.executeScript(offer, text);
    await this.driver.actions().keyDown(Key.CONTROL).sendKeys("a", "c", "v").keyUp(Key.CONTROL).perform();
  }
}
