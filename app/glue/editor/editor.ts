// CodeMirror, as the page sees it: `app/src/editor/binding.rs` declares this class.

import { acceptCompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab, redo, undo } from "@codemirror/commands";
import { bracketMatching, foldKeymap, indentOnInput, indentUnit } from "@codemirror/language";
import { lintKeymap, setDiagnostics, type Diagnostic } from "@codemirror/lint";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { Compartment, EditorState, type Extension, type StateEffect } from "@codemirror/state";
import {
  Decoration,
  drawSelection,
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  runScopeHandlers,
  tooltips,
  type DecorationSet,
  type ViewUpdate,
} from "@codemirror/view";
import { StyleModule } from "style-mod";
import { rescueFrom } from "../rescue.ts";
import { completion, diagnosticMessage, navigation } from "./assist.ts";
import { foldedHeads, folding, folds, refold } from "./folding.ts";
import { breakpoints, debugGutters, heat, heatMarkers } from "./gutters.ts";
import { colouring } from "./highlight.ts";
import type { Host } from "./host.ts";
import { hoverOnTap, typingOverSelection } from "./input.ts";
import { linkedLine, linkedLines, origins, revealPartners } from "./linked.ts";
import { signatureHelp } from "./signature.ts";
import { slot } from "./slot.ts";
import { alone, step, steps } from "./steps.ts";
import { findUses } from "./uses.ts";

// CodeMirror's own way, a <style> element, would need a laxer Content-Security-Policy. The layer
// lets our sheets win whatever their specificity.
const mounted = new Set<StyleModule>();
StyleModule.mount = (_root, modules) => {
  for (const module of [modules].flat()) {
    if (mounted.has(module)) continue;
    mounted.add(module);
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(`@layer codemirror { ${module.getRules()} }`);
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  }
};

/** Decorations by their class. */
const marks = slot(
  new Map<string, DecorationSet>(),
  (sets, { changes }) => new Map([...sets].map(([name, set]) => [name, set.map(changes)])),
  (field) => EditorView.decorations.computeN([field], (state) => [...state.field(field).values()]),
);

// A pointer that only crosses a pane should not scroll the others.
const HOVER_INTENT_MS = 120;
// In these, generated code is only helpers.
const PRINTED_TARGETS = ["hlsl", "glsl", "wgsl"];
const LARGE_INSERT = 100_000;

export class Editor {
  readonly #view: EditorView;
  readonly #host: Host;
  readonly #label: string;
  readonly #isSource: boolean;
  readonly #settings = new Compartment();
  #syntax = "wgsl";
  #readOnly = true;
  #wraps = false;
  #pendingReveal: number | undefined;
  #headsToFold: Map<string, boolean> | undefined;

