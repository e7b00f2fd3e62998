//! The forms of the values that the input holds.

use std::sync::Arc;

use super::Checker;
use super::builtins::built_in;
use super::names::{GlobalKind, Progress};
use crate::diagnostic::words::{closest, one_of};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Coordinates, Expr, Field, Form, Kind, Needs, Part, Token, Type};
use crate::syntax::ast::{self, ExprKind, PatternPart};

const TOKENS: [(&str, Token); 6] = [
    ("int", Token::Int),
    ("digit", Token::Digit),
    ("glyph", Token::Glyph),
    ("cell", Token::Cell(Coordinates { is_column_first: false, origin: 0 })),
    ("word", Token::Word),
    ("xy", Token::Cell(Coordinates { is_column_first: true, origin: 0 })),
];

/// The first so many of `TOKENS` can fill a map.
pub const MAP_TOKENS: usize = 3;

/// A place in the input.
#[derive(Clone, Copy)]
pub struct Stage {
    /// How many items have been read.
    pub position: usize,
    /// What else is not known there.
    pub barred: Needs,
}

/// Whose names the fields of a record are.
#[derive(Clone, Copy, PartialEq)]
pub enum Names {
    OfTheSpec,
    OfTheRecord,
}

pub fn token_type(token: Token) -> Type {
    match token {
        Token::Int | Token::Digit => Type::Int,
        Token::Glyph => Type::Glyph,
        Token::Word => Type::Text,
        Token::Cell(_) => Type::Cell,
    }
}

