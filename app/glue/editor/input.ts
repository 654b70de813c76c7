// Input that the browser or CodeMirror would get wrong by itself.

import { activateHover, EditorView } from "@codemirror/view";

/** Left to itself, Chromium wraps text typed over a selection in inline styles, which the policy forbids. */
export const typingOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const { state } = view;
    const { from, to, empty } = state.selection.main;
    if (inputType !== "insertText" || !data || empty || state.readOnly) return false;
    const typed = () => state.update(state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    if (!state.facet(EditorView.inputHandler).some((handle) => handle(view, from, to, data, typed))) view.dispatch(typed());
    return true;
  },
});

/** A finger cannot rest on a word, so a tap explains it. */
export const hoverOnTap = EditorView.domEventHandlers({
  pointerup(event, view) {
    const offset = event.pointerType === "mouse" ? null : view.posAtCoords(event);
    // After the mouse events that a tap ends with, which would close the card.
    if (offset !== null) addEventListener("click", () => setTimeout(activateHover, 0, view, offset, 1), { once: true });
  },
});
