// The parameters of the call that the cursor is in.

import { keymap, showTooltip, ViewPlugin, type EditorView, type Tooltip, type ViewUpdate } from "@codemirror/view";
import { highlightInto } from "./highlight.ts";
import { ask, type Answers, type Host } from "./host.ts";
import { slot } from "./slot.ts";

const shown = slot<Tooltip | null>(
  null,
  (tooltip, { changes }) => tooltip && { ...tooltip, pos: changes.mapPos(tooltip.pos) },
  (field) => showTooltip.from(field),
);

/** Opens at a typed `(` or `,`, and follows the cursor until that leaves the call. */
export function signatureHelp(host: Host) {
  class Follower {
    readonly #view: EditorView;
    #isOpen = false;
    /** Only the answer to the last question counts. */
    #questions = 0;

    constructor(view: EditorView) {
      this.#view = view;
    }

    update({ state, docChanged, selectionSet, transactions }: ViewUpdate) {
      const { head } = state.selection.main;
      const opens = transactions.some((it) => it.isUserEvent("input.type")) && /[(,]/.test(state.sliceDoc(Math.max(0, head - 1), head));
      if (opens || (this.#isOpen && (docChanged || selectionSet))) void this.open();
    }

    async open() {
      this.#isOpen = true;
      const question = ++this.#questions;
      // The page hears of an edit only at the end of the update.
      await Promise.resolve();
      const { head } = this.#view.state.selection.main;
      const answer = await ask(host, this.#view, "signatures", head);
      if (question !== this.#questions) return;
      if (!answer) return this.close();
      const create = (view: EditorView) => ({ dom: card(answer, view) });
      this.#view.dispatch({ effects: shown.set.of({ pos: head, above: true, create }) });
    }

    close() {
      this.destroy();
      if (this.#view.state.field(shown.field)) this.#view.dispatch({ effects: shown.set.of(null) });
    }

    destroy() {
      this.#isOpen = false;
      this.#questions++;
    }
  }

  const follower = ViewPlugin.fromClass(Follower, {
    eventObservers: {
      keydown(event) {
        if (event.key === "Escape") this.close();
      },
      blur() {
        // The focus can be lost in the middle of an update.
        queueMicrotask(() => this.close());
      },
    },
  });
  const open = (view: EditorView) => {
    void view.plugin(follower)?.open();
    return true;
  };
  return [shown.field, follower, keymap.of([{ key: "Ctrl-Shift-Space", run: open }])];
}

function card({ overloads, text }: Answers["signatures"], view: EditorView): HTMLElement {
  const dom = Object.assign(document.createElement("div"), { className: "signature-card", role: "tooltip" });
  for (const { before, parameter, after } of overloads) {
    const line = dom.appendChild(document.createElement("pre"));
    highlightInto(line, before, view.state);
    line.appendChild(document.createElement("mark")).textContent = parameter;
    highlightInto(line, after, view.state);
  }
  if (text) dom.appendChild(document.createElement("p")).textContent = text;
  return dom;
}
