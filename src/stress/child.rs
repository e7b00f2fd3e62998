//! Runs somebody's program on an input, directly and never through a shell, and leaves no process behind.

use std::ffi::OsString;
use std::io::{self, Read, Seek, Write};
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use process_wrap::std::CommandWrap;

use crate::budget::{Budget, Limit, Stop};
use crate::diagnostic::{Code, Diagnostic};

/// How much more than the right answer a program may print before its output counts as endless.
const SPARE_OUTPUT: u64 = 8 << 20;

pub struct Program {
    pub command: Vec<OsString>,
    pub patience: Duration,
}

pub enum Ending {
    Finished,
    Crashed(ExitStatus),
    TimedOut,
    Flooded,
}

pub struct Report {
    pub ending: Ending,
    pub output: String,
    pub errors: String,
    pub has_read: bool,
}

impl Program {
    pub fn run(&self, input: &str, expected_bytes: usize, budget: &Budget) -> Result<Report, Stop> {
        let report = self.try_run(input, expected_bytes as u64 + SPARE_OUTPUT, budget).map_err(|error| {
            let name = self.command[0].to_string_lossy();
            Diagnostic::error(Code::File, format!("cannot run {name}: {error}"))
                .advise("it is run directly, not through a shell, so write `./solution` or `python3 solution.py`")
        })?;
        if budget.is_interrupted() { Err(Stop::Limit(Limit::Interrupted)) } else { Ok(report) }
    }

    /// Files stand in for pipes: nothing can block on them, and their offsets show how much was read and written.
    fn try_run(&self, input: &str, most_output: u64, budget: &Budget) -> io::Result<Report> {
        let (mut given, mut output, mut errors) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        given.write_all(input.as_bytes())?;
        given.rewind()?;
        let streams = [given.try_clone()?, output.try_clone()?, errors.try_clone()?].map(Stdio::from);
        let mut command = CommandWrap::with_new(&self.command[0], |command| {
            let [stdin, stdout, stderr] = streams;
            command.args(&self.command[1..]).stdin(stdin).stdout(stdout).stderr(stderr);
        });
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let (mut child, began) = (command.spawn()?, Instant::now());
        let ending = loop {
            // The group's own `try_wait` loses the status where this process adopts orphans.
            match child.inner_mut().try_wait() {
                _ if [&output, &errors]
                    .iter()
                    .any(|file| file.metadata().is_ok_and(|file| file.len() > most_output)) =>
                {
                    break Ok(Ending::Flooded);
                }
                Ok(Some(status)) => {
                    break Ok(if status.success() { Ending::Finished } else { Ending::Crashed(status) });
                }
                Ok(None) if began.elapsed() > self.patience || budget.is_interrupted() => break Ok(Ending::TimedOut),
                Ok(None) => std::thread::sleep(
                    (began.elapsed() / 8).clamp(Duration::from_micros(100), Duration::from_millis(2)),
                ),
                Err(error) => break Err(error),
            }
        };
        // Also after a clean exit, since it may have started others. Both fail if nothing is left, which is as wanted.
        let _ = child.start_kill();
        let _ = child.wait();
        let text = |file: &mut std::fs::File, most: u64| {
            let mut bytes = Vec::new();
            file.rewind()
                .and_then(|()| file.take(most).read_to_end(&mut bytes))
                .map(|_| String::from_utf8_lossy(&bytes).into_owned())
        };
        Ok(Report {
            ending: ending?,
            output: text(&mut output, most_output)?,
            errors: text(&mut errors, 2000)?,
            has_read: given.stream_position()? > 0,
        })
    }
}