impl Checker<'_> {
    /// One of the first `choices` of `TOKENS`.
    pub(super) fn token(&mut self, name: Option<&ast::Name>, default: Token, choices: usize) -> Option<Token> {
        const HABITS: [(&str, &str); 7] = [
            ("char", "glyph"),
            ("string", "word"),
            ("str", "word"),
            ("number", "int"),
            ("integer", "int"),
            ("list", "list of int"),
            ("lines", "lines of word"),
        ];
        let Some(name) = name else { return Some(default) };
        if let Some((_, token)) = TOKENS[..choices].iter().find(|(word, _)| *word == name.text) {
            return Some(*token);
        }
        let words = || TOKENS[..choices].iter().map(|(word, _)| *word);
        let habit = HABITS.into_iter().find(|(theirs, _)| *theirs == name.text).map(|(_, ours)| ours);
        let diagnostic =
            Diagnostic::error(Code::UnknownName, format!("`{}` is not something that can be read here", name.text))
                .label(name.span, "unknown")
                .advise(format!("use {}", one_of(words())));
        self.report(match habit.or_else(|| closest(&name.text, words())) {
            Some(guess) => diagnostic.fix(name.span, guess),
            None => diagnostic,
        });
        None
    }

    pub(super) fn form_type(&mut self, form: &ast::Form) -> Type {
        match form {
            ast::Form::Single { kind, .. } => {
                self.token(kind.as_ref(), Token::Int, TOKENS.len()).map_or(Type::Any, token_type)
            }
            ast::Form::Repeated(_, item) => Type::list(self.form_type(item)),
            ast::Form::Record(fields) => self.record_type(&Vec::from_iter(fields)),
            ast::Form::Pattern(pattern) => self.record_type(&Vec::from_iter(pattern.fields())),
        }
    }

    pub(super) fn record_type(&mut self, fields: &[&ast::Field]) -> Type {
        for (at, field) in fields.iter().enumerate() {
            if let Some(first) = fields[..at].iter().find(|first| first.name.text == field.name.text) {
                let name = format!("`{}`", field.name.text);
                self.declared_twice(&name, first.name.span, field.name.span, "rename one of them");
            }
        }
        let types = fields.iter().map(|field| (field.name.text.clone(), self.form_type(&field.form)));
        Type::Record(Arc::new(types.collect()))
    }

    pub(super) fn field_of(&mut self, field: &ast::Field, stage: Stage) -> Field {
        Field { name: field.name.text.clone(), span: field.span, form: self.form(&field.form, stage), local: None }
    }

    fn form(&mut self, form: &ast::Form, stage: Stage) -> Form {
        match form {
            ast::Form::Single { kind, origin, range } => {
                let token = self.token(kind.as_ref(), Token::Int, TOKENS.len());
                let token = origin.iter().fold(token, |token, origin| self.counted_from(token?, origin));
                Form::Single(token.unwrap_or(Token::Int), range.as_ref().map(|range| self.range(range, token, stage)))
            }
            ast::Form::Repeated(count, item) => match count.name().filter(|name| !self.is_known(name, stage)) {
                Some("list") => Form::List(Box::new(self.form(item, stage))),
                Some("lines") => Form::Lines(Box::new(self.form(item, stage))),
                _ => Form::Repeated(self.known(count, &Type::Int, stage), Box::new(self.form(item, stage))),
            },
            ast::Form::Record(fields) => Form::Record(self.fields(fields.iter(), Names::OfTheRecord, stage)),
            ast::Form::Pattern(pattern) => self.pattern(pattern, Names::OfTheRecord, stage),
        }
    }

    pub(super) fn pattern(&mut self, pattern: &ast::Pattern, names: Names, stage: Stage) -> Form {
        let mut fields = self.fields(pattern.fields(), names, stage).into_iter();
        let part = |part: &PatternPart| match part {
            PatternPart::Text(text) => Some(Part::Text(text.clone())),
            PatternPart::Skip => Some(Part::Skip),
            PatternPart::Hole(_) => fields.next().map(Part::Hole),
        };
        Form::Pattern(pattern.parts.iter().filter_map(part).collect())
    }

    /// Each field may read those before it, unless the spec has something else of that name.
    fn fields<'f>(&mut self, fields: impl Iterator<Item = &'f ast::Field>, names: Names, stage: Stage) -> Vec<Field> {
        let (mark, mut checked, mut hidden) = (self.scope.len(), Vec::new(), Vec::<&ast::Name>::new());
        for field in fields {
            let mentioned = self.mentions.len();
            checked.push(self.field_of(field, stage));
            self.doubt_hidden_fields(&hidden, mentioned);
            let name = &field.name.text;
            let is_built_in = self.grid.span.is_some() && built_in(name).is_some_and(|it| !it.usage.contains('('));
            if names == Names::OfTheRecord && (self.is_known(name, stage) || is_built_in) {
                hidden.push(&field.name);
            } else {
                let ty = self.form_type(&field.form);
                self.bind_local(&field.name, ty, false);
            }
        }
        for binding in self.scope.split_off(mark).into_iter().filter(|binding| binding.is_used) {
            let field = checked.iter_mut().find(|field| field.name == binding.name.text);
            if let (Some(field), Kind::Local(local)) = (field, binding.value.kind) {
                field.local = Some(local);
            }
        }
        checked
    }

    /// Advises on each use, among the mentions from `first` on, of a name that is also that of an earlier field.
    fn doubt_hidden_fields(&mut self, hidden: &[&ast::Name], first: usize) {
        for field in hidden {
            let is_use = |mention: &&super::Mention| {
                mention.declared_at != Some(mention.span) && self.program.source.slice(mention.span) == field.text
            };
            let Some(used) = self.mentions[first..].iter().find(is_use).map(|mention| mention.span) else { continue };
            self.report(
                Diagnostic::advice(Code::HiddenField, format!("this `{}` is not the field before it", field.text))
                    .label(used, "the name has this meaning already")
                    .label(field.span, "the field")
                    .advise("to use the field, give it a name that nothing else has"),
            );
        }
    }

    /// Whether the spec has a value of this name by this stage.
    fn is_known(&self, name: &str, stage: Stage) -> bool {
        let is_global = self.globals.get(name).is_some_and(|global| match (global.kind, &global.progress) {
            (GlobalKind::Read, Progress::Done(value)) => value.needs.items_read as usize <= stage.position,
            (kind, _) => !matches!(kind, GlobalKind::Function(_)),
        });
        is_global || self.scope.iter().any(|binding| binding.name.text == name)
    }

    fn counted_from(&mut self, token: Token, origin: &ast::Expr) -> Option<Token> {
        let (message, help) = match (token, &*origin.kind) {
            (Token::Cell(coordinates), &ExprKind::Int(origin)) if let Ok(origin) = origin.try_into() => {
                return Some(Token::Cell(Coordinates { origin, ..coordinates }));
            }
            (Token::Cell(_), _) => ("rows and columns cannot count from this", "write `cell from 1`"),
            _ => (
                "only a `cell` or an `xy` counts `from` a number",
                "read the number as it is, and subtract where it is used",
            ),
        };
        self.report(Diagnostic::error(Code::Misplaced, message).label(origin.span, "here").advise(help));
        None
    }

    /// The set that a valid value lies in. A string or a list stands for the set of its items.
    pub(super) fn range(&mut self, range: &ast::Expr, token: Option<Token>, stage: Stage) -> Expr {
        let range = self.expr(range);
        let range = self.members_as_set(range);
        let range = self.coerce(range, &Type::set(token.map_or(Type::Any, token_type)));
        self.in_time(range, stage)
    }

    pub(super) fn known(&mut self, expr: &ast::Expr, ty: &Type, stage: Stage) -> Expr {
        let checked = self.typed(expr, ty);
        self.in_time(checked, stage)
    }

    /// Checks that the expression can be worked out at this stage.
    fn in_time(&mut self, expr: Expr, stage: Stage) -> Expr {
        let checked = self.before_search(expr, "the input");
        let is_early = |part: &Expr| {
            matches!(part.kind, Kind::Const(_))
                && (part.needs.items_read as usize > stage.position || part.needs.any_of(stage.barred))
        };
        let Some(part) = checked.find(&is_early) else { return checked };
        let message = format!("`{}` is not known yet at this point of the input", self.text(part.span));
        let help = "read it first; to check a value against what follows it, add `require CONDITION` further down";
        self.fail(Diagnostic::error(Code::Misplaced, message).label(part.span, "used too soon").advise(help))
    }
}
