// The text editor, and the list of problems.

import { autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic as Mark, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import type { Diagnostic } from "ordain";
import { confirm } from "./dialog.ts";
import { button, byId, el, patch, prose } from "./dom.ts";
import { askForPath, drawFiles } from "./files.ts";
import { counted } from "./format.ts";
import { colours, completions, ordain } from "./language.ts";
import { type Content, type Files, isSame } from "./project.ts";
import type { Place } from "./worker/inspect.ts";

const MOST_PROBLEMS_LISTED = 100;
const NOT_TEXT = "This file is not UTF-8 text, so it cannot be edited here. It is kept as it is.";

export class Editor {
  /** The declared names that autocompletion offers. */
  names: string[] = [];
  private readonly view = new EditorView({ parent: byId("editor") });
  /** The editor state of each file by path, so that each keeps its own undo history and cursor. */
  private states = new Map<string, EditorState>();
  private path = "";
  private problems: Diagnostic[] = [];

  private files: Files = {};

  /** `onChange` gets the files after each keystroke, and after one is added, renamed or removed. */
  constructor(private readonly onChange: (files: Files) => void) {
    byId("add-file").onclick = () => this.addFile();
    byId("rename-file").onclick = () => this.renameFile();
    byId("remove-file").onclick = () => this.removeFile();
  }

  /** Shows the files of another game. */
  load(files: Files): void {
    this.states.clear();
    this.problems = [];
    this.show(files, Object.keys(files)[0]);
  }

  /** Shows these files, and opens one of them. Those that are unchanged keep their undo history. */
  show(files: Files, path = this.path): void {
    const states = Object.entries(files).map(([own, content]) => {
      const kept = content === this.files[own] && this.states.get(own);
      return [own, kept || this.state(own, content)] as const;
    });
    [this.files, this.states] = [files, new Map(states)];
    this.open(path);
  }

  reveal(place: Place): void {
    if (!this.states.has(place.file)) return;
    this.open(place.file);
    const { doc } = this.view.state;
    const { from, to } = "line" in place ? doc.line(Math.min(place.line, doc.lines)) : place;
    const [anchor, head] = [this.within(from), this.within(to)];
    const effects = EditorView.scrollIntoView(anchor, { y: "center" });
    this.view.dispatch({ selection: { anchor, head }, effects });
    this.view.focus();
  }

  report(problems: Diagnostic[]): void {
    const isKnown = isSame(problems, this.problems);
    this.problems = problems;
    if (!isKnown || problems.length === 0) this.mark();
    this.drawTabs();
    const errors = problems.filter(({ severity }) => severity === "error").length;
    const warnings = problems.length - errors;
    const level = errors ? "error" : warnings ? "warning" : "fine";
    const counts = [errors && counted(errors, "error"), warnings && counted(warnings, "warning")];
    Object.assign(byId("badge"), { className: level, textContent: problems.length || "" });
    patch(
      byId("problems"),
      el("p", { className: level }, counts.filter(Boolean).join(", ") || "No problems"),
      ...problems.slice(0, MOST_PROBLEMS_LISTED).map((problem) => {
        const { severity, file, line, span } = problem;
        return button(
          { className: severity, onclick: () => span && this.reveal(span) },
          el("span", {}, ...describe(problem)),
          el("small", {}, [file, line].filter(Boolean).join(":")),
        );
      }),
    );
  }

  private state(path: string, doc: Content): EditorState {
    if (typeof doc !== "string")
      return EditorState.create({
        doc: NOT_TEXT,
        extensions: [EditorState.readOnly.of(true), EditorView.lineWrapping],
      });
    const isRules = /\.ord$/i.test(path);
    const completion = autocompletion({ override: [completions(() => this.names)], icons: false });
    const keys = defaultKeymap.filter(({ key }) => key !== "Mod-Enter");
    const extensions = [
      [lineNumbers(), highlightActiveLine(), history(), syntaxHighlighting(colours)],
      isRules
        ? [ordain, bracketMatching(), closeBrackets(), completion, EditorView.lineWrapping]
        : [],
      keymap.of([
        ...closeBracketsKeymap,
        ...keys,
        ...historyKeymap,
        ...searchKeymap,
        indentWithTab,
      ]),
      EditorView.contentAttributes.of({ "aria-label": path }),
      EditorView.updateListener.of(({ state, docChanged }) => {
        this.states.set(path, state);
        if (!docChanged) return;
        this.files = { ...this.files, [path]: state.doc.toString() };
        this.onChange(this.files);
      }),
    ];
    return EditorState.create({ doc, extensions });
  }

  private open(path: string): void {
    const state = this.states.get(path);
    if (!state) return;
    this.path = path;
    if (state !== this.view.state) this.view.setState(state);
    this.mark();
    this.drawTabs();
    byId("files")
      .querySelector("[aria-pressed=true]")
      ?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  private within(offset: number): number {
    return Math.min(offset, this.view.state.doc.length);
  }

  private mark(): void {
    const marks = this.problems.flatMap((problem): Mark[] => {
      const { span, severity, message } = problem;
      if (span?.file !== this.path || this.view.state.readOnly) return [];
      const renderMessage = () => el("span", {}, ...describe(problem));
      return [
        {
          from: this.within(span.from),
          to: this.within(span.to),
          severity,
          message,
          renderMessage,
        },
      ];
    });
    this.view.dispatch(setDiagnostics(this.view.state, marks));
  }

  private drawTabs(): void {
    drawFiles(Object.keys(this.files), this.path, this.problems, (path) => this.open(path));
  }

  private async addFile(): Promise<void> {
    const path = await askForPath("Add a file", "", this.files);
    if (!path) return;
    this.change({ ...this.files, [path]: "" }, path);
    this.view.focus();
  }

  private async renameFile(): Promise<void> {
    const old = this.path;
    const path = await askForPath(`Rename ${old}`, old, this.files);
    if (!path) return;
    const entries = Object.entries(this.files).map(([own, text]) => [
      own === old ? path : own,
      text,
    ]);
    this.change(Object.fromEntries(entries), path);
  }

  private async removeFile(): Promise<void> {
    const { path } = this;
    if (!(await confirm(`Remove ${path}?`, "This cannot be undone.", "Remove it"))) return;
    const { [path]: _, ...others } = this.files;
    this.change(others, Object.keys(others)[0]);
  }

  private change(files: Files, path?: string): void {
    this.show(files, path);
    this.onChange(files);
  }
}

export function describe({ message, hints }: Diagnostic) {
  return [
    ...prose(message),
    ...hints.map((hint) => el("span", { className: "hint" }, ...prose(hint))),
  ];
}
