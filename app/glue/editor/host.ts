import type { EditorView } from "@codemirror/view";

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
  /** Calls `reply` once, with one of `Answers` as JSON if there is an answer. */
  ask(question: keyof Answers, offset: number, reply: (json?: string) => void): void;
}

/** What the checker can be asked about the source: see `compiler-wasm/workers/src/assist.rs`. */
export interface Answers {
  complete: Completions;
  hover: Hover;
  definition: Range;
  uses: Range[];
  signatures: { overloads: { before: string; parameter: string; after: string }[]; text: string };
}

export type Range = [from: number, to: number];

/** Gives null if there is no answer, or if the text has changed meanwhile. */
export async function ask<Question extends keyof Answers>(host: Host, view: EditorView, question: Question, offset: number) {
  const { doc } = view.state;
  const json = await new Promise<string | undefined>((resolve) => host.ask(question, offset, resolve));
  const answer: Answers[Question] | null = json && view.state.doc === doc ? JSON.parse(json) : null;
  return answer;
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
