//! A progress bar for long runs. It also flushes the console's buffered notes at intervals.

use std::io::{IsTerminal, stderr};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::console::Console;

/// How long a run must last before the bar appears. In a shorter run nobody could read it.
const PATIENCE: Duration = Duration::from_millis(750);

/// How often the bar is redrawn and buffered notes are flushed.
const PACE: Duration = Duration::from_millis(100);

pub struct Progress {
    noun: &'static str,
    total: u64,
    started: Instant,
    shown: Instant,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(ticks: u64) -> Self {
        Self::of("tick", ticks)
    }

    /// Creates a progress bar that counts `total` steps called `noun`, such as games or turns.
    pub fn of(noun: &'static str, total: u64) -> Self {
        let now = Instant::now();
        Self { noun, total, started: now, shown: now, bar: None }
    }

    pub fn advance(&mut self, done: u64, console: &mut Console) {
        let now = Instant::now();
        if now - self.shown < PACE {
            return;
        }
        self.shown = now;
        console.flush();
        if self.bar.is_none()
            && now - self.started > PATIENCE
            && !console.json
            && stderr().is_terminal()
        {
            let style = ProgressStyle::with_template(
                "{prefix} {human_pos} of {human_len} {wide_bar} {eta} left",
            );
            self.bar = style.ok().map(|style| {
                let bar = ProgressBar::new(self.total).with_style(style).with_prefix(self.noun);
                bar.set_position(done);
                // The jump to `done` would make the estimate of the remaining time too short.
                bar.reset_eta();
                bar.with_finish(ProgressFinish::AndClear)
            });
        }
        if let Some(bar) = &self.bar {
            bar.set_position(done);
        }
    }

    /// Calls `write` with the bar hidden, so that its output does not garble the bar.
    pub fn aside(&self, console: &mut Console, write: impl FnOnce(&mut Console)) {
        match &self.bar {
            None => write(console),
            Some(bar) => bar.suspend(|| {
                write(console);
                console.flush();
            }),
        }
    }
}
