// Questions that must be answered before the page goes on.

import { button, el, prose } from "./dom.ts";

export interface Answer<T> {
  label: string;
  note?: string;
  value: T;
}

/** Resolves to the value of the chosen answer, or to undefined if the question is cancelled. */
export function choose<T>(title: string, text: string, answers: Answer<T>[]) {
  return open<T>(title, text, (answer) =>
    answers.map(({ label, note, value }) =>
      button(
        { className: "action answer", onclick: () => answer(value) },
        label,
        note && el("small", {}, note),
      ),
    ),
  );
}

export async function confirm(title: string, text: string, label: string): Promise<boolean> {
  return (await choose(title, text, [{ label, value: true }])) ?? false;
}

/** Asks for a line of text until `objection` returns "" for it. */
export function prompt(
  title: string,
  text: string,
  value: string,
  objection: (line: string) => string,
) {
  return open<string>(title, text, (answer) => {
    const input = el("input", {
      value,
      ariaLabel: title,
      spellcheck: false,
      autocapitalize: "off",
    });
    const problem = el("p", { className: "objection", role: "alert" });
    const onsubmit = (event: SubmitEvent) => {
      event.preventDefault();
      const line = input.value.trim();
      problem.textContent = objection(line);
      if (!problem.textContent) answer(line);
    };
    const submit = el("button", { className: "action answer" }, "OK");
    return [el("form", { onsubmit }, input, problem, submit)];
  });
}

function open<T>(title: string, text: string, controls: (answer: (value: T) => void) => Node[]) {
  return new Promise<T | undefined>((resolve) => {
    const answer = (value?: T) => {
      dialog.close();
      dialog.remove();
      resolve(value);
    };
    const dialog = el(
      "dialog",
      { ariaLabel: title, oncancel: () => answer() },
      el("h2", {}, title),
      el("p", {}, ...prose(text)),
      ...controls(answer),
      button({ className: "action", onclick: () => answer() }, "Cancel"),
    );
    document.body.append(dialog);
    dialog.showModal();
  });
}
