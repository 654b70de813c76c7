// Colour bands that tie lines to the source line they came from. Only lines in view are decorated.

import { RangeSetBuilder, type EditorState } from "@codemirror/state";
import { Decoration, EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import type { Host } from "./host.ts";
import { slot } from "./slot.ts";

const GENERATED = -1;
const BAND_COLOURS = 8;

/** For each line: its source line, 0 for none, or `GENERATED`. */
export const origins = slot<Int32Array>(new Int32Array());
/** The source line whose partners are lit, or 0. */
export const linkedLine = slot(0);

function decorate(view: EditorView) {
  const { state } = view;
  const [lines, linked] = [state.field(origins.field), state.field(linkedLine.field)];
  const builder = new RangeSetBuilder<Decoration>();
  for (const block of view.viewportLineBlocks) {
    const { number } = state.doc.lineAt(block.from);
    const origin = lines[number - 1] ?? 0;
    if (origin === 0) continue;
    const attributes: Record<string, string> =
      origin === GENERATED
        ? { class: lines[number - 2] === GENERATED ? "generated" : "generated generated-first" }
        : {
            class: `band band-${origin % BAND_COLOURS}${origin === linked ? " linked" : ""}`,
            "data-source-line": String(origin),
          };
    builder.add(block.from, block.from, Decoration.line({ attributes }));
  }
  return builder.finish();
}

const bands = ViewPlugin.define(
  (view) => ({
    decorations: decorate(view),
    update(update: ViewUpdate) {
      if (update.viewportChanged || update.transactions.length > 0) this.decorations = decorate(update.view);
    },
  }),
  { decorations: (plugin) => plugin.decorations },
);

export function linkedLines(host: Host) {
  let pointed = 0;
  const point = (line: number) => {
    if (line !== pointed) host.pointedAt((pointed = line));
  };
  return [
    origins.field,
    linkedLine.field,
    bands,
    EditorView.domEventObservers({
      pointermove(event, view) {
        if (event.pointerType === "touch" || event.buttons !== 0) return;
        const height = event.clientY - view.documentTop;
        const block = view.lineBlockAtHeight(height);
        point(height > block.bottom ? 0 : view.state.doc.lineAt(block.from).number);
      },
      pointerleave: () => point(0),
      keydown: () => point(0),
    }),
  ];
}

/** Scrolls to the first line that came from `sourceLine`, unless one of them is in view. */
export function revealPartners(view: EditorView, sourceLine: number): void {
  const { state, scrollDOM } = view;
  const lines = state.field(origins.field).subarray(0, state.doc.lines);
  const lineAt = (height: number) => state.doc.lineAt(view.lineBlockAtHeight(height).from).number;
  const [top, bottom] = [lineAt(scrollDOM.scrollTop), lineAt(scrollDOM.scrollTop + scrollDOM.clientHeight)];
  const first = lines.indexOf(sourceLine);
  if (first < 0 || scrollDOM.clientHeight === 0 || lines.subarray(top > 1 ? top : 0, bottom - 1).includes(sourceLine)) return;
  const [position, yMargin] = [state.doc.line(first + 1).from, scrollDOM.clientHeight / 3];
  view.dispatch({ effects: EditorView.scrollIntoView(position, { y: "start", yMargin }) });
}

/** The last line of the run of generated code that starts at `line`, if one does. */
export function generatedRunEnd(state: EditorState, line: number): number | undefined {
  const lines = state.field(origins.field);
  if (lines[line - 1] !== GENERATED || lines[line - 2] === GENERATED) return undefined;
  let last = line;
  while (lines[last] === GENERATED) last++;
  return last;
}
