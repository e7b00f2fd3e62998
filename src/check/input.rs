//! The `input` block.

use super::forms::{MAP_TOKENS, Names, Stage, token_type};
use super::names::{GlobalKind, Progress};
use super::{Checker, const_id, op};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{CaseCount, Expr, Field, Input, Item, LineFilter, MapRead, Needs, Op, Token, Type};
use crate::syntax::ast::{self, Decl, ExprKind, InputItem, PatternPart};

/// The `input` block taken apart.
struct Parts<'a> {
    span: Span,
    header: &'a [InputItem],
    cases: Option<(&'a ast::CaseCount, Span)>,
    case: &'a [InputItem],
    /// Whatever follows the `cases` block.
    surplus: &'a [InputItem],
}

/// The words of a pattern that has no holes.
fn plain_words(pattern: &ast::Pattern) -> Option<Vec<String>> {
    match &pattern.parts[..] {
        [] => Some(vec![]),
        [PatternPart::Text(text)] => Some(text.split_whitespace().map(str::to_string).collect()),
        _ => None,
    }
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
                    self.token(map.of.as_ref(), Token::Glyph, MAP_TOKENS)
                        .map_or(Type::Any, |token| Type::map(Type::Cell, token_type(token))),
                ),
                InputItem::Pattern(pattern) if plain_words(pattern).is_none() => {
                    self.declare_holes(pattern, position, needs);
                    continue;
                }
                _ => continue,
            };
            let value = self.supplied(&name.text, ty, name.span, needs);
            match item {
                InputItem::Map(map) if name.text == "grid" => {
                    if self.claim_grid(map.span) {
                        (self.grid.values, self.grid.layered) = (Some(value), map.size.len() == 3);
                    }
                }
                _ => self.declare_read(name, value),
            }
        }
    }

    fn declare_read(&mut self, name: &'a ast::Name, value: Expr) {
        self.mention(name.span, Some(name.span), "input", &value.ty);
        self.declare(name, GlobalKind::Read, Progress::Done(value));
    }

    /// A pattern is read as one record, and each hole names a field of that.
    fn declare_holes(&mut self, pattern: &'a ast::Pattern, position: usize, needs: Needs) {
        let fields = Vec::from_iter(pattern.fields());
        let ty = self.record_type(&fields);
        let record = self.supplied(&self.text(pattern.span), ty, pattern.span, needs);
        self.patterns.insert(position, const_id(&record));
        for (index, field) in fields.into_iter().enumerate() {
            let value = op(Op::Item(index), [record.clone()], self.form_type(&field.form), field.name.span);
            let value = self.define(&field.name.text, value);
            self.declare_read(&field.name, value);
        }
    }

    fn line_filter(&mut self, condition: &ast::Expr) -> LineFilter {
        let name = ast::Name { text: "line".to_string(), span: Span { end: condition.span.start, ..condition.span } };
        let line = self.bind_local(&name, Type::Text, false);
        let condition = self.known(condition, &Type::Bool, Stage { position: 0, barred: Needs::CASE });
        self.leave_scope(0, false);
        LineFilter { line, condition }
    }

    pub(super) fn check_input(&mut self) {
        let Some(parts) = self.input_parts() else { return };
        let mut ignored = Vec::new();
        for item in parts.header.iter().chain(parts.case).chain(parts.surplus) {
            if let InputItem::Ignore(condition) = item {
                ignored.push(self.line_filter(condition));
            }
        }
        if !parts.surplus.iter().all(|item| matches!(item, InputItem::Ignore(_))) {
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
                let stage = Stage { position: parts.header.len(), barred: Needs::CASE };
                (CaseCount::Times(self.known(count, &Type::Int, stage)), span)
            }
        };
        let case = self.items(parts.case, parts.header.len(), Needs::NOTHING);
        self.program.input = Some(Input { span: parts.span, ignored, header, count, count_span, case });
    }

    fn items(&mut self, items: &[InputItem], first: usize, barred: Needs) -> Vec<Item> {
        let (mut checked, mut last_end) = (Vec::new(), None);
        for (position, item) in (first..).zip(items) {
            let stage = Stage { position, barred };
            let (item, span) = match item {
                InputItem::Ignore(_) => continue,
                InputItem::Pattern(pattern) => (self.pattern_read(pattern, stage), pattern.span),
                InputItem::Field(field) => {
                    let target = const_id(&self.global_value(&field.name.text, field.span));
                    (Item::Field(target, self.field_of(field, stage)), field.span)
                }
                InputItem::Require(condition) => {
                    (Item::Require(self.known(condition, &Type::Bool, stage)), condition.span)
                }
                InputItem::Map(map) => (Item::Map(self.map_read(map, stage)), map.span),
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

    fn pattern_read(&mut self, pattern: &ast::Pattern, stage: Stage) -> Item {
        if let Some(words) = plain_words(pattern) {
            return Item::Words(words, pattern.span);
        }
        let form = self.pattern(pattern, Names::OfTheSpec, stage);
        let field = Field { name: "the pattern".to_string(), span: pattern.span, form, local: None };
        Item::Field(self.patterns[&stage.position], field)
    }

    fn map_read(&mut self, map: &ast::ReadMap, stage: Stage) -> MapRead {
        let is_grid = map.name.text == "grid";
        let target = if is_grid { self.grid_values(map.span) } else { self.global_value(&map.name.text, map.span) };
        let token = self.token(map.of.as_ref(), Token::Glyph, MAP_TOKENS);
        let range = map.range.as_ref().map(|range| self.range(range, token, stage));
        let size = map.size.iter().map(|side| self.known(side, &Type::Int, stage)).collect();
        MapRead {
            target: const_id(&target),
            span: map.span,
            size,
            token: token.unwrap_or(Token::Glyph),
            range,
            is_grid,
        }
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
