// Ties the rest of the document to the text's undo history. The page numbers each state of that
// rest as a step, and every entry in the history goes back to the step that it came from.

import { invertedEffects, isolateHistory } from "@codemirror/commands";
import { EditorState, type Transaction } from "@codemirror/state";
import type { Host } from "./host.ts";
import { slot } from "./slot.ts";

export const step = slot(0);

export const alone = isolateHistory.of("full");

const setsStep = ({ effects }: Transaction) => effects.some((effect) => effect.is(step.set));

/** Whether the user replaces most of the text, which may bring another language or another shader. */
function isRewrite(edit: Transaction): boolean {
  if (!edit.isUserEvent("input")) return false;
  let [removed, added] = [0, 0];
  edit.changes.iterChangedRanges((from, to, start, end) => {
    removed += to - from;
    added += end - start;
  });
  return removed * 2 > edit.startState.doc.length || added * 2 > edit.newDoc.length;
}

export function steps(host: Host) {
  return [
    step.field,
    invertedEffects.of((edit) => (setsStep(edit) ? [step.set.of(edit.startState.field(step.field))] : [])),
    EditorState.transactionExtender.of((edit) => {
      if (!isRewrite(edit)) return null;
      const isPasted = edit.isUserEvent("input.paste") || edit.isUserEvent("input.drop");
      return { effects: step.set.of(host.rewriting(edit.newDoc.toString(), isPasted)) };
    }),
  ];
}
