// Reads the drafts as docs/links.md describes them.

import type { Page } from "@playwright/test";

function stored(page: Page, store: "drafts" | "files"): Promise<unknown[]> {
  return page.evaluate(async (name) => {
    if (!(await indexedDB.databases()).length) return [];
    // oxlint-disable-next-line unicorn/consistent-function-scoping -- It runs in the page.
    const answer = <T>(request: IDBRequest<T>) => new Promise<T>((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const database = await answer(indexedDB.open("shaderlens"));
    const table = database.transaction(name).objectStore(name);
    const all = await answer<unknown[]>(name === "drafts" ? table.getAll() : table.getAllKeys());
    database.close();
    return all;
  }, store);
}

export async function storedDocuments(page: Page) {
  return (await stored(page, "drafts")).map((json) => JSON.parse(json as string).draft.document);
}

export async function storedSources(page: Page): Promise<string[]> {
  return (await storedDocuments(page)).map(({ source }) => source).toSorted();
}

export const storedFileCount = async (page: Page) => (await stored(page, "files")).length;
