//! One open spec, and what an editor may ask about it.

use gen_lsp_types::{
    self as lsp, CodeAction, CodeActionKind, CompletionItem, CompletionItemKind, DiagnosticRelatedInformation,
    DiagnosticSeverity, Hover, Location, MarkupContent, MarkupKind, Position, Range, TextEdit, Uri, WorkspaceEdit,
};
use line_index::{LineCol, LineIndex, TextSize, WideEncoding, WideLineCol};
use rustc_hash::FxHashSet;

use super::keywords::keyword_doc;
use super::tokens::colours;
use crate::check::{Checked, Mention, built_ins};
use crate::diagnostic::{Diagnostic, Fix, Place, Severity, Source, Span};
use crate::ir::{Clock, Type};
use crate::solve::{Adviser, Spec, describe_clock};
use crate::syntax::{self, TokenKind};
use crate::{engines, prune};

/// An editor may send any column to mean the end of the line, and the sums on it must not overflow.
const MOST_COLUMNS: u32 = 1 << 24;

pub struct Document {
    uri: Uri,
    checked: Checked,
    lines: LineIndex,
    /// The byte order marks that the editor counts on the first line, and that the source is without.
    marks: u32,
}

fn touches(span: Span, offset: u32) -> bool {
    span.start <= offset && offset <= span.end
}

impl Document {
    pub fn new(uri: Uri, text: &str) -> Self {
        let source = Source::new("the spec", text);
        let mut checked = Spec::examine(&source, &[]);
        if !checked.diagnostics.iter().any(Diagnostic::is_error) {
            checked.diagnostics.extend(Adviser::without_input(&checked.program));
        }
        let marks = text.chars().take_while(|&c| c == '\u{feff}').count() as u32;
        Document { uri, lines: LineIndex::new(&source.text), checked, marks }
    }

    fn shift(&self, line: u32) -> u32 {
        if line == 0 { self.marks } else { 0 }
    }

    fn source(&self) -> &Source {
        &self.checked.program.source
    }

    fn position(&self, offset: u32) -> Option<Position> {
        let narrow = self.lines.try_line_col(TextSize::from(offset))?;
        let wide = self.lines.to_wide(WideEncoding::Utf16, narrow)?;
        Some(Position { line: wide.line, character: wide.col + self.shift(wide.line) })
    }

    fn range(&self, span: Span) -> Range {
        Range { start: self.position(span.start).unwrap_or_default(), end: self.position(span.end).unwrap_or_default() }
    }

    fn location(&self, span: Span) -> Location {
        Location { uri: self.uri.clone(), range: self.range(span) }
    }

    fn offset(&self, position: Position) -> Option<u32> {
        let col = position.character.saturating_sub(self.shift(position.line)).min(MOST_COLUMNS);
        let start = self.lines.offset(LineCol { line: position.line, col: 0 })?;
        let line = self.source().line_around(Span { start: start.into(), end: start.into() });
        let narrow = self.lines.to_utf8(WideEncoding::Utf16, WideLineCol { line: position.line, col })?;
        Some((line.start as u32).saturating_add(narrow.col).min(line.end as u32))
    }

    fn diagnostic(&self, diagnostic: &Diagnostic) -> lsp::Diagnostic {
        let related = diagnostic.labels().iter().skip(1).filter_map(|label| match label.place {
            Place::Spec(span) => {
                Some(DiagnosticRelatedInformation { location: self.location(span), message: label.text.clone() })
            }
            Place::Input(_) => None,
        });
        let severity = match diagnostic.severity() {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
            Severity::Advice => DiagnosticSeverity::Information,
        };
        let label = diagnostic.labels().first().map_or(String::new(), |label| format!(" ({})", label.text));
        let message = format!("{}{label}\n{}", diagnostic.message(), diagnostic.full_help());
        lsp::Diagnostic {
            range: self.range(diagnostic.span().unwrap_or_default()),
            severity: Some(severity),
            code: Some(diagnostic.code().to_string().into()),
            source: Some("mazec".to_string()),
            message: message.trim_end().to_string().into(),
            related_information: Some(related.collect()),
            ..Default::default()
        }
    }

    pub fn diagnostics(&self) -> Vec<lsp::Diagnostic> {
        self.checked.diagnostics.iter().map(|diagnostic| self.diagnostic(diagnostic)).collect()
    }

    /// The fixes of the diagnostics on the lines of `range`.
    pub fn fixes(&self, range: Range) -> Vec<CodeAction> {
        let mut actions = Vec::new();
        for diagnostic in &self.checked.diagnostics {
            let Some(fix) = diagnostic.repair() else { continue };
            let Some(span) = diagnostic.span() else { continue };
            let at = self.range(span);
            if at.start.line <= range.end.line && range.start.line <= at.end.line {
                actions.push(self.action(diagnostic, fix));
            }
        }
        actions
    }

