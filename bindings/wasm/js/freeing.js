import { misuse } from "./error.js";

/**
 * Makes a freed object say so when it is used, and makes freeing it again harmless.
 * @template {{ prototype: { free(): void } }} T
 * @param {T} type
 * @param {string} subject
 */
export function checkFreeing(type, subject) {
  const { free } = type.prototype;
  const freed = new WeakSet();
  const refuse = () => {
    throw misuse("freed", `${subject} been freed`);
  };
  /** @this {object} */
  function checked() {
    if (freed.has(this)) return;
    freed.add(this);
    try {
      free.call(this);
    } finally {
      // Every call that wasm-bindgen writes reads this.
      Object.defineProperty(this, "__wbg_ptr", { get: refuse, enumerable: false });
    }
  }
  Object.assign(type.prototype, { free: checked }, Symbol.dispose && { [Symbol.dispose]: checked });
  return type;
}
