// Folds come from the page, from runs of generated code, and from indentation under an open brace.

import { foldable, foldedRanges, foldEffect, foldGutter, foldService, unfoldAll } from "@codemirror/language";
import type { EditorState, Line } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { generatedRunEnd, origins } from "./linked.ts";
import { slot } from "./slot.ts";

/** The last line of the fold that starts at each line. */
export const folds = slot(new Map<number, number>());

// Bounds the work of drawing the gutter in a huge function.
const LONGEST_BRACE_FOLD = 3000;

function braceEnd(state: EditorState, line: Line): number | undefined {
  if (!/[{[]\s*$/.test(line.text.slice(-8))) return undefined;
  const indent = line.text.search(/\S/);
  let last = line.number;
  const end = Math.min(state.doc.lines, last + LONGEST_BRACE_FOLD);
  for (const text of state.doc.iterLines(last + 1, end + 1)) {
    const column = text.search(/\S/);
    if (column >= 0 && column <= indent && text[column] !== "#") return last;
    last++;
  }
  return undefined;
}

/** Names a line so that it is found again after an edit, which moves lines and renumbers ids. */
function* lineNames({ doc }: EditorState): Generator<[name: string, line: number]> {
  const seen = new Map<string, number>();
  let [above, number] = ["", 0];
  for (const line of doc.iterLines()) {
    const text = line.replaceAll(/\b\d+|\s+/g, "");
    const head = text === "{" ? above : text;
    seen.set(head, (seen.get(head) ?? 0) + 1);
    above = text;
    yield [`${seen.get(head)} ${head}`, ++number];
  }
}

/** Runs of generated code that are at least this long start folded. */
const HELPER_LINES = 4;

function helperHeads(state: EditorState): Set<number> {
  const heads = new Set<number>();
  const count = Math.min(state.doc.lines, state.field(origins.field).length);
  for (let line = 1; line <= count; line++) {
    if ((generatedRunEnd(state, line) ?? 0) + 1 - line >= HELPER_LINES) heads.add(line);
  }
  return heads;
}

/** For the name of each line that is folded or heads a helper, whether it is folded. */
export function foldedHeads(state: EditorState, hidesHelpers: boolean): Map<string, boolean> {
  const [folded, helpers] = [new Set<number>(), hidesHelpers ? helperHeads(state) : new Set()];
  foldedRanges(state).between(0, state.doc.length, (from) => void folded.add(state.doc.lineAt(from).number));
  const names = folded.size + helpers.size > 0 ? [...lineNames(state)] : [];
  return new Map(names.filter(([, line]) => folded.has(line) || helpers.has(line)).map(([name, line]) => [name, folded.has(line)]));
}

/** Folds what was folded before, and helpers that are new. */
export function refold(view: EditorView, heads: Map<string, boolean>, hidesHelpers: boolean): void {
  const helpers = hidesHelpers ? helperHeads(view.state) : new Set();
  if (heads.size + helpers.size === 0) return;
  unfoldAll(view);
  const { state } = view;
  const lines = [...lineNames(state)].filter(([name, line]) => heads.get(name) ?? helpers.has(line)).map(([, number]) => state.doc.line(number));
  view.dispatch({ effects: lines.flatMap(({ from, to }) => foldable(state, from, to) ?? []).map((range) => foldEffect.of(range)) });
}

function marker(open: boolean): HTMLElement {
  const [className, title] = open ? ["fold-marker open", "Fold"] : ["fold-marker", "Unfold"];
  return Object.assign(document.createElement("span"), { className, title });
}

export const folding = [
  folds.field,
  foldService.of((state, start) => {
    const line = state.doc.lineAt(start);
    const last = state.field(folds.field).get(line.number) ?? generatedRunEnd(state, line.number) ?? braceEnd(state, line);
    if (last === undefined || last <= line.number || last > state.doc.lines) return null;
    return { from: line.to, to: state.doc.line(last).to };
  }),
  foldGutter({
    markerDOM: marker,
    foldingChanged: ({ transactions }) =>
      transactions.some(({ effects }) => effects.some((effect) => effect.is(folds.set) || effect.is(origins.set))),
  }),
];
