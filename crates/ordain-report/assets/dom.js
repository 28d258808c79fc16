// Helpers for elements, keys and numbers.

/**
 * Creates an element. String children become text nodes, and are never parsed as HTML.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} text @param {string} label @param {() => void} action */
export function button(text, label, action) {
  const made = element("button", "", text);
  made.type = "button";
  made.ariaLabel = label;
  made.addEventListener("click", action);
  return made;
}

/** @template {Element} T @param {Element} root @param {string} selector @param {new () => T} type */
export function find(root, selector, type) {
  const found = root.querySelector(selector);
  if (found instanceof type) return found;
  throw new Error(`the page has no ${selector}`);
}

/**
 * Binds keys by their names. Shortcuts with a modifier are left to the browser.
 * @param {Element} target @param {Record<string, () => void>} actions
 */
export function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    if (!(event instanceof KeyboardEvent) || event.altKey || event.ctrlKey || event.metaKey) return;
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

/**
 * Returns the index from `start` to below `end` with the lowest finite cost, or -1 if none has one.
 * @param {number} start @param {number} end @param {(index: number) => number} cost
 */
export function cheapest(start, end, cost) {
  let [best, least] = [-1, Infinity];
  for (let index = start; index < end; index++) {
    const own = cost(index);
    if (own < least) [best, least] = [index, own];
  }
  return best;
}

/** Writes a number with all its digits. @param {number} value */
export function exact(value) {
  const digits = String(value).replace("e+", "e").replace(/^-/, "−");
  return digits.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}
