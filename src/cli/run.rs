//! `mazec run`: cases are read one after another, solved side by side, and printed in order.

use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant};

use super::args::{RunArgs, SearchArgs};
use super::console::{Console, Ended, lock};
use super::files::{Input, SpecText};
use super::outcome::{Outcome, stats_text};
use super::progress::ProgressLine;
use super::sweep::Sweep;
use super::watch::catch_interrupts;
use crate::budget::{Budget, Stop};
use crate::diagnostic::{Diagnostic, Severity};
use crate::execute::Stats;
use crate::ir::Program;
use crate::limits::THREAD_STACK;
use crate::solve::{Adviser, Case, Cases};

/// How many cases may be finished while an earlier one is not. It keeps memory from growing with the batch.
const MOST_AHEAD: usize = 1024;
/// A run that is over sooner never starts a second thread.
const ALONE_AT_FIRST: Duration = Duration::from_millis(1);
/// Waiting for a lock takes longer than a quick case, so those are taken many at a time.
const MOST_SHARED: usize = 32;
const LONGEST_SHARE: Duration = Duration::from_millis(3);
const FLUSHED_EVERY: Duration = Duration::from_millis(50);

/// The warnings that reading a case gave, and its outcome; `None` for the end of the input.
type Solved = (Vec<Diagnostic>, Option<Outcome>);

/// The outcomes that are waiting for their turn.
struct Sink {
    printed: usize,
    /// Runs of cases, each by the number of its first.
    waiting: BTreeMap<usize, Vec<Solved>>,
    totals: Stats,
    warned: Vec<&'static str>,
    /// By the budget's rough clock.
    flushed_at: Duration,
    progress: Option<ProgressLine>,
    ended: Option<Ended>,
}

struct Run<'a> {
    program: &'a Program,
    adviser: Adviser<'a>,
    budget: &'a Budget,
    args: &'a SearchArgs,
    console: &'a Console,
    /// With how many have been taken; `None` after the last.
    cases: Mutex<Option<(Cases<'a>, usize)>>,
    sink: Mutex<Sink>,
    /// Signalled when a case is printed.
    turn: Condvar,
    flushes_each: bool,
}

pub fn run(args: &RunArgs, console: &Console) -> Ended {
    let options = args.search.options();
    let text = SpecText::find(&args.spec, console)?;
    catch_interrupts(&options.budget, Duration::from_millis(500));
    if let Some(sweep) = Sweep::find(&text, &args.search.set, console)? {
        return sweep.run(&text, args, &options, console);
    }
    // It holds the large constants of compiled code, and the system frees those sooner than we could.
    let spec = ManuallyDrop::new(text.load(&args.search.set, &options, console)?);
    let input = Input::of(&spec, &args.input, console)?;
    let mut cases = spec.cases_in(input.files, &options);
    cases.reader.is_typed = input.is_typed;
    if input.is_typed && !console.is_json {
        console.note("reading the input from the keyboard; Ctrl-C ends it");
    }
    let progress = if input.is_typed { None } else { ProgressLine::start(&options.budget) };
    let sink = Sink {
        printed: 0,
        waiting: BTreeMap::new(),
        totals: Stats::default(),
        warned: vec![],
        flushed_at: Duration::ZERO,
        progress,
        ended: None,
    };
    let flushes_each = input.may_block || console.is_terminal();
    let run = Run {
        program: &spec.program,
        adviser: Adviser::new(&spec.program),
        budget: &options.budget,
        args: &args.search,
        console,
        cases: Mutex::new(Some((cases, 0))),
        sink: Mutex::new(sink),
        turn: Condvar::new(),
        flushes_each,
    };
    let has_many = spec.program.has_many_cases();
    if has_many {
        keep_freed_memory();
    }
    if !has_many || args.search.threads == Some(1) {
        run.work_alone();
    } else {
        std::thread::scope(|scope| {
            // If no thread can be had, this one does all the work.
            let _ = std::thread::Builder::new().spawn_scoped(scope, || run.help());
            run.work();
        });
    }
    lock(&run.sink).ended.unwrap_or(Ok(()))
}

/// glibc gives the top of its heap back once that is twice the largest block that it has unmapped, and each large case
/// must then fault its pages in again. This block is never touched, and raises that mark.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(12 << 20)));
}

/// A case's number, the warnings that reading it gave, and the case; `None` for the end of the input.
type Taken<'a> = (usize, Vec<Diagnostic>, Option<Result<Case<'a>, Stop>>);

fn next_case<'a>(reading: &mut Option<(Cases<'a>, usize)>) -> Option<Taken<'a>> {
    let (cases, taken) = reading.as_mut()?;
    *taken += 1;
    let (number, case, warnings) = (*taken, cases.next(), cases.take_remarks());
    if !matches!(case, Some(Ok(_))) {
        *reading = None;
    }
    Some((number, warnings, case))
}

