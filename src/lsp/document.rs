//! One open spec, with the answers about it in the protocol's terms.

use gen_lsp_types::{
    self as lsp, CodeAction, CodeActionKind, CompletionItem, CompletionItemKind, DiagnosticRelatedInformation,
    DiagnosticSeverity, Hover, Location, MarkupContent, MarkupKind, Position, Range, TextEdit, Uri, WorkspaceEdit,
};
use line_index::{LineCol, LineIndex, TextSize, WideEncoding, WideLineCol};

use crate::assist::{Assistant, Colour, Completion, full_message};
use crate::diagnostic::{Diagnostic, Fix, Place, Severity, Source, Span};

/// The protocol's names, in the order of `Colour`.
pub const TOKEN_TYPES: [&str; 9] =
    ["keyword", "comment", "string", "number", "operator", "function", "variable", "enumMember", "macro"];

/// An editor may send any column to mean the end of the line, and the sums on it must not overflow.
const MOST_COLUMNS: u32 = 1 << 24;

pub struct Document {
    uri: Uri,
    assistant: Assistant,
    lines: LineIndex,
    /// The byte order marks that the editor counts on the first line, and that the source is without.
    marks: u32,
}

impl Document {
    pub fn new(uri: Uri, text: &str) -> Self {
        let assistant = Assistant::new(text);
        let marks = text.chars().take_while(|&c| c == '\u{feff}').count() as u32;
        Document { uri, lines: LineIndex::new(&assistant.source().text), assistant, marks }
    }

    fn shift(&self, line: u32) -> u32 {
        if line == 0 { self.marks } else { 0 }
    }

    fn source(&self) -> &Source {
        self.assistant.source()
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
        lsp::Diagnostic {
            range: self.range(diagnostic.span().unwrap_or_default()),
            severity: Some(severity),
            code: Some(diagnostic.code().to_string().into()),
            source: Some("mazec".to_string()),
            message: full_message(diagnostic).into(),
            related_information: Some(related.collect()),
            ..Default::default()
        }
    }

    pub fn diagnostics(&self) -> Vec<lsp::Diagnostic> {
        self.assistant.diagnostics().iter().map(|diagnostic| self.diagnostic(diagnostic)).collect()
    }

    /// The fixes of the diagnostics on the lines of `range`.
    pub fn fixes(&self, range: Range) -> Vec<CodeAction> {
        let mut actions = Vec::new();
        for diagnostic in self.assistant.diagnostics() {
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
        let edit = TextEdit { range: self.range(fix.span), new_text: fix.text.clone() };
        let changes = [(self.uri.clone(), vec![edit])];
        CodeAction {
            title: self.assistant.title_of(fix),
            kind: Some(CodeActionKind::QuickFix),
            is_preferred: Some(true),
            diagnostics: Some(vec![self.diagnostic(diagnostic)]),
            edit: Some(WorkspaceEdit { changes: Some(changes.into()), ..Default::default() }),
            ..Default::default()
        }
    }

    pub fn hover(&self, position: Position) -> Option<Hover> {
        let (span, paragraphs) = self.assistant.hover(self.offset(position)?)?;
        let contents = MarkupContent { kind: MarkupKind::Markdown, value: paragraphs.join("\n\n") };
        Some(Hover { contents: contents.into(), range: Some(self.range(span)) })
    }

    pub fn definition(&self, position: Position) -> Option<Location> {
        Some(self.location(self.assistant.definition(self.offset(position)?)?))
    }

    pub fn completions(&self) -> Vec<CompletionItem> {
        let item = |Completion { word, kind, detail }| {
            let kind = match kind {
                Colour::Keyword => CompletionItemKind::Keyword,
                Colour::Function => CompletionItemKind::Function,
                _ => CompletionItemKind::Variable,
            };
            CompletionItem { label: word.into(), kind: Some(kind), detail: Some(detail), ..Default::default() }
        };
        self.assistant.completions().into_iter().map(item).collect()
    }

    /// Five numbers for each: how far it is from the one before in lines and columns, its length, its type, and 0.
    pub fn semantic_tokens(&self) -> Vec<u32> {
        let (mut data, mut last) = (Vec::new(), Position::default());
        for (span, colour) in self.assistant.colours() {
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
