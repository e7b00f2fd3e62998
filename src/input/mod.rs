//! Input text to cases, as a stream, by the spec's `input` block. This stage knows nothing of search.

mod decode;
mod digits;
mod drawing;
mod fields;
mod image;
mod lists;
mod literals;
mod map;
mod nested;
mod numbers;
mod parts;
mod plain;
mod rows;
mod scanner;
mod sheet;
mod sources;
mod table;
mod tiles;
mod title;

use std::cell::OnceCell;
use std::sync::Arc;

pub use decode::{Decoded, guess_warning};
use scanner::{Piece, Scanner};
pub use sources::InputFile;
use sources::Sources;

use crate::budget::{Budget, Stop};
use crate::diagnostic::words::counted;
use crate::diagnostic::{Code, Diagnostic, Excerpt, Severity, Span};
use crate::eval::{Compiler, Instance, Origins};
use crate::ir::{CaseCount, FoldKind, Form, Input, Item, Kind, Local, Program};
use crate::value::Value;

/// A sample is no longer than this. In the crate's own tests some inputs are, and some are not.
const SAMPLE_BYTES: usize = if cfg!(test) { 16 } else { 1 << 10 };

/// How closely the input is held to the spec.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rigour {
    /// A value outside its range is solved, with a warning.
    #[default]
    Lenient,
    /// `require`s must hold, but values may have been pinned outside their ranges.
    Pinned,
    /// Ranges and `require`s must hold.
    Validating,
    /// Every warning is an error too.
    Strict,
}

/// What is said at most once about an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Once {
    Encoding,
    Terminator,
    Leftover,
    Title,
    Separators,
    Quotes,
    Padding,
    LetterCase,
    Range,
    PackedDigits,
    StraySpaces,
    BlankLine,
    CommaInWord,
}

pub struct Reader<'p> {
    program: &'p Program,
    scanner: Scanner<'p>,
    rigour: Rigour,
    /// Someone is typing, so do not wait to see whether anything follows the last case.
    pub is_typed: bool,
    /// For the loops in the constants of each case.
    pub compiler: Option<Compiler>,
    /// If present, it is set to where each row of the last grid began: its line from 1, and the bytes before it there.
    pub grid_rows: Option<Vec<(usize, usize)>>,
    /// The last case, or what was read before the cases. The next takes over its memory, if nobody still holds it.
    instance: Option<Arc<Instance<'p>>>,
    /// Where the rows of the last map were. It is kept for its memory.
    row_places: Vec<Piece>,
    budget: Budget,
    cases_read: usize,
    /// How many cases were announced, and where.
    announced: Option<(i64, Option<Excerpt>)>,
    is_done: bool,
    /// The last word or row read; `None` at the very start.
    last: Option<Piece>,
    /// The earlier fields that a field which is being read may use.
    fields: Vec<(Local, Value)>,
    /// The input has had labels or brackets, so its quotes and commas are no data either.
    is_literal: bool,
    is_space_a_glyph: bool,
    /// The spec has a `list of`.
    reads_lists: bool,
    /// The glyph literals of the spec.
    quoted_signs: OnceCell<Vec<char>>,
    said: Vec<Once>,
    pub warnings: Vec<Diagnostic>,
    pub advice: Vec<Diagnostic>,
}

impl<'p> Reader<'p> {
    pub fn new(program: &'p Program, files: Vec<InputFile<'p>>, rigour: Rigour, budget: Budget) -> Self {
        let scanner = Scanner::new(Sources::new(files, program, budget.clone()), budget.clone());
        Reader {
            program,
            scanner,
            rigour,
            is_typed: false,
            compiler: None,
            grid_rows: None,
            instance: None,
            row_places: vec![],
            budget,
            cases_read: 0,
            announced: None,
            is_done: false,
            last: None,
            fields: vec![],
            is_literal: false,
            is_space_a_glyph: program.tiles.iter().any(|tile| tile.has(' ' as i64)),
            reads_lists: program.input.iter().any(|input| input.has_form(&|form| matches!(form, Form::List(_)))),
            quoted_signs: OnceCell::new(),
            said: vec![],
            warnings: vec![],
            advice: vec![],
        }
    }

