//! The progress line of a long run. It shows only on a terminal, and only once the run has taken a while.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::budget::{Budget, memory};
use crate::diagnostic::words::counted;

const QUIET_AT_FIRST: Duration = Duration::from_millis(700);
const REDRAWN_EVERY: Duration = Duration::from_millis(150);

pub struct ProgressLine {
    bar: ProgressBar,
    cases: Arc<AtomicUsize>,
    /// Dropping it ends the thread that draws.
    _alive: mpsc::Sender<()>,
}

impl ProgressLine {
    pub fn start(budget: &Budget) -> Option<Self> {
        std::io::stderr().is_terminal().then_some(())?;
        let (bar, cases, (alive, ended)) = (ProgressBar::hidden(), Arc::new(AtomicUsize::new(0)), mpsc::channel());
        let line = ProgressLine { bar: bar.clone(), cases: cases.clone(), _alive: alive };
        let (budget, began) = (budget.clone(), Instant::now());
        let draw = move || {
            let mut pause = QUIET_AT_FIRST;
            while ended.recv_timeout(pause) == Err(mpsc::RecvTimeoutError::Timeout) && !bar.is_finished() {
                if budget.check().is_err() {
                    // The process may end before the line is dropped.
                    return bar.finish_and_clear();
                }
                if std::mem::replace(&mut pause, REDRAWN_EVERY) == QUIET_AT_FIRST {
                    // A line that filled the terminal would wrap at the echo of Ctrl-C, and half of it would stay.
                    bar.set_style(
                        ProgressStyle::with_template("{spinner} {elapsed} {msg}")
                            .unwrap_or_else(|_| ProgressStyle::default_spinner())
                            .tick_chars("|/-\\ "),
                    );
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                }
                let (states, memory) = (budget.states_so_far(), HumanBytes(memory::held_bytes() as u64));
                let rate = HumanCount((states as f64 / began.elapsed().as_secs_f64()) as u64);
                bar.set_message(format!(
                    "{} answered, {} states, {rate} a second, {memory}",
                    counted(cases.load(Relaxed), "case"),
                    HumanCount(states)
                ));
                bar.tick();
            }
        };
        std::thread::Builder::new().spawn(draw).ok().map(|_| line)
    }

    /// Counts a case, and keeps the line out of the way while `print` prints it.
    pub fn with_case<T>(&self, print: impl FnOnce() -> T) -> T {
        self.cases.fetch_add(1, Relaxed);
        self.bar.suspend(print)
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
