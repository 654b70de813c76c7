// Folds come from the page, from runs of generated code, and from indentation under an open brace.

import { foldGutter, foldService } from "@codemirror/language";
import type { EditorState, Line } from "@codemirror/state";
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
