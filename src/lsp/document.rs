//! One open spec, and what an editor may ask about it.

use line_index::{LineIndex, TextSize, WideEncoding, WideLineCol};
use serde_json::{Value, json};

use super::keywords::KEYWORD_DOCS;
use crate::check::{Checked, Mention, built_ins};
use crate::diagnostic::{Diagnostic, Place, Severity, Source, Span};
use crate::ir::{Clock, Type};
use crate::solve::{Spec, describe_clock};
use crate::syntax::{self, TokenKind};

pub struct Document {
    checked: Checked,
    lines: LineIndex,
}

impl Document {
    pub fn new(text: &str) -> Self {
        let source = Source::new("the spec", text);
        Document { lines: LineIndex::new(&source.text), checked: Spec::examine(&source, &[]) }
    }

    fn text(&self) -> &str {
        &self.checked.program.source.text
    }

    fn range(&self, span: Span) -> Value {
        let position = |offset: u32| {
            let at = self
                .lines
                .try_line_col(TextSize::from(offset))
                .and_then(|at| self.lines.to_wide(WideEncoding::Utf16, at));
            at.map_or(json!({ "line": 0, "character": 0 }), |at| json!({ "line": at.line, "character": at.col }))
        };
        json!({ "start": position(span.start), "end": position(span.end) })
    }

    fn offset(&self, position: &Value) -> Option<u32> {
        let (line, col) =
            (position["line"].as_u64()?.try_into().ok()?, position["character"].as_u64()?.min(1 << 24) as u32);
        let offset = self.lines.offset(self.lines.to_utf8(WideEncoding::Utf16, WideLineCol { line, col })?)?;
        Some(offset.min(self.lines.line(line)?.end()).into())
    }

    fn diagnostic(&self, diagnostic: &Diagnostic, uri: &str) -> Value {
        let others = diagnostic.labels().iter().skip(1).filter_map(|label| match label.place {
            Place::Spec(span) => {
                Some(json!({ "location": { "uri": uri, "range": self.range(span) }, "message": label.text }))
            }
            Place::Input(_) => None,
        });
        // The protocol's numbers for an error, a warning and information.
        let severity = match diagnostic.severity() {
            Severity::Error => 1,
            Severity::Warning => 2,
            Severity::Advice => 3,
        };
        json!({
            "range": self.range(diagnostic.span().unwrap_or_default()),
            "severity": severity,
            "code": diagnostic.code(),
            "source": "mazec",
            "message": format!("{}\n{}", diagnostic.message(), diagnostic.full_help()).trim_end(),
            "relatedInformation": others.collect::<Vec<_>>(),
        })
    }

    pub fn diagnostics(&self, uri: &str) -> Vec<Value> {
        self.checked.diagnostics.iter().map(|diagnostic| self.diagnostic(diagnostic, uri)).collect()
    }

    /// The fixes of the diagnostics on the lines of `range`.
    pub fn fixes(&self, range: &Value, uri: &str) -> Value {
        let line = |position: &Value| position["line"].as_u64().unwrap_or(0);
        let actions = self.checked.diagnostics.iter().filter_map(|diagnostic| {
            let (fix, at) = (diagnostic.suggested_fix()?, self.range(diagnostic.span()?));
            let title = match (fix.text.trim(), self.checked.program.source.quote(fix.span)) {
                ("", old) => format!("Remove `{}`", old.trim()),
                (new, old) if old.is_empty() => format!("Insert `{new}`"),
                (new, old) => format!("Replace `{old}` with `{new}`"),
            };
            let edit = json!({ "changes": { uri: [{ "range": self.range(fix.span), "newText": fix.text }] } });
            let is_near = line(&at["start"]) <= line(&range["end"]) && line(&range["start"]) <= line(&at["end"]);
            is_near.then(|| json!({ "title": title, "kind": "quickfix", "isPreferred": true, "diagnostics": [self.diagnostic(diagnostic, uri)], "edit": edit }))
        });
        actions.collect()
    }

