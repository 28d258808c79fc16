import { misuse } from "./error.js";

/**
 * Patches a class so that using a freed object throws a clear error, and freeing it twice is
 * harmless.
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
      // Every method that wasm-bindgen generates reads `__wbg_ptr`, so this getter catches all
      // uses.
      Object.defineProperty(this, "__wbg_ptr", { get: refuse, enumerable: false });
    }
  }
  Object.assign(type.prototype, { free: checked }, Symbol.dispose && { [Symbol.dispose]: checked });
  return type;
}
