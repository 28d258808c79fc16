//! Ends a command on Ctrl-C between its writes and never during one, so no temporary file is left.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use ordain::Diagnostic;
use ordain::internal::is_stream;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::console::Console;

/// A signal handler may only set a flag, so a thread looks at the flag this often.
const POLL: Duration = Duration::from_millis(20);

/// The number of the signal that has arrived, or 0. Signals are caught from its first use on.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(catch_signals);

/// Locked for as long as a file is being written.
static UNWRITTEN: Mutex<Unwritten> = Mutex::new(Unwritten { paths: Vec::new(), json: false });

struct Unwritten {
    paths: Vec<PathBuf>,
    json: bool,
}

/// Names what the command is going to write, so that Ctrl-C can say what it did not.
pub fn will_write(paths: impl IntoIterator<Item = impl Into<PathBuf>>, console: &Console) {
    let paths: Vec<_> = paths.into_iter().map(Into::into).collect();
    if !paths.is_empty() {
        *lock_or_end() = Unwritten { paths, json: console.json };
    }
}

/// Writes a file or a folder of files. A Ctrl-C in the meantime takes effect afterwards.
pub fn write_whole<T>(path: &Path, write: impl FnOnce() -> T) -> T {
    // A pipe needs no temporary file, and may block for as long as its reader likes.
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
    // If either step fails, the signal keeps its usual effect of ending the process at once.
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
    // A shell stops its own loop or script only if the command died of the signal.
    let _ = signal_hook::low_level::emulate_default_handler(signal);
    std::process::exit(128 + signal);
}
