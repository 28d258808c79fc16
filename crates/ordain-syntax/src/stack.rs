//! Keeps deep recursion from overflowing the stack.
//!
//! The size of the caller's stack cannot be known: it may be a fibre's, which can lie anywhere,
//! even inside the thread's own stack. So a recursion uses only a little of it, and then switches
//! to a stack allocated here. A host whose runtime inspects the stack can turn this off with
//! [`keep_to_thread_stacks`].

use std::cell::Cell;
use std::ops::Deref;
use std::sync::OnceLock;

/// How much of the caller's stack a recursion may take before it switches.
const BORROWED: usize = 16 << 10;
/// The size of each stack that this module allocates.
const OWN: usize = 4 << 20;
/// The bytes kept free on an allocated stack, for the calls between two levels of a recursion.
const RESERVE: usize = 256 << 10;

/// The range of stack addresses in which a recursion may continue without switching stacks.
#[derive(Clone, Copy)]
struct Window {
    top: usize,
    size: usize,
}

impl Window {
    /// The empty window, which means that no recursion is running.
    const CLOSED: Self = Self { top: 0, size: 0 };

    #[inline(always)]
    fn has_room(self) -> bool {
        self.top.wrapping_sub(stack_address()) < self.size
    }
}

thread_local! {
    static WINDOW: Cell<Window> = const { Cell::new(Window::CLOSED) };
    static LEVELS: Cell<u32> = const { Cell::new(0) };
}

/// Runs the work on a new thread with a stack of so many bytes, and waits for it.
type RunOnThread = fn(usize, &mut dyn FnMut());

static RUN_ON_THREAD: OnceLock<RunOnThread> = OnceLock::new();

/// From now on, keeps every thread on its own stack, as Mono's garbage collectors require. Work
/// that does not fit there is given to `run_on_thread`, with the size of the stack that it needs.
/// The process must then no longer call Ordain from a fibre.
pub fn keep_to_thread_stacks(run_on_thread: RunOnThread) {
    RUN_ON_THREAD.get_or_init(|| run_on_thread);
}

/// Runs one level of a recursion over a tree, on another stack if this one may be nearly full.
#[inline]
pub fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    if cfg!(target_family = "wasm") {
        LEVELS.set(LEVELS.get() + 1);
        let result = stacker::maybe_grow(RESERVE, OWN, level);
        LEVELS.set(LEVELS.get() - 1);
        return result;
    }
    let window = WINDOW.get();
    if window.has_room() {
        return level();
    }
    erased(level, if window.size == 0 { borrow_stack } else { switch_stack })
}

/// Runs work on a large stack of Ordain's own, so that the caller may be on a small one such as a
/// fibre's. It is for deep recursion, as in another library's parser or the dropping of a tree.
pub fn with_large_stack<T>(work: impl FnOnce() -> T) -> T {
    if cfg!(target_family = "wasm") {
        return stacker::maybe_grow(RESERVE, OWN, work);
    }
    let window = WINDOW.get();
    if window.size > BORROWED && window.has_room() { work() } else { erased(work, switch_stack) }
}

/// Returns the current depth of [`with_stack`] calls on WebAssembly, whose stack cannot grow.
/// Returns `None` on other targets.
pub fn fixed_stack_levels() -> Option<u32> {
    cfg!(target_family = "wasm").then(|| LEVELS.get())
}

/// A value that holds deep trees, and so is dropped on a large stack.
pub struct Deep<T>(Option<T>);

impl<T> From<T> for Deep<T> {
    fn from(value: T) -> Self {
        Self(Some(value))
    }
}

impl<T> Deref for Deep<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0.as_ref().expect("the value is only taken to be dropped")
    }
}

impl<T> Drop for Deep<T> {
    fn drop(&mut self) {
        with_large_stack(|| self.0 = None);
    }
}

#[inline(always)]
fn stack_address() -> usize {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    marker.as_ptr().addr()
}

/// Hides the type of `work`, so that `run` is compiled once and stays out of the caller's frame.
#[inline(never)]
fn erased<T>(work: impl FnOnce() -> T, run: fn(&mut dyn FnMut())) -> T {
    let (mut work, mut result) = (Some(work), None);
    run(&mut || result = work.take().map(|work| work()));
    result.expect("the work is run once")
}

/// Returns how much of the thread's own stack a recursion may take.
fn room_on_thread() -> usize {
    stacker::remaining_stack().unwrap_or(0).saturating_sub(RESERVE)
}

fn borrow_stack(work: &mut dyn FnMut()) {
    let room = RUN_ON_THREAD.get().map_or(0, |_| room_on_thread());
    in_window(room.max(BORROWED), work);
}

fn switch_stack(work: &mut dyn FnMut()) {
    match RUN_ON_THREAD.get() {
        None => on_own_stack(&mut || in_window(OWN - RESERVE, work)),
        Some(_) if room_on_thread() >= OWN - RESERVE => in_window(room_on_thread(), work),
        Some(run_on_thread) => run_on_thread(OWN, &mut || in_window(OWN - RESERVE, work)),
    }
}

fn in_window(size: usize, work: &mut dyn FnMut()) {
    struct Restore(Window);

    impl Drop for Restore {
        fn drop(&mut self) {
            WINDOW.set(self.0);
        }
    }

    let _outer = Restore(WINDOW.replace(Window { top: stack_address(), size }));
    work();
}

// This condition must match the one under which Cargo.toml depends on corosensei.
cfg_select! {
    all(not(miri), any(target_arch = "x86_64", all(target_arch = "aarch64", not(windows)))) => {
        /// Runs `work` on an allocated stack. Each thread reuses its stacks, as mapping one takes
        /// microseconds and a loop may switch stacks on every iteration.
        fn on_own_stack(work: &mut dyn FnMut()) {
            use corosensei::stack::DefaultStack;

            thread_local! {
                static SPARE: std::cell::RefCell<Vec<DefaultStack>> = const { std::cell::RefCell::new(Vec::new()) };
            }

            // The thread-local may already be destroyed, if an exiting thread drops its rules.
            let spare = SPARE.try_with(|spare| spare.borrow_mut().pop()).ok().flatten();
            let mut stack = spare.unwrap_or_else(|| DefaultStack::new(OWN).expect("no memory for a stack"));
            corosensei::on_stack(&mut stack, work);
            _ = SPARE.try_with(|spare| spare.borrow_mut().push(stack));
        }
    }
    _ => {
        fn on_own_stack(work: &mut dyn FnMut()) {
            stacker::grow(OWN, work);
        }
    }
}
