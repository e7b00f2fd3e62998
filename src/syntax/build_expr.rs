//! pest's pairs to the tree: expressions, with their precedence and their depth capped.

use std::iter::Peekable;

use pest::iterators::Pairs;

use super::Rule;
use super::ast::{Argument, BinaryOp, Expr, ExprKind, Fold, UnaryOp};
use super::build::{Builder, Node, Parts};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::limits::EXPRESSION_DEPTH;

const NOT: u8 = 4;
const COMPARISON: u8 = 5;
const PREFIX: u8 = 11;

/// The operator that a token begins, and how tightly it binds.
fn infix(token: &Node) -> Option<(BinaryOp, u8)> {
    Some(match token.as_str() {
        "else" => (BinaryOp::Else, 1),
        "or" => (BinaryOp::Or, 2),
        "and" => (BinaryOp::And, 3),
        "==" => (BinaryOp::Eq, COMPARISON),
        "!=" => (BinaryOp::Ne, COMPARISON),
        "<" => (BinaryOp::Lt, COMPARISON),
        "<=" => (BinaryOp::Le, COMPARISON),
        ">" => (BinaryOp::Gt, COMPARISON),
        ">=" => (BinaryOp::Ge, COMPARISON),
        "in" => (BinaryOp::In, COMPARISON),
        "not" => (BinaryOp::NotIn, COMPARISON),
        "|" => (BinaryOp::Union, 6),
        "^" => (BinaryOp::SymmetricDifference, 6),
        "&" => (BinaryOp::Intersect, 7),
        ".." => (BinaryOp::Range, 8),
        "+" => (BinaryOp::Add, 9),
        "-" => (BinaryOp::Sub, 9),
        "*" => (BinaryOp::Mul, 10),
        "/" => (BinaryOp::Div, 10),
        "%" => (BinaryOp::Mod, 10),
        _ => return None,
    })
}

type Tokens<'a> = Peekable<Pairs<'a, Rule>>;

