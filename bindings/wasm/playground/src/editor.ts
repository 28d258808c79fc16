// The files of the game: their tabs, the text editor, and the list of problems.

import { autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic as Mark, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import type { Diagnostic } from "ordain";
import { button, byId, el, patch, prose, toast } from "./dom.ts";
import { counted } from "./format.ts";
import { colours, completions, ordain } from "./language.ts";
import type { Place } from "./worker/inspect.ts";

const MOST_PROBLEMS_LISTED = 100;

export class Editor {
  /** The declared names that autocompletion offers. */
  names: string[] = [];
  private readonly view = new EditorView({ parent: byId("editor") });
  /** The editor state of each file by path, so that each keeps its own undo history and cursor. */
  private states = new Map<string, EditorState>();
  private path = "";
  private problems: Diagnostic[] = [];

  constructor(private readonly onChange: () => void) {
    byId("add-file").onclick = () => this.addFile();
  }

  get files(): Record<string, string> {
    return Object.fromEntries(Array.from(this.states, ([path, { doc }]) => [path, doc.toString()]));
  }

  load(files: Record<string, string>): void {
    this.states = new Map(
      Object.entries(files).map(([path, text]) => [path, this.state(path, text)]),
    );
    this.problems = [];
    this.open(Object.keys(files)[0] ?? "");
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

  show(problems: Diagnostic[]): void {
    const isSame = JSON.stringify(problems) === JSON.stringify(this.problems);
    this.problems = problems;
    if (!isSame || problems.length === 0) this.mark();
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

  private state(path: string, doc: string): EditorState {
    const isRules = /\.ord$/i.test(path);
    const completion = autocompletion({ override: [completions(() => this.names)], icons: false });
    const keys = defaultKeymap.filter(({ key }) => key !== "Mod-Enter");
    const extensions = [
      [lineNumbers(), highlightActiveLine(), history(), syntaxHighlighting(colours)],
      isRules ? [ordain, bracketMatching(), closeBrackets(), completion] : [],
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
        if (docChanged) this.onChange();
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
      if (span?.file !== this.path) return [];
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
    const tabs = Array.from(this.states.keys()).flatMap((path) => {
      const own = this.problems.filter(({ file }) => file === path);
      const className = own.some(({ severity }) => severity === "error")
        ? "error"
        : own[0]
          ? "warning"
          : "";
      const isOpen = path === this.path;
      const remove = {
        className: "quiet",
        ariaLabel: `Remove ${path}`,
        onclick: () => this.remove(path),
      };
      return [
        button({ className, ariaPressed: `${isOpen}`, onclick: () => this.open(path) }, path),
        isOpen && this.states.size > 1 && button(remove, "×"),
      ];
    });
    patch(byId("files"), ...tabs);
  }

  private addFile(): void {
    const path = prompt(
      "Name of the new file, such as war.ord, data/Town.csv or mods/mine/ordain.toml",
    )?.trim();
    if (!path) return;
    if (!/\.(ord|csv|tsv|json|toml|ftl)$/i.test(path)) {
      toast(
        "A file's name ends in .ord for rules, .csv or .json for data, or .toml for a manifest.",
      );
      return;
    }
    if (!this.states.has(path)) this.states.set(path, this.state(path, ""));
    this.open(path);
    this.view.focus();
    this.onChange();
  }

  private remove(path: string): void {
    if (!confirm(`Remove ${path}?`)) return;
    this.states.delete(path);
    this.open(this.states.keys().next().value ?? "");
    this.onChange();
  }
}

export function describe({ message, hints }: Diagnostic) {
  return [
    ...prose(message),
    ...hints.map((hint) => el("span", { className: "hint" }, ...prose(hint))),
  ];
}
