//! The input's files as one stream of text, less the lines that the spec ignores.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read};
use std::sync::Arc;

use encoding_rs::Encoding;

use super::decode::TextStream;
use super::{image, table};
use crate::budget::{Budget, Stop};
use crate::diagnostic::words::clip;
use crate::diagnostic::{Code, Diagnostic};
use crate::eval::Instance;
use crate::ir::{Item, LineFilter, Program};
use crate::limits;
use crate::value::Value;

/// The playground's input is a string, so its download need not hold a decoder of images.
const MAY_BE_AN_IMAGE: bool = !cfg!(all(feature = "playground", target_family = "wasm"));

pub struct InputFile<'r> {
    /// What messages call it.
    pub name: String,
    pub bytes: Box<dyn Read + Send + 'r>,
}

/// A line of one of the files.
#[derive(Clone, Copy, PartialEq)]
pub struct FileLine {
    pub file: usize,
    pub line: usize,
}

pub struct Sources<'r> {
    pub names: Arc<[Arc<str>]>,
    /// The first file that was not UTF-8, and what it was taken for.
    pub guessed: Option<(usize, &'static Encoding)>,
    /// The last file that was an image.
    pub image: Option<usize>,
    program: &'r Program,
    budget: Budget,
    waiting: VecDeque<Box<dyn Read + Send + 'r>>,
    current: Option<TextStream<'r>>,
    /// `None` while the stream is just one file, which is then handed on as it comes.
    lines: Option<Lines<'r>>,
}

/// The stream, where it is put together line by line.
struct Lines<'r> {
    /// For the conditions of `ignore line when`.
    instance: Instance<'r>,
    unfinished: Vec<u8>,
    is_after_return: bool,
    ready: VecDeque<u8>,
    next: FileLine,
    handed_on: usize,
    /// Each line of the stream that does not follow the one before it in a file, and where it is from.
    jumps: Vec<(usize, FileLine)>,
}

impl<'r> Sources<'r> {
    pub fn new(files: Vec<InputFile<'r>>, program: &'r Program, budget: Budget) -> Self {
        let lines = (files.len() > 1 || !filters(program).is_empty()).then(|| Lines {
            instance: Instance::new(program, budget.clone()),
            unfinished: vec![],
            is_after_return: false,
            ready: VecDeque::new(),
            next: FileLine { file: 0, line: 1 },
            handed_on: 0,
            jumps: vec![],
        });
        let names = files.iter().map(|file| file.name.as_str().into()).collect();
        let waiting = files.into_iter().map(|file| file.bytes).collect();
        Sources { names, guessed: None, image: None, program, budget, waiting, current: None, lines }
    }

    /// Where a line of the stream is from.
    #[inline]
    pub fn locate(&self, line: usize) -> FileLine {
        self.lines.as_ref().map_or(FileLine { file: 0, line }, |lines| lines.locate(line))
    }

    /// Whether lines were ignored just before this one.
    pub fn follows_a_gap(&self, line: usize) -> bool {
        self.lines.as_ref().is_some_and(|lines| lines.jumps.binary_search_by_key(&line, |jump| jump.0).is_ok())
    }

    /// As `Read::read`.
    pub fn read(&mut self, out: &mut [u8]) -> Result<usize, Stop> {
        let Some(mut lines) = self.lines.take() else { return self.read_file(out) };
        let filled = self.fill(&mut lines, out);
        let count = self.lines.insert(lines).ready.read(out).unwrap_or(0);
        filled.map(|()| count)
    }

    fn fill(&mut self, lines: &mut Lines, scratch: &mut [u8]) -> Result<(), Stop> {
        while lines.ready.is_empty() {
            self.budget.check()?;
            let count = self.read_file(scratch)?;
            lines.add(&scratch[..count], &self.names)?;
            if count > 0 {
                continue;
            }
            if !lines.unfinished.is_empty() {
                lines.finish_line(&self.names)?;
            }
            if self.waiting.is_empty() {
                break;
            }
            // A blank line ends a grid or a list with its file, unless it would be a row of spaces.
            if !has_sized_drawing(self.program) {
                lines.hand_on();
            }
            (lines.next, lines.is_after_return) = (FileLine { file: lines.next.file + 1, line: 1 }, false);
            self.current = None;
        }
        Ok(())
    }

    /// Reads on in the present file, which is opened if none is.
    fn read_file(&mut self, out: &mut [u8]) -> Result<usize, Stop> {
        if self.current.is_none() {
            self.current = self.open_next()?;
        }
        let file = self.names.len().saturating_sub(self.waiting.len() + 1);
        let Some(stream) = &mut self.current else { return Ok(0) };
        let count = patiently(&self.names[file], &self.budget, || stream.read(out))?;
        self.guessed = self.guessed.or(stream.guessed.map(|encoding| (file, encoding)));
        Ok(count)
    }

