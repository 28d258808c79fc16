//! A progress bar for long runs, and the pace at which their notes are shown.

use std::io::{IsTerminal, stderr};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::console::Console;

/// A shorter run is over before anyone could read a bar.
const PATIENCE: Duration = Duration::from_millis(750);

/// How often the bar is drawn and waiting notes are written.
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

    /// Counts something other than ticks.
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
                // The ticks that ran before it appeared would make the rest seem quick.
                bar.reset_eta();
                bar.with_finish(ProgressFinish::AndClear)
            });
        }
        if let Some(bar) = &self.bar {
            bar.set_position(done);
        }
    }

    /// Lets `write` say something without tearing the bar.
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
