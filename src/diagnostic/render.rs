//! The terminal view of a diagnostic (through miette).

use std::fmt;

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan,
    SpanContents, ThemeCharacters, ThemeStyles,
};

use super::words::{clip, printable};
use super::{Diagnostic, Excerpt, Severity, Span};

impl Diagnostic {
    pub(crate) fn render(&self, colour: bool, unicode: bool) -> String {
        let mut characters = if unicode { ThemeCharacters::unicode() } else { ThemeCharacters::ascii() };
        characters.error = format!("error[{}]:", self.code());
        characters.warning = format!("warning[{}]:", self.code());
        characters.advice = format!("advice[{}]:", self.code());
        let styles = if colour { ThemeStyles::ansi() } else { ThemeStyles::none() };
        let handler = GraphicalReportHandler::new_themed(GraphicalTheme { characters, styles })
            .with_context_lines(0)
            .with_wrap_lines(false)
            .with_links(false);
        let mut text = String::new();
        match handler.render_report(&mut text, &Report::new(self)) {
            Ok(()) => text.trim_start().lines().map(|line| format!("{}\n", line.trim_end())).collect(),
            Err(fmt::Error) => format!("{}: {}\n", self.code(), printable(self.message())),
        }
    }

    /// The help, the repaired line and the notes.
    pub(crate) fn full_help(&self) -> String {
        let mut lines = vec![self.help().to_string()];
        if let (Some(fix), Some(spec)) = (&self.0.fix, &self.0.spec) {
            let line = spec.line_around(fix.span);
            let before = spec.text.get(line.start..fix.span.start as usize).unwrap_or("");
            let last_line = spec.line_around(Span { start: fix.span.end, ..fix.span });
            let after = spec.text.get(fix.span.end as usize..last_line.end).unwrap_or("");
            let repaired = format!("{before}{}{after}", fix.text);
            lines.extend(repaired.trim().lines().map(|line| format!("    {}", clip(line, 160))));
        }
        lines.extend(self.notes().iter().cloned());
        lines.retain(|line| !line.is_empty());
        lines.join("\n")
    }
}

/// Lays the labelled lines, of whatever file, end to end in one space of offsets.
#[derive(Debug)]
struct Report<'a> {
    diagnostic: &'a Diagnostic,
    lines: Vec<(usize, Excerpt)>,
    labels: Vec<LabeledSpan>,
}

impl<'a> Report<'a> {
    fn new(diagnostic: &'a Diagnostic) -> Self {
        let mut report = Report { diagnostic, lines: Vec::new(), labels: Vec::new() };
        for label in diagnostic.labels() {
            let Some(mut excerpt) = diagnostic.excerpt(&label.place) else { continue };
            // An empty span draws no mark at the end of a line, so give it a space to point at.
            excerpt.text.push(' ');
            let marked = excerpt.marked.clone();
            let width = marked.len().max(excerpt.text[marked.start..].chars().next().map_or(1, char::len_utf8));
            let same_line =
                |seen: &Excerpt| (&seen.file, seen.line, &seen.text) == (&excerpt.file, excerpt.line, &excerpt.text);
            let base = report.lines.iter().find(|(_, seen)| same_line(seen)).map(|(base, _)| *base);
            let base = base.unwrap_or_else(|| {
                let base = report.lines.last().map_or(0, |(base, last)| base + last.text.len() + 2);
                report.lines.push((base, excerpt));
                base
            });
            let text = Some(printable(&label.text)).filter(|text| !text.is_empty());
            report.labels.push(LabeledSpan::new(text, base + marked.start, width));
        }
        report
    }
}

impl SourceCode for Report<'_> {
    fn read_span<'s>(
        &'s self,
        span: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'s> + 's>, MietteError> {
        let holds = |(base, line): &&(usize, Excerpt)| {
            *base <= span.offset() && span.offset() + span.len() <= base + line.text.len()
        };
        let (base, line) = self.lines.iter().find(holds).ok_or(MietteError::OutOfBounds)?;
        let whole = SourceSpan::new((*base).into(), line.text.len());
        let name = printable(&line.file);
        Ok(Box::new(MietteSpanContents::new_named(
            name,
            line.text.as_bytes(),
            whole,
            line.line - 1,
            line.column - 1,
            1,
        )))
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(self.diagnostic.message()))
    }
}

impl std::error::Error for Report<'_> {}

impl miette::Diagnostic for Report<'_> {
    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.diagnostic.severity() {
            Severity::Error => miette::Severity::Error,
            Severity::Warning => miette::Severity::Warning,
            Severity::Advice => miette::Severity::Advice,
        })
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        let help = printable(&self.diagnostic.full_help());
        (!help.is_empty()).then(|| Box::new(help) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }
}
