//! Delays Ctrl-C while a file is being written, so that no temporary file is left behind.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use ordain::Diagnostic;
use ordain::internal::is_stream;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::console::Console;

/// How often a background thread polls for a signal. The handler itself can only set a flag.
const POLL: Duration = Duration::from_millis(20);

/// The number of the signal that has arrived, or 0. The first access installs the handlers.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(catch_signals);

/// The outputs that have not been written yet. The lock is held during each write, which keeps a
/// signal from ending the process then.
static UNWRITTEN: Mutex<Unwritten> = Mutex::new(Unwritten { paths: Vec::new(), json: false });

struct Unwritten {
    paths: Vec<PathBuf>,
    json: bool,
}

/// Records the paths that the command will write, so that Ctrl-C can report the unwritten ones.
pub fn will_write(paths: impl IntoIterator<Item = impl Into<PathBuf>>, console: &Console) {
    let paths: Vec<_> = paths.into_iter().map(Into::into).collect();
    if !paths.is_empty() {
        *lock_or_end() = Unwritten { paths, json: console.json };
    }
}

/// Calls `write`, which writes the file or folder at `path`, and delays any Ctrl-C until it
/// returns.
pub fn write_whole<T>(path: &Path, write: impl FnOnce() -> T) -> T {
    // Do not delay Ctrl-C for a pipe: it has no temporary file, and may block indefinitely.
    let delay = (path.is_dir() || !is_stream(path)).then(lock_or_end);
    let outcome = write();
    let mut unwritten = delay.unwrap_or_else(lock_or_end);
    unwritten.paths.retain(|other| other != path);
    end_if_signalled(&unwritten);
    outcome
}

fn lock_or_end() -> MutexGuard<'static, Unwritten> {
    let unwritten = UNWRITTEN.lock().unwrap_or_else(PoisonError::into_inner);
    end_if_signalled(&unwritten);
    unwritten
}

fn catch_signals() -> Arc<AtomicUsize> {
    let flag = Arc::new(AtomicUsize::new(0));
    let watcher = std::thread::Builder::new().spawn(|| {
        loop {
            std::thread::sleep(POLL);
            drop(lock_or_end());
        }
    });
    // If the thread or a handler cannot be set up, the signal ends the process at once, as usual.
    if watcher.is_ok() {
        for signal in [SIGINT, SIGTERM] {
            let _ = signal_hook::flag::register_usize(signal, flag.clone(), signal as usize);
        }
    }
    flag
}

fn end_if_signalled(Unwritten { paths, json }: &Unwritten) {
    let signal = SIGNAL.load(Ordering::Relaxed) as i32;
    if signal == 0 {
        return;
    }
    let mut console = Console::new(*json, false);
    for path in paths.iter().map(|path| path.display()) {
        let message = format!("interrupted, so `{path}` was not written");
        console.report(&Diagnostic::error("interrupted", message).in_file(path.to_string()));
    }
    console.flush();
    // Die of the signal itself, since only then does a calling shell stop its loop or script.
    let _ = signal_hook::low_level::emulate_default_handler(signal);
    std::process::exit(128 + signal);
}