    pub fn next_case(&mut self) -> Result<Option<Arc<Instance<'p>>>, Stop> {
        if self.is_done {
            return Ok(None);
        }
        let case = match &self.program.input {
            Some(input) => {
                let case = self.read_case(input).map_err(|stop| self.with_kind_of_file(stop));
                self.with_guessed_encoding(case)
            }
            None => Ok((self.cases_read == 0).then(|| Arc::new(self.blank_instance().begin_case(1)))),
        };
        self.cases_read += 1;
        self.is_done = !matches!(case, Ok(Some(_)));
        case
    }

    fn blank_instance(&self) -> Instance<'p> {
        let mut instance = Instance::new(self.program, self.budget.clone());
        instance.compiler = self.compiler;
        instance.origins = Origins::in_files(self.scanner.sources.names.clone());
        instance
    }

    fn read_case(&mut self, input: &'p Input) -> Result<Option<Arc<Instance<'p>>>, Stop> {
        self.scanner.forget_history();
        let mut instance = match self.instance.take() {
            Some(last) => last,
            None => Arc::new(self.read_header(input)?),
        };
        if !self.has_another_case(input)? {
            return Ok(None);
        }
        let case = Arc::make_mut(&mut instance);
        case.turn_to_case(self.cases_read + 1);
        let before = self.scanner.cursor;
        self.items(&input.case, case, matches!(input.count, CaseCount::One))?;
        if matches!(input.count, CaseCount::UntilEnd | CaseCount::Until(_)) && self.scanner.cursor.is_at(before) {
            let diagnostic =
                Diagnostic::error(Code::InputMismatch, "a case reads nothing, so the cases would never end");
            return Err(diagnostic
                .label(input.count_span, "these cases")
                .advise("`read` something in the block")
                .into());
        }
        if matches!(input.count, CaseCount::One) {
            self.expect_end(input)?;
        }
        case.is_input_short = self.scanner.arrived() <= SAMPLE_BYTES;
        self.instance = Some(instance.clone());
        Ok(Some(instance))
    }

    /// What is wrong with an image's rows, or with the bytes of some other file, makes sense only if that is said.
    #[cold]
    fn with_kind_of_file(&mut self, stop: Stop) -> Stop {
        let (Stop::Error(error), sources) = (&stop, &mut self.scanner.sources) else { return stop };
        if let Some(file) = sources.image.filter(|_| !error.is(Code::File) && !error.is(Code::TooLarge)) {
            let note =
                format!("{} is an image, and was read as rows of `#` for dark and `.` for light", sources.names[file]);
            return error.clone().note(note).into();
        }
        if !self.scanner.is_binary() {
            return stop;
        }
        let sources = &mut self.scanner.sources;
        let file = sources.guessed.take().map_or(sources.locate(self.scanner.cursor.line).file, |(file, _)| file);
        Diagnostic::error(Code::File, format!("{} is not text", sources.names[file]))
            .advise("save a sheet as CSV, and a picture as PNG; other input must be plain text")
            .into()
    }

    /// Names a guessed encoding. A wrong guess may be the cause of an error, so the error names it too.
    fn with_guessed_encoding<T>(&mut self, read: Result<T, Stop>) -> Result<T, Stop> {
        let Some((file, encoding)) = self.scanner.sources.guessed else { return read };
        let warning = guess_warning(&self.scanner.sources.names[file], encoding);
        match read {
            Ok(value) => self.warn(Once::Encoding, warning).map(|()| value),
            Err(Stop::Error(error)) => Err(error.note(format!("{}; {}", warning.message(), warning.help())).into()),
            Err(limit) => Err(limit),
        }
    }

    fn read_header(&mut self, input: &'p Input) -> Result<Instance<'p>, Stop> {
        let mut header = self.blank_instance();
        let first = input.header.first().or(input.case.first());
        let start = self.scanner.cursor;
        if let Some(first) = first.filter(|first| !matches!(first, Item::Require(_))) {
            let is_counted = input.header.is_empty() && matches!(input.count, CaseCount::Counted);
            if !self.scanner.skip_space(true)? {
                let (span, what) = if is_counted {
                    (input.count_span, "the number of cases".to_string())
                } else {
                    (item_span(first), format!("what `read {}` asks for", self.program.source.quote(item_span(first))))
                };
                let diagnostic =
                    Diagnostic::error(Code::InputEnded, "the input is empty").label(span, "this comes first");
                return Err(diagnostic
                    .advise(format!("it should begin with {what}; give a file after the spec's name, or pipe one in"))
                    .into());
            }
            self.scanner.rewind(start);
            self.skip_title(if is_counted { None } else { Some(first) })?;
        }
        self.items(&input.header, &mut header, false)?;
        header.origins.end_the_header();
        self.announced = match &input.count {
            CaseCount::Counted => {
                let (count, piece) =
                    self.int(&fields::Wanted { name: "the number of cases", span: input.count_span }, &header)?;
                Some((count, self.scanner.excerpt(piece)))
            }
            CaseCount::Times(count) => {
                Some((header.with_eval(|eval| eval.int(count))?, self.origin_of(count, &header)))
            }
            _ => None,
        };
        match &self.announced {
            Some((count @ ..0, place)) => {
                let diagnostic = Diagnostic::error(Code::InputMismatch, format!("the number of cases is {count}"))
                    .label_if(place.clone(), "negative");
                Err(diagnostic.label(input.count_span, "read here").advise("give a count of 0 or more").into())
            }
            _ => Ok(header),
        }
    }

    fn has_another_case(&mut self, input: &Input) -> Result<bool, Stop> {
        let start = self.scanner.cursor;
        match (&input.count, self.announced.as_ref().map(|&(count, _)| count)) {
            (CaseCount::One, _) => return Ok(self.cases_read == 0),
            (_, Some(count)) if self.cases_read as i64 == count => return self.expect_end(input).map(|()| false),
            (_, Some(_)) if input.case.iter().all(|item| matches!(item, Item::Require(_))) => return Ok(true),
            _ if self.has_more()? => {}
            (_, Some(count)) => {
                let message =
                    format!("the count says {}, and the input ends after {}", counted(count, "case"), self.cases_read);
                let diagnostic = Diagnostic::error(Code::InputEnded, message)
                    .label_if(self.place_of_count(), "the count")
                    .label(input.count_span, "read here");
                return Err(diagnostic
                    .advise(format!("add the missing cases, or change the count to {}", self.cases_read))
                    .into());
            }
            (CaseCount::Until(words), _) => {
                let warning =
                    Diagnostic::warning(Code::InputAllowance, format!("the input ends without `{}`", words.join(" ")));
                return self
                    .warn(
                        Once::Terminator,
                        warning
                            .label(input.count_span, "expected here")
                            .advise("add that line, unless the input was cut short"),
                    )
                    .map(|()| false);
            }
            _ => return Ok(false),
        }
        if let CaseCount::Until(words) = &input.count
            && self.reads_as(words)?
        {
            if let Some(extra) = self.leftover()? {
                let warning =
                    Diagnostic::warning(Code::InputAllowance, format!("what follows `{}` is ignored", words.join(" ")));
                self.warn(
                    Once::Leftover,
                    warning
                        .label_if(self.scanner.excerpt(extra), "from here on")
                        .advise("remove it, or move the closing line to the end"),
                )?;
            }
            return Ok(false);
        }
        self.scanner.rewind(start);
        Ok(true)
    }

    fn reads_as(&mut self, words: &[String]) -> Result<bool, Stop> {
        for expected in words {
            let number = expected.parse::<i64>().ok();
            let Some(word) =
                (if number.is_some() { self.number_word(true)? } else { self.scanner.word(true, false)? })
            else {
                return Ok(false);
            };
            let found = self.scanner.text(word);
            if found != *expected && (number.is_none() || fields::parse_int(&found).ok() != number) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether anything follows but white space, and the fence that closes a pasted block.
    fn has_more(&mut self) -> Result<bool, Stop> {
        if self.is_sheet() {
            self.skip_padding()?;
        }
        if !self.scanner.skip_space(true)? {
            return Ok(false);
        }
        if !self.scanner.is_at_any(b"`") {
            return Ok(true);
        }
        let start = self.scanner.cursor;
        let is_fence =
            self.scanner.plain_word(3)?.is_some_and(|word| self.scanner.bytes(word) == b"```") && !self.is_glyph('`');
        if !is_fence {
            self.scanner.rewind(start);
        }
        self.scanner.skip_space(true)
    }

    fn leftover(&mut self) -> Result<Option<Piece>, Stop> {
        if self.is_typed || !self.has_more()? { Ok(None) } else { self.scanner.word(true, false) }
    }

    fn expect_end(&mut self, input: &Input) -> Result<(), Stop> {
        let Some(extra) = self.leftover()? else { return Ok(()) };
        let (message, help) = match &self.announced {
            Some((count, _)) => (
                format!(
                    "the count says {}, but more input follows at line {}",
                    counted(count, "case"),
                    self.scanner.line_of(extra)
                ),
                "raise the count, or remove what is left over",
            ),
            None => (
                format!("the case is complete, but more input follows at line {}", self.scanner.line_of(extra)),
                "check the sizes, and that no blank line splits a grid; to read several cases, put the reads in `cases until end { … }`",
            ),
        };
        let diagnostic =
            Diagnostic::error(Code::InputLeftOver, message).label_if(self.scanner.excerpt(extra), "left over");
        Err(diagnostic
            .label_if(self.place_of_count(), "the count")
            .label(input.count_span, "as read here")
            .advise(help)
            .into())
    }

    fn place_of_count(&self) -> Option<Excerpt> {
        self.announced.as_ref().and_then(|(_, place)| place.clone())
    }

    fn is_glyph(&self, glyph: char) -> bool {
        self.program.tiles.iter().any(|tile| tile.has(glyph as i64))
    }

    /// The glyph of a tile that differs from this letter only in its case.
    fn in_other_case(&self, letter: char) -> Option<char> {
        letter.to_lowercase().chain(letter.to_uppercase()).find(|&other| self.is_glyph(other))
    }

    /// Whether separators have been met, so that a line of them is no data.
    fn is_sheet(&self) -> bool {
        self.said.contains(&Once::Separators) || self.said.contains(&Once::Padding)
    }

    /// `is_last`: nothing in the input can follow these items.
    fn items(&mut self, items: &[Item], case: &mut Instance<'p>, is_last: bool) -> Result<(), Stop> {
        for (position, item) in items.iter().enumerate() {
            match item {
                Item::Words(words, span) => self.expect_words(words, *span, case)?,
                Item::Field(id, field) => self.top_field(*id, field, case)?,
                Item::Map(map) => self.map(
                    map,
                    case,
                    is_last && items[position + 1..].iter().all(|item| matches!(item, Item::Require(_) | Item::Break)),
                )?,
                Item::Require(condition) if self.rigour >= Rigour::Pinned => self.require(condition, case)?,
                Item::Require(_) | Item::Break => {}
            }
        }
        Ok(())
    }

    fn require(&mut self, condition: &crate::ir::Expr, case: &Instance) -> Result<(), Stop> {
        if case.with_eval(|eval| eval.truth(condition))? {
            return Ok(());
        }
        let is_all = matches!(&condition.kind, Kind::Fold(fold) if fold.kind == FoldKind::All);
        let witness = case.with_eval(|eval| eval.counterexamples(condition, 1))?.pop().filter(|_| is_all);
        let label = witness.map_or("false".to_string(), |witness| format!("false for {}", case.show(&witness)));
        let diagnostic =
            Diagnostic::error(Code::InvalidInput, format!("{} does not meet the spec's requirement", place_name(case)))
                .label(condition.span, label);
        Err(diagnostic
            .label_if(self.last.and_then(|last| self.scanner.excerpt(last)), "read up to here")
            .advise("mend the input, or the `require`")
            .into())
    }

    /// Warns once for each `kind` of allowance.
    fn warn(&mut self, kind: Once, warning: Diagnostic) -> Result<(), Stop> {
        if self.rigour == Rigour::Strict || self.rigour == Rigour::Validating && warning.is(Code::OutOfRange) {
            return Err(warning.made_strict().into());
        }
        self.say_once(kind, warning);
        Ok(())
    }

    fn say_once(&mut self, kind: Once, diagnostic: Diagnostic) {
        if self.said.contains(&kind) {
            return;
        }
        self.said.push(kind);
        if diagnostic.is_silenced(&self.program.source) {
            return;
        }
        match diagnostic.severity() {
            Severity::Advice => self.advice.push(diagnostic.in_spec(&self.program.source)),
            _ => self.warnings.push(diagnostic),
        }
    }

    /// Where the input gave a value that `expr` depends on.
    fn origin_of(&self, expr: &crate::ir::Expr, case: &Instance) -> Option<Excerpt> {
        let is_used =
            |id: usize| self.program.reaches(expr, &mut |part| matches!(part.kind, Kind::Const(used) if used == id));
        case.origins.excerpts().find(|(id, _)| is_used(*id)).map(|(_, excerpt)| excerpt)
    }

    fn ended(&self, message: String, read: Span) -> Stop {
        let diagnostic = Diagnostic::error(Code::InputEnded, message)
            .label_if(self.last.and_then(|last| self.scanner.excerpt(last)), "nothing follows this");
        diagnostic
            .label(read, "this wanted more")
            .advise("check that the whole input was copied, and that its sizes are right")
            .into()
    }
}

fn item_span(item: &Item) -> Span {
    match item {
        Item::Words(_, span) => *span,
        Item::Field(_, field) => field.span,
        Item::Map(map) => map.span,
        Item::Require(condition) => condition.span,
        Item::Break => Span::default(),
    }
}

fn place_name(case: &Instance) -> String {
    if case.case == 0 { "the input".to_string() } else { format!("case {}", case.case) }
}
