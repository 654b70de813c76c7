// Tokenisers for every language and target. They only colour: the compiler decides what is right.

import { StreamLanguage, syntaxHighlighting, type StreamParser, type StringStream } from "@codemirror/language";
import { Facet, RangeSetBuilder, type EditorState, type Extension } from "@codemirror/state";
import { Decoration, ViewPlugin, type EditorView, type ViewUpdate } from "@codemirror/view";
import { highlightCode, highlightTree, tagHighlighter, tags } from "@lezer/highlight";
import { words, type Words } from "./words.ts";

const highlighter = tagHighlighter([
  { tag: tags.keyword, class: "tok-keyword" },
  { tag: tags.typeName, class: "tok-type" },
  { tag: tags.macroName, class: "tok-function" },
  { tag: tags.number, class: "tok-number" },
  { tag: tags.string, class: "tok-string" },
  { tag: tags.comment, class: "tok-comment" },
  { tag: tags.meta, class: "tok-meta" },
  { tag: tags.atom, class: "tok-builtin" },
  { tag: tags.labelName, class: "tok-script" },
  { tag: tags.variableName, class: "tok-id" },
]);

const NUMBER = /^(0[xX][\da-fA-F.]+([pP][+-]?\d+)?|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)\w*/;
const STRING = /^"([^"\\]|\\.)*"?/;
const NAME = /^[\p{L}_][\p{L}\p{N}_]*/u;

interface CodeState {
  /** How many block comments are open. Only WGSL nests them. */
  comments: number;
  brackets: number;
  inScript: boolean;
}

function code(name: string, { keywords, types, builtins }: Words): StreamParser<CodeState> {
  const blockComment = (stream: StringStream, state: CodeState) => {
    while (state.comments > 0 && !stream.eol()) {
      if (stream.match("*/")) state.comments--;
      else if (name === "wgsl" && stream.match("/*")) state.comments++;
      else stream.next();
    }
    return "comment";
  };
  return {
    name,
    startState: () => ({ comments: 0, brackets: 0, inScript: false }),
    token(stream, state) {
      if (stream.sol()) state.inScript = false;
      if (state.comments > 0) return blockComment(stream, state);
      if (stream.eatSpace()) return null;
      if (stream.match(/^\/\/!\s*\w*/)) {
        state.inScript = true;
        return "labelName";
      }
      if (stream.match(/^\/\/.*/)) return "comment";
      if (stream.match(NUMBER)) return "number";
      if (stream.match(STRING)) return "string";
      if (stream.match(NAME)) {
        const word = stream.current();
        if (state.inScript) return stream.peek() === "(" ? "macroName" : null;
        if (word === "true" || word === "false") return "number";
        if (keywords.has(word)) return "keyword";
        if (types.test(word)) return "typeName";
        if (builtins.test(word)) return "atom";
        return stream.match(/^\s*\(/, false) ? "macroName" : null;
      }
      if (stream.match(/^(@\w+|#\s*\w+|\[\[[^\]]*\]\])/)) return "meta";
      if (!state.inScript && stream.match("/*")) {
        state.comments = 1;
        return blockComment(stream, state);
      }
      const symbol = stream.next() ?? "";
      if (!state.inScript && "{(".includes(symbol)) state.brackets++;
      if (!state.inScript && "})".includes(symbol)) state.brackets = Math.max(0, state.brackets - 1);
      return null;
    },
    indent: (state, after, context) =>
      state.comments > 0 ? null : Math.max(0, state.brackets - (/^[})]/.test(after) ? 1 : 0)) * context.unit,
    languageData: {
      commentTokens: { line: "//", block: { open: "/*", close: "*/" } },
      closeBrackets: { brackets: ["(", "[", "{"] },
      indentOnInput: /^\s*[})]$/,
    },
  };
}

/** A tokeniser with no state: the first pattern that matches names the token. */
function patterns(name: string, rules: [RegExp, string | null][]): StreamParser<unknown> {
  return {
    name,
    token(stream) {
      if (stream.eatSpace()) return null;
      const rule = rules.find(([pattern]) => stream.match(pattern));
      if (!rule) stream.next();
      return rule?.[1] ?? null;
    },
  };
}

const spirv = patterns("spirv", [
  [/^;.*/, "comment"],
  [/^%[\w.]+/, "variableName"],
  [/^OpType\w+/, "typeName"],
  [/^Op(Function(End)?|Label|Branch\w*|Switch|Return\w*|\w+Merge|Kill|Unreachable)\b/, "keyword"],
  [/^Op[A-Z]\w*/, "macroName"],
  [STRING, "string"],
  [/^-?\d[\w.+-]*/, "number"],
  [NAME, "meta"],
]);

const json = patterns("reflection", [
  [/^"([^"\\]|\\.)*"(?=\s*:)/, "typeName"],
  [STRING, "string"],
  [/^(-?\d[\w.+-]*|true|false|null)/, "number"],
]);

const languages = new Map<string, StreamLanguage<unknown>>();

function languageNamed(name: string): StreamLanguage<unknown> {
  let found = languages.get(name);
  if (!found) {
    const table = words[name];
    found = table ? StreamLanguage.define(code(name, table)) : StreamLanguage.define(name === "spirv" ? spirv : json);
    languages.set(name, found);
  }
  return found;
}

const syntaxName = Facet.define<string>();

const parse = (text: string, state: EditorState) => languageNamed(state.facet(syntaxName)[0] ?? "").parser.parse(text);

function coloursInView({ state, visibleRanges }: EditorView) {
  const builder = new RangeSetBuilder<Decoration>();
  for (const { from, to } of visibleRanges) {
    const add = (start: number, end: number, name: string) => builder.add(from + start, from + end, Decoration.mark({ class: name }));
    highlightTree(parse(state.sliceDoc(from, to), state), highlighter, add);
  }
  return builder.finish();
}

/** No token of an output spans lines, so what lies above the view need not be read after each compile. */
const colouredInView = ViewPlugin.define(
  (view) => ({
    decorations: coloursInView(view),
    update({ docChanged, viewportChanged, startState, state }: ViewUpdate) {
      const isOtherSyntax = startState.facet(syntaxName) !== state.facet(syntaxName);
      if (docChanged || viewportChanged || isOtherSyntax) this.decorations = coloursInView(view);
    },
  }),
  { decorations: (plugin) => plugin.decorations },
);

/** `name` is the id of a language or of a target. */
export function colouring(name: string, isSource: boolean): Extension {
  return [syntaxName.of(name), isSource ? [languageNamed(name), syntaxHighlighting(highlighter)] : colouredInView];
}

/** Appends `text`, coloured in the editor's language. */
export function highlightInto(element: HTMLElement, text: string, state: EditorState): void {
  const append = (textContent: string, className: string) =>
    element.append(Object.assign(document.createElement("span"), { textContent, className }));
  highlightCode(text, parse(text, state), highlighter, append, () => element.append("\n"));
}