    fn action(&self, diagnostic: &Diagnostic, fix: &Fix) -> CodeAction {
        let old = self.source().quote(fix.span);
        let title = match fix.text.trim() {
            "" => format!("Remove `{}`", old.trim()),
            new if old.is_empty() => format!("Insert `{new}`"),
            new => format!("Replace `{old}` with `{new}`"),
        };
        let edit = TextEdit { range: self.range(fix.span), new_text: fix.text.clone() };
        let changes = [(self.uri.clone(), vec![edit])];
        CodeAction {
            title,
            kind: Some(CodeActionKind::QuickFix),
            is_preferred: Some(true),
            diagnostics: Some(vec![self.diagnostic(diagnostic)]),
            edit: Some(WorkspaceEdit { changes: Some(changes.into()), ..Default::default() }),
            ..Default::default()
        }
    }

    /// A function's names are mentioned once for each call, so one whose type is known comes first.
    fn mention_at(&self, offset: u32) -> Option<&Mention> {
        let mentions = self.checked.mentions.iter().filter(|mention| touches(mention.span, offset));
        mentions.min_by_key(|mention| mention.ty == Type::Any)
    }

    fn word_at(&self, offset: u32) -> Option<Span> {
        let words = syntax::scan(&self.source().text).filter(|token| token.kind == TokenKind::Word);
        words.map(|token| token.span()).find(|&span| touches(span, offset))
    }

    pub fn hover(&self, position: Position) -> Option<Hover> {
        let offset = self.offset(position)?;
        let mention = self.mention_at(offset);
        let span = match mention {
            Some(mention) => mention.span,
            None => self.word_at(offset)?,
        };
        let paragraphs = self.describe(self.source().slice(span), mention);
        if paragraphs.is_empty() {
            return None;
        }
        let contents = MarkupContent { kind: MarkupKind::Markdown, value: paragraphs.join("\n\n") };
        Some(Hover { contents: contents.into(), range: Some(self.range(span)) })
    }

    fn describe(&self, word: &str, mention: Option<&Mention>) -> Vec<String> {
        let mut paragraphs = Vec::new();
        if let Some(mention) = mention {
            paragraphs.push(format!("`{word}`: {} ({})", mention.ty, mention.what));
        }
        let is_declared = mention.is_some_and(|mention| mention.declared_at.is_some());
        if !is_declared && let Some(built_in) = built_ins().find(|built_in| built_in.name == word) {
            paragraphs.push(format!("`{}`: {}", built_in.usage, built_in.about));
        }
        if mention.is_none() {
            paragraphs.extend(keyword_doc(word).map(str::to_string));
        }
        let has_errors = self.checked.diagnostics.iter().any(Diagnostic::is_error);
        if !has_errors && let Some(clock) = Clock::ALL.into_iter().find(|clock| clock.name() == word) {
            paragraphs.push(format!("A state {}.", describe_clock(&self.checked.program, clock)));
        }
        paragraphs
    }

    pub fn definition(&self, position: Position) -> Option<Location> {
        let mention = self.mention_at(self.offset(position)?)?;
        Some(self.location(mention.declared_at?))
    }

    pub fn completions(&self) -> Vec<CompletionItem> {
        let mut items = Vec::new();
        let mut seen = FxHashSet::default();
        let mut offer = |label, kind, detail| {
            if seen.insert(label) {
                let label = String::from(label);
                items.push(CompletionItem { label, kind: Some(kind), detail: Some(detail), ..Default::default() });
            }
        };
        for mention in self.checked.mentions.iter().filter(|mention| mention.declared_at == Some(mention.span)) {
            let detail = format!("{} ({})", mention.ty, mention.what);
            offer(self.source().slice(mention.span), CompletionItemKind::Variable, detail);
        }
        for built_in in built_ins() {
            let is_called = built_in.usage.contains('(');
            let kind = if is_called { CompletionItemKind::Function } else { CompletionItemKind::Variable };
            offer(built_in.name, kind, format!("{}: {}", built_in.usage, built_in.about));
        }
        let keywords = syntax::DECLARATION_WORDS.into_iter().chain(syntax::STATEMENT_WORDS).chain(syntax::KEYWORDS);
        for word in keywords.chain(engines::names()).chain(prune::names()).chain(["wait"]) {
            offer(word, CompletionItemKind::Keyword, keyword_doc(word).unwrap_or_default().to_string());
        }
        items
    }

    /// Five numbers for each: how far it is from the one before in lines and columns, its length, its type, and 0.
    pub fn semantic_tokens(&self) -> Vec<u32> {
        let (mut data, mut last) = (Vec::new(), Position::default());
        for (span, colour) in colours(&self.source().text, &self.checked.mentions) {
            // A token may not run over several lines.
            let mut offset = span.start as usize;
            for line in self.source().slice(span).split('\n') {
                let Range { start, end } = self.range(Span::new(offset, offset + line.len()));
                offset += line.len() + 1;
                if !line.is_empty() {
                    let column = start.character - if start.line == last.line { last.character } else { 0 };
                    data.extend([start.line - last.line, column, end.character - start.character, colour as u32, 0]);
                    last = start;
                }
            }
        }
        data
    }

    /// `None` if the text does not parse.
    pub fn formatting(&self) -> Option<Vec<TextEdit>> {
        let text = &self.source().text;
        let new_text = crate::format("the spec", text).ok()?;
        if new_text == *text {
            return Some(vec![]);
        }
        Some(vec![TextEdit { range: self.range(Span::new(0, text.len())), new_text }])
    }
}
