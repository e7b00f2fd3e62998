//! What an editor may ask about a spec, in bytes and plain text. The language server and the playground translate it.

mod colours;
mod keywords;

pub use colours::Colour;
use keywords::keyword_doc;
use rustc_hash::FxHashSet;

use crate::check::{Checked, Mention, built_ins};
use crate::diagnostic::{Diagnostic, Fix, Source, Span};
use crate::ir::{Clock, Program, Type};
use crate::solve::{Adviser, Spec, describe_clock};
use crate::syntax::{self, TokenKind};
use crate::{engines, prune};

pub struct Assistant {
    checked: Checked,
}

pub struct Completion<'a> {
    pub word: &'a str,
    /// `Keyword`, `Function` or `Variable`.
    pub kind: Colour,
    pub detail: String,
}

fn touches(span: Span, offset: u32) -> bool {
    span.start <= offset && offset <= span.end
}

/// The message, the main label and the help.
pub fn full_message(diagnostic: &Diagnostic) -> String {
    let label = diagnostic.labels().first().map_or(String::new(), |label| format!(" ({})", label.text));
    format!("{}{label}\n{}", diagnostic.message(), diagnostic.full_help()).trim_end().to_string()
}

impl Assistant {
    pub fn new(text: &str) -> Self {
        let mut checked = Spec::examine(&Source::new("the spec", text), &[]);
        if !checked.diagnostics.iter().any(Diagnostic::is_error) {
            checked.diagnostics.extend(Adviser::without_input(&checked.program));
        }
        Assistant { checked }
    }

    pub fn source(&self) -> &Source {
        &self.checked.program.source
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.checked.diagnostics
    }

    /// `None` if the spec has errors.
    pub fn program(&self) -> Option<&Program> {
        (!self.diagnostics().iter().any(Diagnostic::is_error)).then_some(&self.checked.program)
    }

    pub fn colours(&self) -> Vec<(Span, Colour)> {
        colours::colours(&self.source().text, &self.checked.mentions)
    }

    pub fn title_of(&self, fix: &Fix) -> String {
        let old = self.source().quote(fix.span);
        match fix.text.trim() {
            "" => format!("Remove `{}`", old.trim()),
            new if old.is_empty() => format!("Insert `{new}`"),
            new => format!("Replace `{old}` with `{new}`"),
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

    /// The word at this place, and paragraphs about it.
    pub fn hover(&self, offset: u32) -> Option<(Span, Vec<String>)> {
        let mention = self.mention_at(offset);
        let span = match mention {
            Some(mention) => mention.span,
            None => self.word_at(offset)?,
        };
        let paragraphs = self.describe(self.source().slice(span), mention);
        (!paragraphs.is_empty()).then_some((span, paragraphs))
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
        if let Some((program, clock)) = self.program().zip(Clock::ALL.into_iter().find(|clock| clock.name() == word)) {
            paragraphs.push(format!("A state {}.", describe_clock(program, clock)));
        }
        paragraphs
    }

    pub fn definition(&self, offset: u32) -> Option<Span> {
        self.mention_at(offset)?.declared_at
    }

    pub fn completions(&self) -> Vec<Completion<'_>> {
        let (mut items, mut seen) = (Vec::new(), FxHashSet::default());
        let mut offer =
            |word, kind, detail| items.extend(seen.insert(word).then_some(Completion { word, kind, detail }));
        for mention in self.checked.mentions.iter().filter(|mention| mention.declared_at == Some(mention.span)) {
            offer(self.source().slice(mention.span), Colour::Variable, format!("{} ({})", mention.ty, mention.what));
        }
        for built_in in built_ins() {
            let kind = if built_in.usage.contains('(') { Colour::Function } else { Colour::Variable };
            offer(built_in.name, kind, format!("{}: {}", built_in.usage, built_in.about));
        }
        let keywords = syntax::DECLARATION_WORDS.into_iter().chain(syntax::STATEMENT_WORDS).chain(syntax::KEYWORDS);
        for word in keywords.chain(engines::names()).chain(prune::names()).chain(["wait"]) {
            offer(word, Colour::Keyword, keyword_doc(word).unwrap_or_default().to_string());
        }
        items
    }
}
