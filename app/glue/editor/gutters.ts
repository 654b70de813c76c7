// The debugger's gutters: breakpoints and the heat map.

import { RangeSet, type EditorState } from "@codemirror/state";
import { EditorView, gutter, GutterMarker, keymap } from "@codemirror/view";
import type { Heat, Host } from "./host.ts";
import { slot } from "./slot.ts";

export interface Breakpoint {
  /** Anywhere in its line. */
  at: number;
  condition: string;
}

export const breakpoints = slot<Breakpoint[]>([], (list, { changes }) =>
  list.map(({ at, condition }) => ({ at: changes.mapPos(at, 1), condition })),
);
export const heat = slot<RangeSet<GutterMarker>>(RangeSet.empty, () => RangeSet.empty);

class Marker extends GutterMarker {
  constructor(
    readonly className: string,
    readonly title: string,
    readonly label = "",
    readonly level = 0,
  ) {
    super();
  }

  override eq({ className, title, label, level }: Marker) {
    return className === this.className && title === this.title && label === this.label && level === this.level;
  }

  override toDOM() {
    const { className, title, label: textContent } = this;
    const element = Object.assign(document.createElement("div"), { className, title, textContent });
    element.style.setProperty("--level", String(this.level));
    return element;
  }
}

export function heatMarkers(state: EditorState, lines: Heat[]): RangeSet<GutterMarker> {
  const markers = lines
    .filter(({ line }) => line >= 1 && line <= state.doc.lines)
    .map(({ line, label, title, level }) => new Marker("heat", title, label, level).range(state.doc.line(line).from));
  return RangeSet.of(markers, true);
}

function breakpointMarkers({ state }: EditorView) {
  const markers = state.field(breakpoints.field).map(({ at, condition }) => {
    const marker = condition
      ? new Marker("breakpoint conditional", `Breakpoint if ${condition}`)
      : new Marker("breakpoint", "Breakpoint");
    return marker.range(state.doc.lineAt(at).from);
  });
  return RangeSet.of(markers, true);
}

export function debugGutters(host: Host) {
  const toggle = ({ state }: EditorView, at: number) => {
    host.toggleBreakpoint(state.doc.lineAt(at).number);
    return true;
  };
  return [
    breakpoints.field,
    heat.field,
    gutter({
      class: "breakpoint-gutter",
      renderEmptyElements: true,
      markers: breakpointMarkers,
      domEventHandlers: { click: (view, line) => toggle(view, line.from) },
    }),
    gutter({ class: "heat-gutter", markers: (view) => view.state.field(heat.field) }),
    keymap.of([{ key: "F9", run: (view) => toggle(view, view.state.selection.main.head) }]),
    EditorView.updateListener.of(({ state, docChanged }) => {
      const list = state.field(breakpoints.field);
      if (!docChanged || list.length === 0) return;
      host.breakpointsMoved(Uint32Array.from(list, ({ at }) => state.doc.lineAt(at).number));
    }),
  ];
}
