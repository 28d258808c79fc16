/**
 * Keeps a double click, or a key that is held down, from giving two orders. After the first, another
 * event or offer has moved in under the pointer or the focus. Returns the function to call when an
 * order is given.
 */
export function ignoreRepeats(): () => void {
  let hasOrdered = false;
  const guard = (event: Event, isRepeat: boolean) => {
    hasOrdered &&= isRepeat;
    if (!hasOrdered) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", (event) => guard(event, event.detail > 1), { capture: true });
  addEventListener("keydown", (event) => guard(event, event.repeat), { capture: true });
  return () => {
    hasOrdered = true;
  };
}
