// Marks the uses of a name, and lists them under the source until it changes.

import { Decoration, EditorView, keymap, showPanel, type Command } from "@codemirror/view";
import { ask, type Host, type Range } from "./host.ts";
import { slot } from "./slot.ts";

const LISTED = 200;
const CONTEXT = 60;
const mark = Decoration.mark({ class: "mark-use" });

const found = slot<Range[] | null>(
  null,
  () => null,
  (field) => [
    EditorView.decorations.from(field, (uses) => Decoration.set((uses ?? []).map((use) => mark.range(...use)))),
    showPanel.from(field, (uses) => uses && ((view) => ({ dom: list(uses, view) }))),
  ],
);

export function findUses(host: Host) {
  const find: Command = (view) => {
    void show(host, view);
    return true;
  };
  return [
    found.field,
    keymap.of([
      { key: "Shift-F12", run: find },
      { key: "Escape", run: close },
    ]),
  ];
}

/** Puts the cursor at the start of a name, and selects it. */
export function select(view: EditorView, [head, anchor]: Range): void {
  const effects = EditorView.scrollIntoView(head, { y: "nearest", yMargin: 80 });
  view.dispatch({ selection: { anchor, head }, effects, userEvent: "select" });
  view.focus();
}

async function show(host: Host, view: EditorView) {
  const uses = await ask(host, view, "uses", view.state.selection.main.head);
  if (!uses) return;
  view.dispatch({ effects: found.set.of(uses) });
  if (view.hasFocus) view.dom.querySelector<HTMLElement>(".uses li button")?.focus();
}

function close(view: EditorView): boolean {
  if (!view.state.field(found.field)) return false;
  view.dispatch({ effects: found.set.of(null) });
  view.focus();
  return true;
}

function add(parent: HTMLElement, tag: string, textContent = ""): HTMLElement {
  return Object.assign(parent.appendChild(document.createElement(tag)), { textContent });
}

function list(uses: Range[], view: EditorView): HTMLElement {
  const { state } = view;
  const dom = Object.assign(document.createElement("section"), { className: "uses", ariaLabel: "Uses" });
  const [first] = uses;
  const count = `${uses.length} ${uses.length === 1 ? "place" : "places"}${uses.length > LISTED ? `; the first ${LISTED} are listed` : ""}`;
  const header = add(dom, "header");
  add(header, "span", first ? `${state.sliceDoc(...first)}: ${count}` : "There is no known name at the cursor.").role = "status";
  add(header, "button", "Close").addEventListener("click", () => close(view));
  const items = add(dom, "ol");
  for (const [from, to] of uses.slice(0, LISTED)) {
    const line = state.doc.lineAt(from);
    const button = add(add(items, "li"), "button", `${line.number}: ${state.sliceDoc(Math.max(line.from, from - CONTEXT), from).trimStart()}`);
    add(button, "mark", state.sliceDoc(from, to));
    button.append(state.sliceDoc(to, Math.min(line.to, to + CONTEXT)));
    button.addEventListener("click", () => select(view, [from, to]));
  }
  dom.addEventListener("keydown", (event) => {
    if (event.key === "Escape") close(view);
  });
  return dom;
}
