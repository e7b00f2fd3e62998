//! The `input` block.

use std::sync::Arc;

use super::names::{GlobalKind, Progress};
use super::{Checker, const_id};
use crate::diagnostic::words::{closest, one_of};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{CaseCount, Expr, Field, Form, Input, Item, Kind, MapRead, Needs, Token, Type};
use crate::syntax::ast::{self, Decl, ExprKind, InputItem};

const TOKENS: [(&str, Token); 5] = [
    ("int", Token::Int),
    ("digit", Token::Digit),
    ("glyph", Token::Glyph),
    ("cell", Token::Cell),
    ("word", Token::Word),
];

fn token_type(token: Token) -> Type {
    match token {
        Token::Int | Token::Digit => Type::Int,
        Token::Glyph => Type::Glyph,
        Token::Word => Type::Text,
        Token::Cell => Type::Cell,
    }
}

/// The `input` block taken apart.
struct Parts<'a> {
    span: Span,
    header: &'a [InputItem],
    cases: Option<(&'a ast::CaseCount, Span)>,
    case: &'a [InputItem],
    /// Whatever follows the `cases` block.
    surplus: &'a [InputItem],
}

impl<'a> Checker<'a> {
    fn input_parts(&self) -> Option<Parts<'a>> {
        let (items, span) = self.declarations().find_map(|(declaration, span)| {
            if let Decl::Input(items) = declaration { Some((items, span)) } else { None }
        })?;
        let span = Span { end: span.start + "input".len() as u32, ..span };
        let split = items.iter().enumerate().find_map(|(at, item)| match item {
            InputItem::Cases { count, items: case, span: cases } => Some(Parts {
                span,
                header: &items[..at],
                cases: Some((count, *cases)),
                case,
                surplus: &items[at + 1..],
            }),
            _ => None,
        });
        Some(split.unwrap_or(Parts { span, header: &[], cases: None, case: items, surplus: &[] }))
    }

    /// Declares what is read. Its type needs no expression to be checked, so this can come first.
    pub(super) fn declare_input(&mut self) {
        let Some(parts) = self.input_parts() else { return };
        for (position, item) in parts.header.iter().chain(parts.case).chain(parts.surplus).enumerate() {
            let needs =
                Needs::item(position as u32) | if position < parts.header.len() { Needs::NOTHING } else { Needs::CASE };
            let (name, ty) = match item {
                InputItem::Field(field) => (&field.name, self.form_type(&field.form)),
                InputItem::Map(map) => (
                    &map.name,
                    self.token(map.of.as_ref(), Token::Glyph, 3)
                        .map_or(Type::Any, |token| Type::map(Type::Cell, token_type(token))),
                ),
                _ => continue,
            };
            let value = self.supplied(&name.text, ty, name.span, needs);
            match item {
                InputItem::Map(map) if name.text == "grid" => {
                    if self.claim_grid(map.span) {
                        (self.grid.values, self.grid.layered) = (Some(value), map.size.len() == 3);
                    }
                }
                _ => {
                    self.mention(name.span, Some(name.span), "input", &value.ty);
                    self.declare(name, GlobalKind::Read, Progress::Done(value));
                }
            }
        }
    }

    /// One of the first `choices` of `TOKENS`.
    fn token(&mut self, name: Option<&ast::Name>, default: Token, choices: usize) -> Option<Token> {
        let Some(name) = name else { return Some(default) };
        let found = TOKENS[..choices].iter().find(|(word, _)| *word == name.text).map(|(_, token)| *token);
        if found.is_none() {
            let words = || TOKENS[..choices].iter().map(|(word, _)| *word);
            let habit = [("char", "glyph"), ("string", "word"), ("str", "word"), ("number", "int"), ("integer", "int")]
                .into_iter()
                .find(|(theirs, _)| *theirs == name.text);
            let diagnostic =
                Diagnostic::error(Code::UnknownName, format!("`{}` is not something that can be read here", name.text))
                    .label(name.span, "unknown")
                    .advise(format!("use {}", one_of(words())));
            self.report(
                habit
                    .map(|(_, ours)| ours)
                    .or_else(|| closest(&name.text, words()))
                    .into_iter()
                    .fold(diagnostic, |diagnostic, guess| diagnostic.fix(name.span, guess)),
            );
        }
        found
    }

    fn form_type(&mut self, form: &ast::Form) -> Type {
        match form {
            ast::Form::Single { kind, .. } => {
                self.token(kind.as_ref(), Token::Int, TOKENS.len()).map_or(Type::Any, token_type)
            }
            ast::Form::Repeated(_, item) => Type::list(self.form_type(item)),
            ast::Form::Record(fields) => {
                for (at, field) in fields.iter().enumerate() {
                    if let Some(first) = fields[..at].iter().find(|first| first.name.text == field.name.text) {
                        self.declared_twice(
                            &format!("`{}`", field.name.text),
                            first.name.span,
                            field.name.span,
                            "rename one of them",
                        );
                    }
                }
                Type::Record(Arc::new(
                    fields.iter().map(|field| (field.name.text.clone(), self.form_type(&field.form))).collect(),
                ))
            }
        }
    }

    pub(super) fn check_input(&mut self) {
        let Some(parts) = self.input_parts() else { return };
        if !parts.surplus.is_empty() {
            let diagnostic = Diagnostic::error(Code::Misplaced, "nothing can be read after the cases")
                .label(parts.cases.map_or(parts.span, |cases| cases.1), "this must come last");
            self.report(diagnostic.advise("move what follows it inside the `cases` block, or before it"));
        }
        let header = self.items(parts.header, 0, Needs::CASE);
        let (count, count_span) = match parts.cases {
            None => (CaseCount::One, parts.span),
            Some((ast::CaseCount::Counted, span)) => (CaseCount::Counted, span),
            Some((ast::CaseCount::UntilEnd, span)) => (CaseCount::UntilEnd, span),
            Some((ast::CaseCount::Until(words), span)) => {
                (CaseCount::Until(words.iter().flat_map(|word| self.words(word)).collect()), span)
            }
            Some((ast::CaseCount::Times(count), span)) => {
                (CaseCount::Times(self.known(count, &Type::Int, parts.header.len(), Needs::CASE)), span)
            }
        };
        let case = self.items(parts.case, parts.header.len(), Needs::NOTHING);
        self.program.input = Some(Input { span: parts.span, header, count, count_span, case });
    }

    fn items(&mut self, items: &[InputItem], first: usize, barred: Needs) -> Vec<Item> {
        let (mut checked, mut last_end) = (Vec::new(), None);
        for (position, item) in (first..).zip(items) {
            let (item, span) = match item {
                InputItem::Words(words) => (Item::Words(self.words(words), words.span), words.span),
                InputItem::Field(field) => (
                    Item::Field(
                        const_id(&self.global_value(&field.name.text, field.span)),
                        self.field_of(field, position, barred),
                    ),
                    field.span,
                ),
                InputItem::Require(condition) => {
                    (Item::Require(self.known(condition, &Type::Bool, position, barred)), condition.span)
                }
                InputItem::Map(map) => (Item::Map(self.map_read(map, position, barred)), map.span),
                InputItem::Cases { span, .. } => {
                    self.report(
                        Diagnostic::error(Code::Misplaced, "cases cannot hold cases")
                            .label(*span, "the inner one")
                            .advise("read a list instead: `read queries: Q of { a: int, b: int }`"),
                    );
                    continue;
                }
            };
            if last_end
                .is_some_and(|end| self.program.source.slice(Span { start: end, end: span.start }).contains("read"))
            {
                checked.push(Item::Break);
            }
            last_end = Some(span.end);
            checked.push(item);
        }
        checked
    }

    fn map_read(&mut self, map: &ast::ReadMap, position: usize, barred: Needs) -> MapRead {
        let is_grid = map.name.text == "grid";
        let target = if is_grid { self.grid_values(map.span) } else { self.global_value(&map.name.text, map.span) };
        let token = self.token(map.of.as_ref(), Token::Glyph, 3);
        let range = map
            .range
            .as_ref()
            .map(|range| self.known(range, &Type::set(token.map_or(Type::Any, token_type)), position, barred));
        let size = map.size.iter().map(|side| self.known(side, &Type::Int, position, barred)).collect();
        MapRead {
            target: const_id(&target),
            span: map.span,
            size,
            token: token.unwrap_or(Token::Glyph),
            range,
            is_grid,
        }
    }

    fn field_of(&mut self, field: &ast::Field, position: usize, barred: Needs) -> Field {
        Field { name: field.name.text.clone(), span: field.span, form: self.form(&field.form, position, barred) }
    }

    fn form(&mut self, form: &ast::Form, position: usize, barred: Needs) -> Form {
        match form {
            ast::Form::Single { kind, range } => {
                let token = self.token(kind.as_ref(), Token::Int, TOKENS.len());
                let range = range
                    .as_ref()
                    .map(|range| self.known(range, &Type::set(token.map_or(Type::Any, token_type)), position, barred));
                Form::Single(token.unwrap_or(Token::Int), range)
            }
            ast::Form::Repeated(count, item) => Form::Repeated(
                self.known(count, &Type::Int, position, barred),
                Box::new(self.form(item, position, barred)),
            ),
            ast::Form::Record(fields) => {
                Form::Record(fields.iter().map(|field| self.field_of(field, position, barred)).collect())
            }
        }
    }

    /// An expression that must be known once `position` items have been read.
    fn known(&mut self, expr: &ast::Expr, ty: &Type, position: usize, barred: Needs) -> Expr {
        let checked = self.typed(expr, ty);
        let checked = self.before_search(checked, "the input");
        let is_early = |part: &Expr| {
            matches!(part.kind, Kind::Const(_))
                && (part.needs.items_read as usize > position || part.needs.any_of(barred))
        };
        let Some(part) = checked.find(&is_early) else { return checked };
        let diagnostic = Diagnostic::error(
            Code::Misplaced,
            format!("`{}` is not known yet at this point of the input", self.text(part.span)),
        );
        self.fail(
            diagnostic.label(part.span, "used too soon").advise(
                "read it first; to check a value against what follows it, add `require CONDITION` further down",
            ),
        )
    }

    fn words(&mut self, literal: &ast::Expr) -> Vec<String> {
        match &*literal.kind {
            ExprKind::Int(number) => vec![number.to_string()],
            ExprKind::Glyph(glyph) => vec![glyph.to_string()],
            _ => self.plain_text(literal).split_whitespace().map(str::to_string).collect(),
        }
    }

    /// A string that must have no holes.
    pub(super) fn plain_text(&mut self, literal: &ast::Expr) -> String {
        match &*literal.kind {
            ExprKind::Text(text) => return text.clone(),
            ExprKind::Error => {}
            _ => self.report(
                Diagnostic::error(Code::Misplaced, "this text must be written out in full")
                    .label(literal.span, "has a `{…}` in it")
                    .advise("write `\\{` for a plain brace"),
            ),
        }
        String::new()
    }
}
