// Turns each lesson's Markdown into HTML when the site is built, so that the page needs no parser.

import fs from "node:fs/promises";
import path from "node:path";
import { Marked, type Token } from "marked";

const escapeHtml = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");
const isLocal = (href: string) => !/^(#|[a-z]+:)/.test(href);
const foldedHeadings = new Set(["Hint", "Solution"]);

/** Writes `lesson.html` in place of `lesson.md` for every lesson in the folder's index. */
export async function renderLessons(folder: string): Promise<void> {
  for (const { id } of JSON.parse(await fs.readFile(path.join(folder, "index.json"), "utf8"))) {
    const source = path.join(folder, id, "lesson.md");
    await fs.writeFile(path.join(folder, id, "lesson.html"), render(await fs.readFile(source, "utf8"), id));
    await fs.rm(source);
  }
}

function render(markdown: string, id: string): string {
  const marked = new Marked({
    renderer: {
      html: ({ text }) => escapeHtml(text),
      code: ({ text }) => `<pre tabindex="0"><code>${escapeHtml(text)}</code></pre>`,
      image: ({ href, text }) =>
        `<img src="BUILD_FOLDER/lessons/${id}/${escapeHtml(href)}" alt="${escapeHtml(text)}">`,
      link({ href, tokens }) {
        const [text, target] = [this.parser.parseInline(tokens), escapeHtml(href)];
        if (isLocal(href)) return `<button type="button" class="link" data-shader="${target}">${text}</button>`;
        const away = href.startsWith("#") ? "" : ' target="_blank" rel="noreferrer"';
        return `<a href="${target}"${away}>${text}</a>`;
      },
    },
  });
  const sections: Token[][] = [[]];
  for (const token of marked.lexer(markdown)) {
    if (token.type === "heading" && token.depth === 2) sections.push([]);
    // The page shows the title from the index.
    if (token.type !== "heading" || token.depth > 1) sections.at(-1)?.push(token);
  }
  return sections
    .map((tokens) =>
      tokens[0]?.type === "heading" && foldedHeadings.has(tokens[0].text)
        ? `<details><summary>${tokens[0].text}</summary>${marked.parser(tokens.slice(1))}</details>`
        : marked.parser(tokens),
    )
    .join("");
}
