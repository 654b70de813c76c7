/** The page's side of an editor: `Host` in `app/src/editor/host.rs`. Offsets count UTF-16 units. */
export interface Host {
  /** Before an edit that replaces most of the text. Gives the step that it leads to; see `steps.ts`. */
  rewriting(text: string, isPasted: boolean): number;
  changed(text: string, step: number): void;
  cursorMoved(line: number, column: number, offset: number, byUser: boolean): void;
  /** Line 0 when the pointer leaves. */
  pointedAt(line: number): void;
  clicked(offset: number): void;
  goToDefinition(offset: number): boolean;
  toggleBreakpoint(line: number): void;
  breakpointsMoved(lines: Uint32Array): void;
  /** `Completions` as JSON. */
  complete(offset: number): string | undefined;
  /** A list of `Hover` as JSON. */
  hover(offset: number): string;
}

export interface Completions {
  from: number;
  items: { label: string; kind: string; detail: string; info: string }[];
}

export interface Hover {
  from: number;
  to: number;
  code: string;
  text: string;
  link: { label: string; url: string } | null;
}

export interface Heat {
  line: number;
  label: string;
  title: string;
  level: number;
}
