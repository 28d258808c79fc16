//! Keeps deep recursion from overflowing the stack.

/// Runs one level of a recursion over a tree, on a new stack if this one is nearly full. The
/// nesting limit bounds the depth; this makes it safe on a host's small threads too.
pub fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    const RESERVE: usize = 256 << 10;
    const GROWTH: usize = 4 << 20;
    if !cfg!(target_family = "wasm") {
        return stacker::maybe_grow(RESERVE, GROWTH, level);
    }
    LEVELS.set(LEVELS.get() + 1);
    let result = stacker::maybe_grow(RESERVE, GROWTH, level);
    LEVELS.set(LEVELS.get() - 1);
    result
}

thread_local! {
    static LEVELS: std::cell::Cell<u32> = const { std::cell::Cell::new(0) };
}

/// How many levels of [`with_stack`] are running on a stack that cannot grow. Only WebAssembly has one.
pub fn fixed_stack_levels() -> Option<u32> {
    cfg!(target_family = "wasm").then(|| LEVELS.get())
}