  constructor(host: Host, label: string, isSource: boolean) {
    this.#host = host;
    this.#label = label;
    this.#isSource = isSource;
    this.#view = new EditorView({ state: this.#state("") });
    if (!isSource) return;
    rescueFrom(() => ({ source: this.#view.state.doc.toString(), language: this.#syntax }));
    addEventListener("keydown", (event) => this.#undoFromElsewhere(event));
  }

  attach(parent: HTMLElement): void {
    parent.append(this.#view.dom);
  }

  /** Starts afresh with another text, which undo cannot take back. */
  load(text: string): void {
    this.#view.setState(this.#state(text));
    this.#view.scrollDOM.scrollTo(0, 0);
  }

  /** Replaces a range. In the source that is an entry of its own in the undo history, which leads to `reached`. */
  replace(from: number, to: number, insert: string, reached: number): void {
    const { state } = this.#view;
    const changes = { from, to, insert };
    if (this.#isSource) return this.#view.dispatch({ changes, effects: step.set.of(reached), annotations: alone });
    this.#keepFolds();
    // A view that has not measured itself yet would draw every inserted line.
    if (insert.length > LARGE_INSERT) this.#view.setState(state.update({ changes }).state);
    else this.#view.dispatch({ changes });
  }

  /** Puts a change that the page has made already into the undo history. */
  record(reached: number): void {
    if (this.#view.state.field(step.field) === reached) return;
    this.#view.dispatch({ effects: step.set.of(reached), annotations: alone });
  }

  undo(): void {
    undo(this.#view);
  }

  redo(): void {
    redo(this.#view);
  }

  configure(syntax: string, readOnly: boolean, wraps: boolean): void {
    this.#syntax = syntax;
    this.#readOnly = readOnly;
    this.#wraps = wraps;
    this.#apply(this.#settings.reconfigure(this.#settingsExtension()));
  }

  setDiagnostics(json: string): void {
    const list: Diagnostic[] = JSON.parse(json);
    const clamped = list.map((item) => ({
      ...item,
      from: this.#clamp(item.from),
      to: this.#clamp(item.to),
      renderMessage: () => diagnosticMessage(item.message),
    }));
    this.#view.dispatch(setDiagnostics(this.#view.state, clamped));
  }

  setOrigins(lines: Int32Array): void {
    this.#apply(origins.set.of(lines.slice()));
  }

  setLinkedLine(sourceLine: number, reveal: boolean): void {
    this.#apply(linkedLine.set.of(sourceLine));
    clearTimeout(this.#pendingReveal);
    if (reveal) this.#pendingReveal = window.setTimeout(revealPartners, HOVER_INTENT_MS, this.#view, sourceLine);
  }

  /** `pairs` holds the first and last line of each fold. */
  setFolds(pairs: Uint32Array): void {
    this.#apply(folds.set.of(new Map(inPairs(pairs))));
  }

  setBreakpoints(json: string): void {
    const list: { line: number; condition: string }[] = JSON.parse(json);
    this.#apply(breakpoints.set.of(list.map(({ line, condition }) => ({ at: this.#line(line).from, condition }))));
  }

  setHeat(json: string): void {
    this.#apply(heat.set.of(heatMarkers(this.#view.state, JSON.parse(json))));
  }

  /** `pairs` holds the start and end of each range. */
  mark(className: string, pairs: Uint32Array): void {
    const decoration = Decoration.mark({ class: className });
    const ranges = inPairs(pairs.map((offset) => this.#clamp(offset))).filter(([from, to]) => from < to);
    this.#setMarks(className, Decoration.set(ranges.map((range) => decoration.range(...range)), true));
  }

  markLines(className: string, lines: Uint32Array): void {
    const decoration = Decoration.line({ class: className });
    this.#setMarks(className, Decoration.set(Array.from(lines, (line) => decoration.range(this.#line(line).from)), true));
  }

  select(from: number, to: number, focus: boolean): void {
    const [anchor, head] = [this.#clamp(to), this.#clamp(from)];
    const effects = EditorView.scrollIntoView(head, { y: "nearest", yMargin: 80 });
    this.#view.dispatch({ selection: { anchor, head }, effects, userEvent: "select" });
    // The pane may only be shown after this call.
    if (focus) requestAnimationFrame(() => this.#view.focus());
  }

  scrollToLine(line: number): void {
    this.#apply(EditorView.scrollIntoView(this.#line(line).from, { y: "nearest", yMargin: 80 }));
  }

  #apply(effects: StateEffect<unknown>) {
    this.#view.dispatch({ effects });
  }

  #setMarks(className: string, set: DecorationSet) {
    this.#apply(marks.set.of(new Map(this.#view.state.field(marks.field)).set(className, set)));
  }

  #clamp(offset: number) {
    return Math.min(offset, this.#view.state.doc.length);
  }

  #line(number: number) {
    const { doc } = this.#view.state;
    return doc.line(Math.max(1, Math.min(number, doc.lines)));
  }

  #settingsExtension(): Extension {
    return [
      colouring(this.#syntax, this.#isSource),
      indentUnit.of(this.#syntax === "wgsl" ? "  " : "    "),
      this.#wraps ? EditorView.lineWrapping : [],
      EditorState.readOnly.of(this.#readOnly),
      EditorView.contentAttributes.of({ "aria-label": this.#label, tabindex: "0", inputmode: this.#readOnly ? "none" : "text" }),
      this.#readOnly ? [] : keymap.of([{ key: "Tab", run: acceptCompletion }, indentWithTab]),
    ];
  }

  #state(doc: string) {
    const host = this.#host;
    const editing = () => [
      history(),
      closeBrackets(),
      indentOnInput(),
      steps(host),
      typingOverSelection,
      completion(host),
      signatureHelp(host),
      findUses(host),
      debugGutters(host),
      keymap.of([...closeBracketsKeymap, ...lintKeymap]),
      keymap.of(historyKeymap.map((binding) => ({ ...binding, scope: "editor page" }))),
    ];
    const extensions = [
      this.#isSource ? editing() : hoverOnTap,
      this.#settings.of(this.#settingsExtension()),
      lineNumbers(),
      folding,
      linkedLines(host),
      navigation(host, this.#isSource),
      marks.field,
      highlightActiveLineGutter(),
      highlightSpecialChars({ addSpecialChars: /[\u00a0\u202f]/ }),
      drawSelection(),
      bracketMatching(),
      highlightSelectionMatches({ minSelectionLength: 2 }),
      search({ top: true }),
      tooltips({ position: "fixed" }),
      EditorState.allowMultipleSelections.of(true),
      // Ctrl+Enter runs the shader, and dropped or pasted files are opened: the page handles both.
      keymap.of([...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...searchKeymap, ...foldKeymap]),
      EditorView.domEventHandlers({
        drop: ({ dataTransfer }) => (dataTransfer?.files.length ?? 0) > 0,
        paste: ({ clipboardData }) => (clipboardData?.files.length ?? 0) > 0 && !clipboardData?.types.includes("text/plain"),
      }),
      EditorView.updateListener.of((update) => this.#report(update)),
    ];
    return EditorState.create({ doc, extensions });
  }

  /** The next output is folded where this one is, once the page has said where it can be. */
  #keepFolds() {
    if (this.#headsToFold) return;
    const hidesHelpers = () => PRINTED_TARGETS.includes(this.#syntax);
    const heads = (this.#headsToFold = foldedHeads(this.#view.state, hidesHelpers()));
    requestAnimationFrame(() => {
      this.#headsToFold = undefined;
      refold(this.#view, heads, hidesHelpers());
    });
  }

  /** The keys for undo work wherever nothing else has a text to undo. */
  #undoFromElsewhere(event: KeyboardEvent) {
    const typesText = "#pane-source .cm-editor, textarea, input:not([type=range], [type=checkbox]), dialog";
    if (event.target instanceof Element && event.target.closest(typesText)) return;
    if (runScopeHandlers(this.#view, event, "page")) event.preventDefault();
  }

  #report({ state, startState, docChanged, selectionSet }: ViewUpdate) {
    if (this.#isSource && (docChanged || state.field(step.field) !== startState.field(step.field))) {
      this.#host.changed(state.doc.toString(), state.field(step.field));
    }
    if (docChanged || selectionSet) {
      const { head } = state.selection.main;
      const line = state.doc.lineAt(head);
      this.#host.cursorMoved(line.number, head - line.from + 1, head, selectionSet);
    }
  }
}

function inPairs(values: Uint32Array): [number, number][] {
  return Array.from({ length: values.length / 2 }, (_, index) => [values[2 * index] ?? 0, values[2 * index + 1] ?? 0]);
}