impl Run<'_> {
    fn help(&self) {
        let is_over = self
            .turn
            .wait_timeout_while(lock(&self.sink), ALONE_AT_FIRST, |sink| sink.ended.is_none())
            .is_ok_and(|(sink, _)| sink.ended.is_some());
        let threads = || {
            self.args.threads.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from)
        };
        if let Some(helpers @ 1..) = (!is_over).then(|| threads() - 1)
            && let Ok(pool) = rayon::ThreadPoolBuilder::new().num_threads(helpers).stack_size(THREAD_STACK).build()
        {
            pool.broadcast(|_| self.work());
        }
    }

    fn solve(&self, case: Result<Case, Stop>) -> Outcome {
        Outcome::of(case, &self.adviser, self.args.stats || self.console.is_json)
    }

    fn work_alone(&self) {
        let (mut reading, mut sink) = (lock(&self.cases), lock(&self.sink));
        while sink.ended.is_none()
            && let Some((_, warnings, case)) = next_case(&mut reading)
        {
            match case {
                Some(case) => self.print_next(&warnings, Some(&self.solve(case)), &mut sink),
                None => self.print_next(&warnings, None, &mut sink),
            }
        }
    }

    fn work(&self) {
        let mut share = 1;
        loop {
            let taken: Vec<Taken> = {
                let mut reading = lock(&self.cases);
                std::iter::from_fn(|| next_case(&mut reading)).take(share).collect()
            };
            let (Some(first), began) = (taken.first().map(|taken| taken.0), Instant::now()) else { return };
            let solved = taken.into_iter().map(|(_, warnings, case)| (warnings, case.map(|case| self.solve(case))));
            let solved: Vec<Solved> = solved.collect();
            let last = first + solved.len() - 1;
            if !self.flushes_each {
                share = if began.elapsed() < LONGEST_SHARE { MOST_SHARED.min(2 * share) } else { 1 };
            }
            let mut sink = lock(&self.sink);
            sink.waiting.insert(first, solved);
            self.print_due(&mut sink);
            self.turn.notify_all();
            match sink.ended {
                // The others may be deep in a search, or waiting for input that will never come.
                Some(Err(exit)) => std::process::exit(exit as i32),
                Some(Ok(())) => return,
                None => {
                    drop(self.turn.wait_while(sink, |sink| sink.ended.is_none() && last > sink.printed + MOST_AHEAD))
                }
            }
        }
    }

    fn print_due(&self, sink: &mut Sink) {
        while let Some(due) = sink.waiting.remove(&(sink.printed + 1)) {
            for (warnings, outcome) in &due {
                if sink.ended.is_some() {
                    return;
                }
                self.print_next(warnings, outcome.as_ref(), sink);
            }
        }
    }

    /// `outcome` is `None` at the end of the input.
    fn print_next(&self, warnings: &[Diagnostic], outcome: Option<&Outcome>, sink: &mut Sink) {
        sink.printed += 1;
        let progress = sink.progress.take().filter(|_| outcome.is_some_and(|outcome| outcome.lines.is_ok()));
        let mut print = || {
            warnings.iter().for_each(|warning| self.console.report(warning));
            outcome.map(|outcome| self.print(outcome, sink))
        };
        let printed = match &progress {
            Some(line) => line.with_case(print),
            None => print(),
        };
        if printed == Some(Ok(())) {
            sink.progress = progress;
            return;
        }
        drop(progress);
        sink.ended = Some(printed.unwrap_or(Ok(())).and(self.console.flush()));
        if self.args.stats {
            self.console.note(&stats_text(&sink.totals));
        }
    }

    fn print(&self, outcome: &Outcome, sink: &mut Sink) -> Ended {
        if self.args.stats {
            sink.totals.absorb(&outcome.stats);
        }
        if self.args.strict
            && let Some(warning) = outcome.warnings.iter().find(|remark| remark.severity() == Severity::Warning)
        {
            return Err(self.console.fail(&warning.clone().made_strict()));
        }
        for remark in outcome.warnings.iter().chain(&outcome.advice) {
            if !sink.warned.contains(&remark.code()) {
                sink.warned.push(remark.code());
                self.console.report(remark);
            }
        }
        match &outcome.lines {
            Err(stop) => return Err(outcome.explain_stop(stop, sink.printed, self.program, self.console)),
            Ok(_) if self.console.is_json => self.console.json(&outcome.to_json(sink.printed))?,
            Ok(lines) => lines.iter().try_for_each(|line| self.console.line(line))?,
        }
        let now = self.budget.rough_time();
        if self.flushes_each || now > sink.flushed_at + FLUSHED_EVERY {
            sink.flushed_at = now;
            self.console.flush()?;
        }
        Ok(())
    }
}
