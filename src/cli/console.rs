//! Standard output and error. Nothing here panics on a closed pipe or a full disk.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Serialize;

use super::json;
use crate::budget::{Limit, Stop};
use crate::diagnostic::words::printable;
use crate::diagnostic::{Code, Diagnostic};

/// How a command fails. What went wrong has been said by the time one of these is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Error = 1,
    Usage = 2,
    Unknown = 3,
    Interrupted = 130,
}

pub type Ended = Result<(), Exit>;

pub struct Console {
    /// `None` once writing has failed, and that has been said.
    out: Mutex<Option<BufWriter<Stdout>>>,
    pub is_json: bool,
    is_terminal: bool,
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn wants_colour(is_terminal: bool) -> bool {
    let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let shows_colour = || {
        is_terminal
            && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
            && anstyle_query::windows::enable_ansi_colors() != Some(false)
    };
    !is_set("NO_COLOR") && (shows_colour() || is_set("CLICOLOR_FORCE"))
}

/// Whether the locale can show more than ASCII. With none set, UTF-8 is the safe guess today.
pub fn has_unicode() -> bool {
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"]
        .iter()
        .find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()));
    cfg!(windows) || locale.is_none_or(|locale| locale.to_lowercase().replace('-', "").contains("utf8"))
}

impl Console {
    pub fn new(is_json: bool) -> Self {
        Console {
            out: Mutex::new(Some(BufWriter::with_capacity(1 << 16, io::stdout()))),
            is_json,
            is_terminal: io::stdout().is_terminal(),
        }
    }

    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    pub fn has_colour(&self) -> bool {
        wants_colour(self.is_terminal)
    }

    fn with_out(&self, work: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>) -> Ended {
        let mut out = lock(&self.out);
        work(out.as_mut().ok_or(Exit::Error)?).map_err(|error| {
            out.take().map(BufWriter::into_parts);
            // Whoever closed the pipe, such as `head`, has all that it wants.
            if error.kind() != io::ErrorKind::BrokenPipe {
                self.note(&format!("error: cannot write the output: {error}"));
            }
            Exit::Error
        })
    }

    /// Writes text that this program has made safe for a terminal.
    pub fn write(&self, text: &str) -> Ended {
        self.write_bytes(text.as_bytes())
    }

    pub fn write_bytes(&self, bytes: &[u8]) -> Ended {
        self.with_out(|out| out.write_all(bytes))
    }

    /// Writes a line that may hold anything from a spec or an input.
    pub fn line(&self, text: &str) -> Ended {
        let safe = self.is_terminal.then(|| printable(text));
        self.with_out(|out| {
            out.write_all(safe.as_deref().unwrap_or(text).as_bytes()).and_then(|()| out.write_all(b"\n"))
        })
    }

    pub fn json(&self, object: &impl Serialize) -> Ended {
        self.line(&self.json_text(object)?)
    }

    pub fn json_text(&self, object: &impl Serialize) -> Result<String, Exit> {
        serde_json::to_string(object).map_err(|error| {
            self.note(&format!("error: cannot write the output: {error}"));
            Exit::Error
        })
    }

    pub fn flush(&self) -> Ended {
        self.with_out(Write::flush)
    }

    /// Writes a line to standard error.
    pub fn note(&self, text: &str) {
        // With standard error gone there is nowhere left to complain.
        let _ = writeln!(io::stderr(), "{}", printable(text));
    }

    pub fn report(&self, diagnostic: &Diagnostic) {
        if self.is_json {
            let _ = self.json(&json::Diagnostic::new(diagnostic));
        } else if diagnostic.is(Code::File) {
            self.note(&format!(
                "error[file]: {}{}{}",
                diagnostic.message(),
                if diagnostic.help().is_empty() { "" } else { "; " },
                diagnostic.help()
            ));
        } else {
            let _ = self.flush();
            let _ = writeln!(
                io::stderr(),
                "{}",
                diagnostic.render(wants_colour(io::stderr().is_terminal()), has_unicode())
            );
        }
    }

    pub fn fail(&self, diagnostic: &Diagnostic) -> Exit {
        self.report(diagnostic);
        if diagnostic.is(Code::BadSetting) { Exit::Usage } else { Exit::Error }
    }

    pub fn usage(&self, message: &str) -> Exit {
        self.note(&format!("error: {message}"));
        Exit::Usage
    }

    /// Says why there is no answer. `what` names whatever is now unknown.
    pub fn stopped(&self, stop: &Stop, what: &str) -> Exit {
        let Stop::Limit(limit) = stop else {
            return if let Stop::Error(error) = stop { self.fail(error) } else { Exit::Error };
        };
        let flag = match limit {
            Limit::Time => "; `--time-limit` sets it",
            Limit::Memory => "; `--memory-limit` sets it",
            Limit::States => "; `--max-states` sets it",
            Limit::Interrupted => "",
        };
        let _ = self.flush();
        self.note(&format!("{what} is unknown: {stop}{flag}"));
        if *limit == Limit::Interrupted { Exit::Interrupted } else { Exit::Unknown }
    }
}