    fn word_at(&self, position: &Value) -> Option<(&str, Span, Option<&Mention>)> {
        let offset = self.offset(position)?;
        let touches = |span: Span| span.start <= offset && offset <= span.end;
        let mention = self
            .checked
            .mentions
            .iter()
            .filter(|mention| touches(mention.span))
            .min_by_key(|mention| mention.ty == Type::Any);
        let span = mention.map(|mention| mention.span).or_else(|| {
            syntax::scan(self.text())
                .find(|token| token.kind == TokenKind::Word && touches(token.span()))
                .map(|token| token.span())
        })?;
        Some((self.checked.program.source.slice(span), span, mention))
    }

    pub fn hover(&self, position: &Value) -> Option<Value> {
        let (word, span, mention) = self.word_at(position)?;
        let built_in = built_ins()
            .find(|built_in| built_in.name == word)
            .filter(|_| mention.is_none_or(|mention| mention.declared_at.is_none()));
        let mut paragraphs: Vec<String> =
            mention.map(|mention| format!("`{word}`: {} ({})", mention.ty, mention.what)).into_iter().collect();
        paragraphs.extend(built_in.map(|built_in| format!("`{}`: {}", built_in.usage, built_in.about)));
        paragraphs.extend(
            KEYWORD_DOCS
                .iter()
                .find(|(keyword, _)| *keyword == word && mention.is_none())
                .map(|(_, doc)| doc.to_string()),
        );
        let clock = Clock::ALL
            .into_iter()
            .find(|clock| clock.name() == word && !self.checked.diagnostics.iter().any(Diagnostic::is_error));
        paragraphs.extend(clock.map(|clock| format!("A state {}.", describe_clock(&self.checked.program, clock))));
        (!paragraphs.is_empty()).then(|| json!({ "contents": { "kind": "markdown", "value": paragraphs.join("\n\n") }, "range": self.range(span) }))
    }

    pub fn definition(&self, position: &Value, uri: &str) -> Option<Value> {
        Some(json!({ "uri": uri, "range": self.range(self.word_at(position)?.2?.declared_at?) }))
    }

    pub fn completions(&self) -> Value {
        const FUNCTION: u8 = 3;
        const VARIABLE: u8 = 6;
        const KEYWORD: u8 = 14;
        let declared = self.checked.mentions.iter().filter(|mention| mention.declared_at == Some(mention.span));
        let declared = declared.map(|mention| {
            (self.checked.program.source.slice(mention.span), VARIABLE, format!("{} ({})", mention.ty, mention.what))
        });
        let built_ins = built_ins().map(|built_in| {
            (
                built_in.name,
                if built_in.usage.contains('(') { FUNCTION } else { VARIABLE },
                format!("{}: {}", built_in.usage, built_in.about),
            )
        });
        let words = syntax::DECLARATION_WORDS
            .into_iter()
            .chain(syntax::STATEMENT_WORDS)
            .chain(syntax::KEYWORDS)
            .chain(crate::engines::names())
            .chain(crate::prune::names())
            .chain(["wait"]);
        let keywords = words.map(|word| {
            (
                word,
                KEYWORD,
                KEYWORD_DOCS.iter().find(|(keyword, _)| *keyword == word).map_or("", |(_, doc)| doc).to_string(),
            )
        });
        let mut seen = rustc_hash::FxHashSet::default();
        declared
            .chain(built_ins)
            .chain(keywords)
            .filter(|item| seen.insert(item.0))
            .map(|(label, kind, detail)| json!({ "label": label, "kind": kind, "detail": detail }))
            .collect()
    }

    /// `None` if the text does not parse.
    pub fn formatting(&self) -> Option<Value> {
        let text = crate::format("the spec", self.text()).ok()?;
        Some(if text == self.text() {
            json!([])
        } else {
            json!([{ "range": self.range(Span::new(0, self.text().len())), "newText": text }])
        })
    }
}
