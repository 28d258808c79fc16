export type Child = Node | string | false | null | undefined;
type Tags = HTMLElementTagNameMap;

/** The handlers that `patch` carries over. */
const HANDLERS = ["onclick", "onpointerenter", "onfocus"] as const;

/** Creates an element. Strings become text nodes, so text from rules is never parsed as HTML. */
export function el<Tag extends keyof Tags>(
  tag: Tag,
  properties: Partial<Tags[Tag]> = {},
  ...children: Child[]
): Tags[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return element;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child): child is Node | string => !!child));
}

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element as T;
}

export function button(properties: Partial<HTMLButtonElement>, ...children: Child[]) {
  return el("button", { type: "button", ...properties }, ...children);
}

/**
 * Sets the children like `fill`, but updates existing elements in place. A running world is redrawn
 * many times a second, and replacing a button would lose its focus or a click in progress.
 */
export function patch(parent: Element, ...children: Child[]): void {
  adopt(parent, el("div", {}, ...children));
}

function adopt(parent: Element, model: Element): void {
  const [had, wanted] = [[...parent.childNodes], [...model.childNodes]];
  wanted.forEach((node, at) => {
    const old = had[at];
    if (!old) {
      parent.append(node);
    } else if (old.nodeName !== node.nodeName) {
      old.replaceWith(node);
    } else if (old instanceof HTMLElement && node instanceof HTMLElement) {
      for (const name of new Set([...old.getAttributeNames(), ...node.getAttributeNames()])) {
        const value = node.getAttribute(name);
        if (value === null) old.removeAttribute(name);
        else if (value !== old.getAttribute(name)) old.setAttribute(name, value);
      }
      for (const handler of HANDLERS) Object.assign(old, { [handler]: node[handler] });
      adopt(old, node);
    } else if (old.nodeValue !== node.nodeValue) {
      old.nodeValue = node.nodeValue;
    }
  });
  for (const extra of had.slice(wanted.length)) extra.remove();
}

/** Splits a message into text and `code` elements, one for each span in backquotes. */
export function prose(text: string): Child[] {
  return text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? el("code", {}, part) : part));
}

let toastTimer: ReturnType<typeof setTimeout> | undefined;

export function toast(text: string): void {
  const box = Object.assign(byId("toast"), { hidden: false });
  fill(box, ...prose(text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => Object.assign(box, { hidden: true }), 8000);
}
