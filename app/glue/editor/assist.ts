// Completion, hover and go to definition. The page answers at once, and the checker's worker later.

import {
  acceptCompletion,
  autocompletion,
  completionKeymap,
  currentCompletions,
  selectedCompletionIndex,
  type CompletionContext,
} from "@codemirror/autocomplete";
import { Prec } from "@codemirror/state";
import { EditorView, hoverTooltip, keymap, activateHover, type HoverTooltipSource, type Tooltip } from "@codemirror/view";
import { highlightInto } from "./highlight.ts";
import { ask, type Completions, type Host, type Hover } from "./host.ts";
import { select } from "./uses.ts";

export function completion(host: Host) {
  const source = (context: CompletionContext) => {
    if (!context.explicit && !context.matchBefore(/(?:[\w.@#]|\/\/!.* )$/)) return null;
    const json = host.complete(context.pos);
    if (json !== undefined) return offered(JSON.parse(json));
    // Without this, CodeMirror would wait for the answer to an earlier text and then not ask again.
    context.addEventListener("abort", () => {}, { onDocChange: true });
    return context.view ? ask(host, context.view, "complete", context.pos).then((found) => found && offered(found)) : null;
  };
  const keys = completionKeymap.map((binding) => (binding.key === "Enter" ? { key: "Enter", run: acceptOnEnter } : binding));
  return [autocompletion({ override: [source], maxRenderedOptions: 50, defaultKeymap: false }), Prec.highest(keymap.of(keys))];
}

function offered({ from, items }: Completions) {
  return { from, options: items.map(({ label, kind, detail, info }) => ({ label, type: kind, detail, info: info || undefined })) };
}

/** Enter finishes a word that is begun, or takes what the arrows chose. Otherwise it starts a line. */
function acceptOnEnter(view: EditorView): boolean {
  const { state } = view;
  const { head } = state.selection.main;
  const { from = head, to = head } = state.wordAt(head) ?? {};
  const typed = state.sliceDoc(from, head);
  const labels = currentCompletions(state).map(({ label }) => label);
  const index = selectedCompletionIndex(state) ?? 0;
  const finishes = typed !== "" && to === head && !labels.includes(typed) && labels[0]?.startsWith(typed);
  return (index > 0 ? labels[index] !== typed : Boolean(finishes)) && acceptCompletion(view);
}

export function navigation(host: Host, isSource: boolean) {
  // Two sources share one tooltip, so that the page's cards never wait for the worker's.
  let known: Hover | undefined;
  const fromChecker = hoverSource((view, position) => {
    if (known) return tooltip(known);
    return ask(host, view, "hover", position).then((answer) => answer && tooltip(answer));
  });
  const fromPage = hoverSource((_view, position) => JSON.parse(host.hover(position)).map(tooltip));
  // CodeMirror takes a hover that it has to wait for to the pointer, so the answer is fetched first.
  const showHover = async (view: EditorView) => {
    const { selection } = view.state;
    const { head } = selection.main;
    const side = view.state.wordAt(head)?.to === head ? -1 : 1;
    activateHover(view, head, side, { tooltip: fromPage });
    const answer = await ask(host, view, "hover", letterAt(head, side));
    if (!answer || !view.state.selection.eq(selection)) return;
    known = answer;
    activateHover(view, head, side, { tooltip: fromChecker });
    known = undefined;
  };
  const describe = (view: EditorView) => {
    void showHover(view);
    return true;
  };
  const goToDefinition = (view: EditorView, offset: number) => {
    if (!isSource) return host.goToDefinition(offset);
    void followDefinition(host, view, offset);
    return true;
  };
  return [
    isSource ? fromChecker : [],
    fromPage,
    keymap.of([
      { key: "F12", run: (view) => goToDefinition(view, view.state.selection.main.head) },
      { key: "Mod-i", run: describe, preventDefault: true },
    ]),
    EditorView.clickAddsSelectionRange.of((event) => event.altKey),
    EditorView.domEventHandlers({
      click(event, view) {
        const offset = view.posAtCoords(event);
        if (offset === null || !view.state.selection.main.empty) return;
        if (event.ctrlKey || event.metaKey) goToDefinition(view, offset);
        else host.clicked(offset);
      },
    }),
  ];
}

async function followDefinition(host: Host, view: EditorView, offset: number) {
  const { selection } = view.state;
  const range = await ask(host, view, "definition", offset);
  if (range && view.state.selection.eq(selection)) select(view, range);
}

function hoverSource(source: (view: EditorView, letter: number) => ReturnType<HoverTooltipSource>) {
  return hoverTooltip((view, position, side) => source(view, letterAt(position, side)), { hideOnChange: true });
}

function letterAt(position: number, side: number): number {
  return side < 0 ? Math.max(0, position - 1) : position;
}

function tooltip(hover: Hover): Tooltip {
  return { pos: hover.from, end: hover.to, above: true, create: (view) => ({ dom: hoverCard(hover, view) }) };
}

/** Shows what stands between backticks as code, as the list of problems does. */
export function diagnosticMessage(message: string): HTMLElement {
  const element = document.createElement("span");
  message.split(/`([^`]*)`/).forEach((textContent, index) => {
    element.append(index % 2 ? Object.assign(document.createElement("code"), { className: "quoted", textContent }) : textContent);
  });
  return element;
}

function hoverCard({ code, text, link }: Hover, view: EditorView): HTMLElement {
  const card = document.createElement("div");
  card.className = "hover-card";
  if (code) highlightInto(card.appendChild(document.createElement("pre")), code, view.state);
  if (text) card.appendChild(document.createElement("p")).textContent = text;
  if (link?.url.startsWith("https://")) {
    const anchor = card.appendChild(document.createElement("a"));
    Object.assign(anchor, { href: link.url, textContent: link.label, target: "_blank", rel: "noreferrer" });
  }
  return card;
}
