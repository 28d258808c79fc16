//! Deep recursion for hosts whose threads must stay on their own stacks.

use std::panic::resume_unwind;
use std::thread;

/// Work that one thread lends to another.
struct Lent<'a>(&'a mut dyn FnMut());

// SAFETY: The lender waits until the work is done, so its data is never used by two threads at
// once. The work is Ordain's own, which holds no lock or other resource that belongs to a thread.
unsafe impl Send for Lent<'_> {}

impl Lent<'_> {
    fn run(self) {
        self.0();
    }
}

fn run_on_thread(stack_size: usize, work: &mut dyn FnMut()) {
    let work = Lent(work);
    let outcome = thread::scope(|scope| {
        let spawned =
            thread::Builder::new().stack_size(stack_size).spawn_scoped(scope, || work.run());
        spawned.expect("no thread could be started").join()
    });
    outcome.unwrap_or_else(|panic| resume_unwind(panic));
}

#[unsafe(no_mangle)]
extern "C" fn ordain_keep_to_thread_stacks() {
    ordain::keep_to_thread_stacks(run_on_thread);
}
