//! Types for expressions, and what to say when one has the wrong type.

use super::{Checker, cell_set, choose, glyphs_of, int, literal, op, unknown};
use crate::diagnostic::words::{closest, one_of};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Expr, Kind, Op, Type};
use crate::limits;
use crate::syntax::ast::{self, ExprKind};
use crate::value::Value;

impl Checker<'_> {
    pub(super) fn expr(&mut self, expr: &ast::Expr) -> Expr {
        match self.nested(expr.span, |this| this.by_kind(&expr.kind, expr.span)) {
            Some(checked)
                if checked.depth > 2 * limits::EXPRESSION_DEPTH
                    || checked.ty.exceeds(&mut { limits::BRACKET_DEPTH }) =>
            {
                self.too_deep(expr.span)
            }
            Some(checked) => checked,
            None => unknown(expr.span),
        }
    }

    fn by_kind(&mut self, kind: &ExprKind, span: Span) -> Expr {
        match kind {
            ExprKind::Int(number) => int(*number, span),
            ExprKind::Glyph(glyph) => literal(Value::Glyph(*glyph), Type::Glyph, span),
            ExprKind::Text(text) => literal(text.clone().into(), Type::Text, span),
            ExprKind::Format(pieces) => {
                let pieces: Vec<Expr> = pieces.iter().map(|piece| self.expr(piece)).collect();
                let pieces: Vec<Expr> = pieces.into_iter().map(|piece| self.printed(piece)).collect();
                op(Op::Format, pieces, Type::Text, span)
            }
            ExprKind::Name(name) => self.resolve(name, span),
            ExprKind::Tuple(parts) => self.cell(parts, span),
            ExprKind::List(items) => {
                let (items, ty) = self.alike(items.iter(), true);
                op(Op::MakeList, items, Type::list(ty), span)
            }
            ExprKind::Set(members) => {
                let (members, ty) = self.alike(members.iter(), false);
                op(Op::MakeSet, members, Type::set(ty), span)
            }
            ExprKind::Map(pairs) => {
                let (keys, key_type) = self.alike(pairs.iter().map(|pair| &pair.0), false);
                let (values, value_type) = self.alike(pairs.iter().map(|pair| &pair.1), false);
                let parts: Vec<Expr> = keys.into_iter().zip(values).flat_map(<[Expr; 2]>::from).collect();
                let map = op(Op::MakeMap, parts, Type::map(key_type, value_type), span);
                if super::chance::may_repeat_a_key(&map) {
                    self.maps_that_may_merge.push((span, map.ty.clone()));
                }
                map
            }
            ExprKind::Filter(binder, filter) => self.filtered_set(binder, filter, span),
            ExprKind::Fold(fold) => self.comprehension(fold, span),
            ExprKind::Call(name, arguments) => self.call(name, arguments, span),
            ExprKind::Index(collection, key) => {
                let (collection, key) = (self.expr(collection), self.expr(key));
                match self.ends_of(&key).filter(|_| matches!(collection.ty, Type::Text | Type::List(_))) {
                    Some(ends) => self.slice(collection, ends, span),
                    None => self.index(collection, key, span),
                }
            }
            ExprKind::Field(inner, name) => self.field(inner, name, span),
            ExprKind::Unary(operator, operand) => self.unary(*operator, operand, span),
            ExprKind::Binary(operator, at, left, right) => {
                let (left, right) = (self.expr(left), self.expr(right));
                self.binary(*operator, *at, left, right, span)
            }
            ExprKind::If(condition, then, otherwise) => {
                let (condition, then, otherwise) = (self.condition(condition), self.expr(then), self.expr(otherwise));
                let (then, otherwise, ty) = self.either(then, otherwise);
                choose(condition, then, otherwise, ty, span)
            }
            ExprKind::Error => unknown(span),
        }
    }

    pub(super) fn typed(&mut self, expr: &ast::Expr, wanted: &Type) -> Expr {
        let checked = self.expr(expr);
        self.coerce(checked, wanted)
    }

    pub(super) fn condition(&mut self, expr: &ast::Expr) -> Expr {
        self.typed(expr, &Type::Bool)
    }

    /// Checks that `expr` has the type. Where a set of cells is wanted, one cell will do.
    pub(super) fn coerce(&mut self, expr: Expr, wanted: &Type) -> Expr {
        if expr.ty == Type::Cell && *wanted == cell_set() {
            let span = expr.span;
            return op(Op::MakeSet, [expr], cell_set(), span);
        }
        if expr.ty == Type::Int && *wanted == Type::Real {
            return self.as_real(expr);
        }
        if expr.ty.unify(wanted).is_some() { expr } else { self.mismatch(&expr, wanted) }
    }

    fn mismatch(&mut self, found: &Expr, wanted: &Type) -> Expr {
        let text = self.program.source.slice(found.span).to_string();
        let diagnostic = Diagnostic::error(Code::TypeMismatch, format!("{wanted} is needed here, not {}", found.ty))
            .label(found.span, format!("this is {}", found.ty));
        let repair = |help: &str, with: String| diagnostic.clone().advise(help).fix(found.span, with);
        let example = |help: &str, with: String| diagnostic.clone().advise(help).example(found.span, with);
        let tile = self.tile_named_by(found).filter(|_| *wanted == cell_set());
        self.fail(match (&found.ty, wanted, tile) {
            (_, _, Some(tile)) => repair("rules name a tile, not what is drawn for it:", tile),
            (Type::Int, Type::Bool, _) if matches!(text.as_str(), "0" | "1") => {
                example("a number is not true or false; write the word:", (text == "1").to_string())
            }
            (Type::Int, Type::Bool, _) => {
                example("a number is not true or false; compare it with something:", format!("{text} != 0"))
            }
            (Type::Set(member), Type::Bool, _) if **member == Type::Cell => {
                let help = "what was picked up earlier must be remembered in a `state` variable; or say what must be in the set now:";
                example(help, format!("pos in {text}"))
            }
            (Type::Set(member), _, _) if **member == *wanted => {
                let help = "`the` gives the only member of a set:";
                match self.program.tiles.iter().any(|tile| tile.name == text && tile.at_most_once) {
                    true => repair(help, format!("the {text}")),
                    false => example(help, format!("the {text}")),
                }
            }
            (Type::Bool, Type::Int, _) => {
                example("say which number each outcome stands for:", format!("(if {text} then 1 else 0)"))
            }
            (Type::Glyph, Type::Int, _) => {
                example("`digit` gives a digit's number; or read the grid `of digit`:", format!("digit({text})"))
            }
            (Type::Text, Type::Glyph, _) if text.chars().count() == 3 => {
                repair("a glyph goes in single quotes:", text.replace('"', "'"))
            }
            (Type::Glyph, Type::Text, _) if found.literal().is_some() => {
                repair("a string goes in double quotes:", text.replace('\'', "\""))
            }
            (Type::Glyph | Type::Int, Type::Text, _) => {
                example("a value becomes a string inside braces:", format!("\"{{{text}}}\""))
            }
            (Type::Text, Type::List(item), _) if **item == Type::Glyph => {
                example("a comprehension lists a string's glyphs:", format!("list(g in {text}: g)"))
            }
            (Type::Text, Type::Int, _) if found.literal().is_some() => {
                diagnostic.advise("a value that is read is a number, unless it is declared as in `read name: word`")
            }
            (Type::Text, Type::Int, _) => {
                example("`number` gives the number that a string spells:", format!("number({text})"))
            }
            (found, Type::Set(member), _) if found == &**member => {
                example("a set goes in braces:", format!("{{{text}}}"))
            }
            (Type::Real, ..) => diagnostic.advise(
                "a real number takes `+ - * /`, comparisons, `min`, `max`, `abs` and `sum`, and prints through `decimal`",
            ),
            (Type::Printable, ..) => diagnostic.advise(
                "a value that may be a number or a string can only be printed; use the number before adding the `else`",
            ),
            (_, Type::Cell, _) => diagnostic
                .advise("a cell is written `(row, col)`, and an offset likewise or as `up`, `down`, `left` or `right`"),
            _ if *wanted == cell_set() => diagnostic.advise("name a tile, or write `{c in cells where …}`"),
            _ => diagnostic.advise(format!("put {wanted} here")),
        })
    }

    /// The tile that a glyph or a number is drawn for.
    pub(super) fn tile_named_by(&self, expr: &Expr) -> Option<String> {
        let value = match expr.literal()? {
            Value::Text(text) if text.chars().count() == 1 => text.chars().next()? as i64,
            Value::Text(text) => {
                return self.program.tiles.iter().find(|tile| tile.name == **text).map(|tile| tile.name.clone());
            }
            other => other.number()?,
        };
        self.program.tiles.iter().find(|tile| tile.has(value)).map(|tile| tile.name.clone())
    }

    /// Checks values that must all have one type.
    fn alike<'e>(&mut self, exprs: impl Iterator<Item = &'e ast::Expr>, may_mix: bool) -> (Vec<Expr>, Type) {
        let (mut checked, mut ty) = (Vec::new(), Type::Any);
        for expr in exprs {
            let expr = self.expr(expr);
            match ty.unify(&expr.ty).or_else(|| printable(&ty, &expr.ty).filter(|_| may_mix)) {
                Some(both) => ty = both,
                None => drop(self.mismatch(&expr, &ty)),
            }
            checked.push(expr);
        }
        if ty == Type::Printable {
            checked = checked.into_iter().map(|item| self.printed(item)).collect();
        }
        (checked, ty)
    }

    /// Two values of which one will be taken, and the type of the result.
    pub(super) fn either(&mut self, first: Expr, second: Expr) -> (Expr, Expr, Type) {
        let (mut first, mut second) = self.widened(first, second);
        if printable(&first.ty, &second.ty).is_some() {
            (first, second) = (self.printed(first), self.printed(second));
        }
        let ty = match first.ty.unify(&second.ty).or_else(|| printable(&first.ty, &second.ty)) {
            Some(ty) => return (first, second, ty),
            None if second.ty == cell_set() && first.ty == Type::Cell => cell_set(),
            None => first.ty.clone(),
        };
        (self.coerce(first, &ty), self.coerce(second, &ty), ty)
    }

    fn cell(&mut self, parts: &[ast::Expr], span: Span) -> Expr {
        let mut axes: Vec<Expr> = parts.iter().map(|part| self.typed(part, &Type::Int)).collect();
        if axes.len() == 2 {
            axes.insert(0, int(0, span));
        } else if axes.len() != 3 || !self.grid.layered {
            let diagnostic = Diagnostic::error(
                Code::TypeMismatch,
                format!("a cell of this grid does not have {} coordinates", axes.len()),
            );
            return self.fail(
                diagnostic
                    .label(span, "not a cell")
                    .advise("a cell is `(row, col)`, or `(layer, row, col)` on a layered grid; a list goes in `[ ]`"),
            );
        }
        op(Op::MakeCell, axes, Type::Cell, span)
    }

    /// On a torus a look-up by cell wraps, so it needs the grid as a last operand.
    pub(super) fn with_torus(&mut self, mut operands: Vec<Expr>, key: &Type, span: Span) -> Vec<Expr> {
        if self.grid.wraps && *key == Type::Cell {
            operands.push(self.cells(span));
        }
        operands
    }

    /// The types of a collection's keys and values.
    pub(super) fn entry_types(&mut self, collection: &Expr) -> Option<(Type, Type)> {
        let help = match &collection.ty {
            Type::Any => return Some((Type::Any, Type::Any)),
            Type::List(item) => return Some((Type::Int, (**item).clone())),
            Type::Map(key, value) if let Type::Group(item) = &**value => {
                return Some(((**key).clone(), Type::List(item.clone())));
            }
            Type::Map(key, value) => return Some(((**key).clone(), (**value).clone())),
            Type::Set(_) => "to test for a member, write `x in SET`",
            Type::Cell => "a cell's coordinates are `.row` and `.col`",
            _ => "only a list, a string or a map takes `[ ]`; the grid takes one cell, as in `grid[(row, col)]`",
        };
        let diagnostic = Diagnostic::error(Code::TypeMismatch, format!("{} cannot be indexed", collection.ty));
        self.report(diagnostic.label(collection.span, format!("this is {}", collection.ty)).advise(help));
        None
    }

    pub(super) fn index(&mut self, collection: Expr, key: Expr, span: Span) -> Expr {
        let collection = glyphs_of(collection);
        let Some((key_type, ty)) = self.entry_types(&collection) else { return unknown(span) };
        if key.ty.unify(&key_type).is_none() {
            return self.mismatch(&key, &key_type);
        }
        let is_grouped = matches!(&collection.ty, Type::Map(_, value) if matches!(**value, Type::Group(_)));
        let entry = op(Op::Index, self.with_torus(vec![collection, key], &key_type, span), ty.clone(), span);
        if !is_grouped {
            return entry;
        }
        let empty = literal(Vec::new().into(), ty.clone(), span);
        Expr::new(Kind::Else(Box::new([entry, empty])), ty, span)
    }

    fn slice(&mut self, sequence: Expr, ends: [Expr; 2], span: Span) -> Expr {
        let ([first, last], ty) = (ends.map(|end| self.coerce(end, &Type::Int)), sequence.ty.clone());
        op(Op::Slice, [sequence, first, last], ty, span)
    }

    fn field(&mut self, inner: &ast::Expr, name: &ast::Name, span: Span) -> Expr {
        let inner = self.expr(inner);
        let fields: Vec<(String, Type)> = match &inner.ty {
            Type::Record(fields) => fields.to_vec(),
            Type::Cell | Type::Any => ["layer", "row", "col"].map(|axis| (axis.to_string(), Type::Int)).into(),
            _ => return self.mismatch(&inner, &Type::Cell),
        };
        match fields.iter().position(|field| field.0 == name.text) {
            Some(index) => op(
                if matches!(inner.ty, Type::Record(_)) { Op::Item(index) } else { Op::Axis(index) },
                [inner],
                fields[index].1.clone(),
                span,
            ),
            None if inner.ty == Type::Any => unknown(span),
            None => {
                let names = || fields.iter().map(|field| field.0.as_str());
                let habit = [("y", "row"), ("r", "row"), ("x", "col"), ("c", "col"), ("column", "col")]
                    .into_iter()
                    .find(|(theirs, _)| *theirs == name.text && inner.ty == Type::Cell);
                let diagnostic = Diagnostic::error(Code::UnknownName, format!("{} has no `{}`", inner.ty, name.text))
                    .label(name.span, "no such part")
                    .advise(format!("use {}", one_of(names())));
                self.fail(match habit.map(|(_, ours)| ours).or_else(|| closest(&name.text, names())) {
                    Some(guess) => diagnostic.fix(name.span, guess),
                    None => diagnostic,
                })
            }
        }
    }

    /// Checks that values of this expression can be put in order.
    pub(super) fn ordered(&mut self, expr: Expr) -> Expr {
        match expr.ty {
            Type::Any | Type::Int | Type::Real | Type::Glyph | Type::Cell | Type::Text | Type::List(_) => expr,
            _ => self.mismatch(&expr, &Type::Int),
        }
    }
}

/// A string may stand in for anything that prints, at the price that the result can only be printed.
fn printable(a: &Type, b: &Type) -> Option<Type> {
    let is_text = |ty: &Type| matches!(ty, Type::Text | Type::Printable);
    let is_route = |ty: &Type| matches!(ty, Type::List(_));
    (is_text(a) || is_text(b) || is_route(a) && *b == Type::Int).then_some(Type::Printable)
}