impl Builder<'_> {
    /// Runs `build` one level deeper, unless that is past the limit.
    pub fn nested<T>(&mut self, span: Span, build: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.nesting >= EXPRESSION_DEPTH {
            self.report_depth(span);
            return None;
        }
        self.nesting += 1;
        let built = build(self);
        self.nesting -= 1;
        Some(built)
    }

    fn report_depth(&mut self, span: Span) {
        if !std::mem::replace(&mut self.reported_depth, true) {
            self.diagnostics.push(super::too_deep(span));
        }
    }

    fn make(&mut self, kind: ExprKind, span: Span) -> Expr {
        // Only operators can deepen a tree without deepening the recursion that `nested` counts.
        let depth = 1 + match &kind {
            ExprKind::Binary(_, _, left, right) | ExprKind::Index(left, right) => left.depth.max(right.depth),
            ExprKind::Field(inner, _) | ExprKind::Unary(_, inner) => inner.depth,
            _ => 0,
        };
        if depth + self.nesting > EXPRESSION_DEPTH {
            self.report_depth(span);
        }
        if self.reported_depth { error(span) } else { Expr { kind: Box::new(kind), span, depth } }
    }

    pub fn expr(&mut self, node: Node) -> Expr {
        let span = self.span(&node);
        match node.as_rule() {
            Rule::expr | Rule::chain => self.climb(&mut node.into_inner().peekable(), 0, span),
            _ => self.nested(span, |this| this.primary(node, span)).unwrap_or_else(|| error(span)),
        }
    }

    /// Takes operands joined by operators that bind at least as tightly as `floor`.
    fn climb(&mut self, tokens: &mut Tokens, floor: u8, whole: Span) -> Expr {
        let mut left = self.operand(tokens, whole);
        let mut compared = None;
        while let Some((op, level)) =
            tokens.peek().and_then(infix).filter(|&(_, level)| level >= floor && !self.reported_depth)
        {
            let words = tokens.by_ref().take(if op == BinaryOp::NotIn { 2 } else { 1 });
            let at = words.map(|word| self.span(&word)).reduce(Span::to).unwrap_or(whole);
            let right = self.climb(tokens, level + 1, whole);
            let span = left.span.to(right.span);
            if let Some(first) = compared.filter(|_| level == COMPARISON) {
                self.diagnostics.push(
                    Diagnostic::error(Code::ForeignSyntax, "comparisons do not chain")
                        .label(at, "a second comparison")
                        .label(first, "the first")
                        .advise("write `a < b and b < c`, or `b in low..high`"),
                );
                left = error(span);
                continue;
            }
            compared = (level == COMPARISON).then_some(at);
            left = self.make(ExprKind::Binary(op, at, left, right), span);
        }
        left
    }

    fn operand(&mut self, tokens: &mut Tokens, whole: Span) -> Expr {
        let Some(first) = tokens.next() else { return error(whole) };
        let prefix = match first.as_rule() {
            Rule::k_not => Some((UnaryOp::Not, NOT)),
            Rule::negate => Some((UnaryOp::Negate, PREFIX)),
            Rule::k_the => Some((UnaryOp::The, PREFIX)),
            _ => None,
        };
        if let Some((op, level)) = prefix {
            let at = self.span(&first);
            let inner = self.nested(at, |this| this.climb(tokens, level, whole)).unwrap_or_else(|| error(at));
            let span = at.to(inner.span);
            return self.make(ExprKind::Unary(op, inner), span);
        }
        let mut value = self.expr(first);
        while let Some(suffix) = tokens.next_if(|token| matches!(token.as_rule(), Rule::index | Rule::dot | Rule::name))
        {
            let span = value.span.to(self.span(&suffix));
            let kind = match suffix.as_rule() {
                Rule::index => {
                    let key = self.nested(span, |this| this.next_expr(&mut Parts::of(suffix)));
                    ExprKind::Index(value, key.unwrap_or_else(|| error(span)))
                }
                Rule::name => ExprKind::Field(value, self.name(suffix)),
                _ => continue,
            };
            value = self.make(kind, span);
        }
        value
    }

    fn primary(&mut self, node: Node, span: Span) -> Expr {
        let (rule, text, mut parts) = (node.as_rule(), node.as_str(), Parts::of(node.clone()));
        let kind = match rule {
            Rule::number => self.number(text, span),
            Rule::literal => match parts.take(Rule::number) {
                Some(digits) => {
                    self.number(&format!("{}{}", if parts.has(Rule::negate) { "-" } else { "" }, digits.as_str()), span)
                }
                None => return self.expr(parts.one(Rule::glyph)),
            },
            Rule::glyph => ExprKind::Glyph(text.chars().nth(1).unwrap_or(' ')),
            Rule::raw => ExprKind::Text(raw_block(&text[3..text.len() - 3])),
            Rule::text => ExprKind::Text(unescape(text)),
            Rule::hole => return self.next_expr(&mut parts),
            Rule::string if !parts.has(Rule::hole) => ExprKind::Text(unescape(&text[1..text.len() - 1])),
            Rule::string => ExprKind::Format(
                node.into_inner()
                    .filter(|piece| piece.as_rule() != Rule::quote)
                    .map(|piece| self.expr(piece))
                    .collect(),
            ),
            Rule::list => ExprKind::List(self.exprs(parts)),
            Rule::parens => match <[Expr; 1]>::try_from(self.exprs(parts)) {
                Ok([inner]) => return Expr { span, ..inner },
                Err(items) => ExprKind::Tuple(items),
            },
            Rule::filter => ExprKind::Filter(self.binder(parts.one(Rule::binder)), self.next_expr(&mut parts)),
            Rule::braces => self.braces(parts),
            Rule::conditional => ExprKind::If(
                self.next_expr(&mut parts),
                self.expr(parts.one(Rule::chain)),
                self.expr(parts.one(Rule::chain)),
            ),
            Rule::fold => ExprKind::Fold(Fold {
                name: self.name(parts.one(Rule::name)),
                binders: parts.all(Rule::parameter).into_iter().map(|node| self.parameter(node)).collect(),
                key: parts.take(Rule::fold_key).map(|key| self.next_expr(&mut Parts::of(key))),
                filter: if parts.has(Rule::k_where) { self.optional_expr(&mut parts) } else { None },
                body: self.optional_expr(&mut parts),
            }),
            Rule::call => {
                let arguments = parts.all(Rule::argument).into_iter().map(Parts::of).map(|mut argument| Argument {
                    label: argument.take(Rule::name).map(|label| self.name(label)),
                    value: self.next_expr(&mut argument),
                });
                let arguments = arguments.collect();
                ExprKind::Call(self.name(parts.one(Rule::name)), arguments)
            }
            _ => ExprKind::Name(text.to_string()),
        };
        self.make(kind, span)
    }

    fn number(&mut self, digits: &str, span: Span) -> ExprKind {
        digits.replace('_', "").parse().map(ExprKind::Int).unwrap_or_else(|_| {
            let help = format!("the largest number is {}", i64::MAX);
            self.diagnostics.push(
                Diagnostic::error(Code::BadLiteral, "this number does not fit 64 bits")
                    .label(span, "too large")
                    .advise(help),
            );
            ExprKind::Error
        })
    }

    fn braces(&mut self, mut parts: Parts) -> ExprKind {
        let (mut members, mut pairs) = (Vec::new(), Vec::new());
        for mut entry in parts.all(Rule::entry).into_iter().map(Parts::of) {
            match (self.next_expr(&mut entry), self.optional_expr(&mut entry)) {
                (key, Some(value)) => pairs.push((key, value)),
                (member, None) => members.push(member),
            }
        }
        match members.first() {
            _ if pairs.is_empty() => ExprKind::Set(members),
            None => ExprKind::Map(pairs),
            Some(bare) => {
                self.diagnostics.push(
                    Diagnostic::error(Code::Syntax, "this entry of a map has no value")
                        .label(bare.span, "a key with no `:` and value")
                        .advise("a map is `{key: value, …}` throughout, and a set is `{a, b, …}` throughout"),
                );
                ExprKind::Error
            }
        }
    }
}

fn error(span: Span) -> Expr {
    Expr { kind: Box::new(ExprKind::Error), span, depth: 1 }
}

pub fn unescape(text: &str) -> String {
    let (mut out, mut chars) = (String::new(), text.chars());
    while let Some(c) = chars.next() {
        out.extend(if c == '\\' {
            chars.next().map(|escaped| if escaped == 'n' { '\n' } else { escaped })
        } else {
            Some(c)
        });
    }
    out
}

/// A raw block less its common indent and its blank first and last lines.
fn raw_block(text: &str) -> String {
    let mut lines: Vec<&str> = text.split('\n').collect();
    let is_blank = |line: &&str| line.trim().is_empty();
    if lines.last().is_some_and(is_blank) {
        lines.pop();
    }
    if lines.first().is_some_and(is_blank) {
        lines.remove(0);
    }
    let indent_of = |line: &&str| line.chars().take_while(|c| c.is_whitespace()).count();
    let indent = lines.iter().filter(|line| !is_blank(line)).map(indent_of).min().unwrap_or(0);
    lines.iter().map(|line| line.chars().skip(indent).collect::<String>()).collect::<Vec<_>>().join("\n")
}
