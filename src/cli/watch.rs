//! Ends a command from outside its work: at a signal, or at a limit that the work has not noticed.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::console::{Console, Exit};
use crate::budget::{Budget, Limit, Stop, memory};

/// The limits that the command line gives.
#[derive(Clone, Copy, Default)]
pub struct Limits {
    pub time: Option<Duration>,
    pub memory: Option<usize>,
}

/// Work that stops by itself says more about where it was, so it is given this long to do so.
const GRACE: Duration = Duration::from_millis(200);

impl Limits {
    fn overrun(self, elapsed: Duration) -> Option<Limit> {
        if self.time.is_some_and(|limit| elapsed > limit.saturating_add(limit / 10).saturating_add(GRACE)) {
            return Some(Limit::Time);
        }
        let held = memory::held_bytes().saturating_sub(8 << 20);
        (held / 9 * 8 > self.memory.unwrap_or_else(memory::default_limit)).then_some(Limit::Memory)
    }
}

/// Runs the work, and ends the process if that runs well past a limit. No single step of it can then break one.
pub fn within<R>(limits: Limits, console: &Console, work: impl FnOnce() -> R) -> R {
    let (began, (running, ended)) = (Instant::now(), mpsc::channel::<()>());
    let pause = Duration::from_millis(if limits.memory.is_some() { 2 } else { 25 });
    let watch = move || {
        while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
            if let Some(limit) = limits.overrun(began.elapsed()) {
                std::process::exit(console.stopped(&Stop::Limit(limit), "the answer") as i32);
            }
        }
    };
    std::thread::scope(|scope| {
        // If no thread can be had, the work is done unwatched.
        let _ = std::thread::Builder::new().spawn_scoped(scope, watch);
        let done = work();
        drop(running);
        done
    })
}

/// Turns Ctrl-C into an interrupt of the budget. A thread that is waiting for input never looks at the budget, so the
/// process ends anyway after `grace`; output is flushed before every such wait.
pub fn catch_interrupts(budget: &Budget, grace: Duration) {
    let budget = budget.clone();
    on_signal(move || {
        budget.interrupt();
        std::thread::sleep(grace);
        std::process::exit(Exit::Interrupted as i32);
    });
}

/// A hang-up is left alone, since `nohup` works by ignoring it. If no handler can be set, a signal still ends the process.
#[cfg(unix)]
fn on_signal(handler: impl Fn() + Send + 'static) {
    use signal_hook::consts::{SIGINT, SIGTERM};
    if let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) {
        let _ = std::thread::Builder::new().spawn(move || signals.forever().for_each(|_| handler()));
    }
}

#[cfg(not(unix))]
fn on_signal(handler: impl Fn() + Send + 'static) {
    let _ = ctrlc::set_handler(handler);
}
