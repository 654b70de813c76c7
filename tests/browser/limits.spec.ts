// The cases of crates/cli/tests/cli/limits.rs in wasm, where the browser's own stack is far smaller.

import { expect, projectFile, test } from "./helpers.ts";
import { Results } from "./results.ts";

const { frames, cases } = JSON.parse(projectFile("tests/shaders/limits.json"));

function text(parts: string[] = [], times = 0) {
  const repeat = (part: string) => Array.from({ length: times }, (_, n) => part.replaceAll("#", String(n))).join("");
  return parts.map((part, index) => (index % 2 === 1 ? repeat(part) : part)).join("");
}

for (const language of ["wgsl", "hlsl", "slang", "glsl"] as const) {
  test(`large ${language} runs, and what is past a limit is refused by name`, async ({ app, page }) => {
    test.slow();
    for (const { name, only, global, body, times, gives } of cases) {
      if (only && !only.includes(language)) continue;
      await test.step(name, async () => {
        const source = frames[language].replace("GLOBAL", text(global, times)).replace("BODY", text(body, times));
        await app.open(source, language, { run: { engine: "cpu" } });
        await expect(page.locator(".app")).not.toHaveAttribute("data-status", "failed");
        if (gives === undefined) {
          await expect(await app.tab("Problems")).toContainText(/(limit of|more than) \d/);
        } else {
          await expect(new Results(page).panel.locator("td.value").first()).toHaveText(String(gives));
          await expect(app.editor("first")).toContainText("RWStructuredBuffer");
          await expect(app.editor("second")).toContainText("OpEntryPoint");
        }
      });
    }
  });
}
