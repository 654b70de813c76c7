// The last resort, for when the page's own wasm has trapped and can no longer be trusted to save.

let readSource: (() => { source: string; language: string }) | undefined;
let crashed = false;

export function rescueFrom(read: typeof readSource): void {
  readSource = read;
}

/** Says what happened, offers the text as a file, and keeps it as a new draft for the reload. */
export function reportCrash(): void {
  const read = readSource;
  if (crashed || !read) return;
  crashed = true;

  const banner = Object.assign(document.createElement("div"), { className: "banner error crash", role: "alert" });
  banner.appendChild(document.createElement("span")).textContent =
    "The page met an internal error and may not respond. Reload to go on with your text.";
  const save = Object.assign(document.createElement("a"), { className: "button", href: "#", textContent: "Save file" });
  save.addEventListener("click", () => {
    const { source, language } = read();
    Object.assign(save, { href: URL.createObjectURL(new Blob([source])), download: `shader.${language}` });
  });
  banner.append(save);
  document.body.prepend(banner);
  if (document.querySelector(".app.embed")) return;

  const id = `rescued-${Date.now()}`;
  history.replaceState(null, "", location.pathname + location.search);
  addEventListener("beforeunload", (event) => {
    const { source, language } = read();
    try {
      const draft = { id, saved: Date.now(), revision: { writer: id }, document: { title: "Rescued", source, read: { language } } };
      localStorage.setItem(`shaderlens:unsaved:${id}`, JSON.stringify({ draft }));
      sessionStorage.setItem("shaderlens:draft", id);
    } catch {
      event.preventDefault();
    }
  });
}