    fn open_next(&mut self) -> Result<Option<TextStream<'r>>, Stop> {
        let file = self.names.len() - self.waiting.len();
        let Some(mut bytes) = self.waiting.pop_front() else { return Ok(None) };
        let (name, mut start) = (&self.names[file], Vec::new());
        // A byte at a time, so that typed text is not waited for.
        let mut has_ended = false;
        while !has_ended && start.len() < image::SIGNATURE.len() && image::SIGNATURE.starts_with(&start) {
            let mut byte = [0];
            has_ended = patiently(name, &self.budget, || bytes.read(&mut byte))? == 0;
            start.extend(byte.iter().filter(|_| !has_ended));
        }
        let is_image = MAY_BE_AN_IMAGE && start == image::SIGNATURE;
        let rest: Box<dyn Read + Send> = if has_ended { Box::new(io::empty()) } else { bytes };
        let whole = io::Cursor::new(start).chain(rest);
        let text: Box<dyn Read + Send> = match is_image {
            true => Box::new(io::Cursor::new(image::rows_of(name, whole, &self.budget)?)),
            false => Box::new(whole),
        };
        self.image = is_image.then_some(file).or(self.image);
        Ok(Some(TextStream::new(text, &self.program.source.text)))
    }
}

/// Tries again when a signal interrupts the wait, unless the run is to stop.
fn patiently<T>(name: &str, budget: &Budget, mut read: impl FnMut() -> io::Result<T>) -> Result<T, Stop> {
    loop {
        match read() {
            Ok(value) => return Ok(value),
            Err(error) if error.kind() == ErrorKind::Interrupted => budget.check()?,
            Err(error) => return Err(Diagnostic::error(Code::File, format!("cannot read {name}: {error}")).into()),
        }
    }
}

fn filters(program: &Program) -> &[LineFilter] {
    program.input.as_ref().map_or(&[], |input| &input.ignored)
}

fn has_sized_drawing(program: &Program) -> bool {
    let mut items = program.input.iter().flat_map(|input| input.items());
    program.tiles.iter().any(|tile| tile.has(' ' as i64))
        && items.any(|item| matches!(item, Item::Map(map) if map.is_grid && !map.size.is_empty()))
}

pub fn line_too_long(line: usize) -> Stop {
    let message =
        format!("line {line} of the input is longer than the limit of {} MiB", limits::INPUT_WORD_BYTES >> 20);
    Diagnostic::error(Code::TooLarge, message).advise("check that this is the right file").into()
}

impl Lines<'_> {
    fn locate(&self, line: usize) -> FileLine {
        let before = self.jumps[..self.jumps.partition_point(|jump| jump.0 <= line)].last();
        before.map_or(FileLine { file: 0, line }, |&(first, from)| FileLine { line: from.line + line - first, ..from })
    }

    fn add(&mut self, bytes: &[u8], names: &[Arc<str>]) -> Result<(), Stop> {
        for &byte in bytes {
            match (byte, std::mem::replace(&mut self.is_after_return, byte == b'\r')) {
                (b'\n', true) => {}
                (b'\n' | b'\r', _) => self.finish_line(names)?,
                _ => self.unfinished.push(byte),
            }
        }
        if self.unfinished.len() > limits::INPUT_WORD_BYTES { Err(line_too_long(self.next.line)) } else { Ok(()) }
    }

    fn finish_line(&mut self, names: &[Arc<str>]) -> Result<(), Stop> {
        let place = || {
            let text = String::from_utf8_lossy(&self.unfinished);
            format!("on line {} of {}: {:?}", self.next.line, names[self.next.file], clip(&text, 60))
        };
        match self.is_ignored() {
            Ok(true) => self.unfinished.clear(),
            Ok(false) => self.hand_on(),
            Err(Stop::Error(error)) => return Err(error.note(place()).into()),
            Err(limit) => return Err(limit),
        }
        self.next.line += 1;
        Ok(())
    }

    /// The conditions see the same text however the file was saved.
    fn is_ignored(&self) -> Result<bool, Stop> {
        for filter in filters(self.instance.program) {
            let text = String::from_utf8_lossy(&self.unfinished);
            let text = text.trim_start_matches('\u{feff}').trim_end_matches(table::is_space);
            let line = Value::from(text.replace(table::is_space, " "));
            let is_ignored = self.instance.with_eval(|eval| {
                eval.frame.locals[filter.line] = line;
                eval.truth(&filter.condition)
            })?;
            if is_ignored {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn hand_on(&mut self) {
        self.handed_on += 1;
        if self.locate(self.handed_on) != self.next {
            self.jumps.push((self.handed_on, self.next));
        }
        self.ready.extend(self.unfinished.drain(..).chain([b'\n']));
    }
}
