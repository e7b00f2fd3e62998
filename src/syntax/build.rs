//! pest's pairs to the tree: declarations and statements.

use std::collections::VecDeque;

use pest::iterators::Pair;

use super::Rule;
use super::ast::{
    BinaryOp, Binder, Decl, Declaration, Expr, ExprKind, Function, Name, Parameter, State, Statement, Stmt, Tile,
};
use crate::diagnostic::{Diagnostic, Span};

pub type Node<'a> = Pair<'a, Rule>;

pub struct Builder<'b> {
    /// Maps an offset in the parsed text, which may have been repaired, to one in the file.
    locate: &'b dyn Fn(usize) -> usize,
    pub diagnostics: &'b mut Vec<Diagnostic>,
    pub nesting: usize,
    pub reported_depth: bool,
}

/// The children of a node, taken by rule, in order.
pub struct Parts<'a>(VecDeque<Node<'a>>);

impl<'a> Parts<'a> {
    pub fn of(node: Node<'a>) -> Self {
        Parts(node.into_inner().collect())
    }

    pub fn has(&self, rule: Rule) -> bool {
        self.0.iter().any(|part| part.as_rule() == rule)
    }

    pub fn take(&mut self, rule: Rule) -> Option<Node<'a>> {
        self.0.remove(self.0.iter().position(|part| part.as_rule() == rule)?)
    }

    pub fn all(&mut self, rule: Rule) -> Vec<Node<'a>> {
        let (taken, rest): (Vec<_>, Vec<_>) = self.0.drain(..).partition(|part| part.as_rule() == rule);
        self.0 = rest.into();
        taken
    }

    pub fn last(&self) -> Option<&Node<'a>> {
        self.0.back()
    }

    /// A child that the grammar guarantees.
    pub fn one(&mut self, rule: Rule) -> Node<'a> {
        self.take(rule).unwrap_or_else(|| unreachable!("the grammar guarantees a {rule:?} here"))
    }
}

impl<'b> Builder<'b> {
    pub fn new(locate: &'b dyn Fn(usize) -> usize, diagnostics: &'b mut Vec<Diagnostic>) -> Self {
        Builder { locate, diagnostics, nesting: 0, reported_depth: false }
    }

    /// A node's span up to its last token: pest's own includes the blanks and comments that follow a repetition.
    pub fn span(&self, node: &Node) -> Span {
        let mut last = node.clone();
        while let Some(child) = last.clone().into_inner().next_back() {
            last = child;
        }
        Span::new((self.locate)(node.as_span().start()), (self.locate)(last.as_span().end()))
    }

    pub fn name(&self, node: Node) -> Name {
        Name { text: node.as_str().to_string(), span: self.span(&node) }
    }

    pub fn next_expr(&mut self, parts: &mut Parts) -> Expr {
        self.expr(parts.one(Rule::expr))
    }

    pub fn optional_expr(&mut self, parts: &mut Parts) -> Option<Expr> {
        parts.take(Rule::expr).map(|node| self.expr(node))
    }

    pub fn exprs(&mut self, mut parts: Parts) -> Vec<Expr> {
        parts.all(Rule::expr).into_iter().map(|node| self.expr(node)).collect()
    }

    pub fn binder(&mut self, node: Node) -> Binder {
        let mut parts = Parts::of(node);
        Binder { name: self.name(parts.one(Rule::name)), over: self.next_expr(&mut parts) }
    }

    pub(super) fn parameter(&mut self, node: Node) -> Parameter {
        let mut parts = Parts::of(node);
        Parameter { binder: self.binder(parts.one(Rule::binder)), filter: self.optional_expr(&mut parts) }
    }

    fn index(&mut self, parts: &mut Parts) -> Option<Expr> {
        parts.take(Rule::index).map(|index| self.next_expr(&mut Parts::of(index)))
    }

    pub fn declaration(&mut self, node: Node) -> Declaration {
        let node = node.into_inner().next().unwrap_or_else(|| unreachable!("a declaration has a kind"));
        let (rule, span, mut parts) = (node.as_rule(), self.span(&node), Parts::of(node));
        let parts = &mut parts;
        let kind = match rule {
            Rule::passability => Decl::Passability { cells: self.next_expr(parts), when: self.optional_expr(parts) },
            Rule::input => Decl::Input(self.input_items(parts.one(Rule::input_block))),
            Rule::grid_wraps => Decl::GridWraps,
            Rule::grid_text => Decl::GridText(self.expr(parts.one(Rule::raw))),
            Rule::grid_blank => Decl::GridBlank(self.exprs(Parts::of(parts.one(Rule::size)))),
            Rule::tiles => Decl::Tiles(parts.all(Rule::tile).into_iter().map(|tile| self.tile(tile)).collect()),
            Rule::constant => Decl::Constant {
                name: self.name(parts.one(Rule::name)),
                value: self.next_expr(parts),
                is_param: parts.has(Rule::k_param),
            },
            Rule::function => Decl::Function(self.function(parts)),
            Rule::state => Decl::State(State {
                name: self.name(parts.one(Rule::name)),
                keys: self.index(parts),
                is_subset: parts.has(Rule::k_subset),
                sorted: parts.take(Rule::k_sorted).map(|word| self.span(&word)),
                domain: self.next_expr(parts),
                initial: self.next_expr(parts),
            }),
            Rule::start => Decl::Start(self.next_expr(parts)),
            Rule::long_move => Decl::LongMove {
                is_opponents: parts.has(Rule::k_opponent),
                name: self.name(parts.one(Rule::name)),
                parameters: parts.all(Rule::parameter).into_iter().map(|node| self.parameter(node)).collect(),
                body: self.block(parts),
            },
            Rule::short_move => Decl::ShortMove(self.next_expr(parts)),
            Rule::no_revisits => Decl::NoRevisits,
            Rule::on | Rule::after => Decl::Trigger { cells: self.optional_expr(parts), body: self.block(parts) },
            Rule::avoid => Decl::Avoid(self.next_expr(parts)),
            Rule::goal => Decl::Goal { target: self.next_expr(parts), is_condition: parts.has(Rule::k_when) },
            Rule::arrive if parts.has(Rule::k_exactly) => Decl::ArriveExactly(self.next_expr(parts)),
            Rule::arrive if parts.has(Rule::k_by) => Decl::ArriveBy(self.next_expr(parts)),
            Rule::arrive => Decl::ArriveWhen(self.next_expr(parts)),
            Rule::search => Decl::Search(self.name(parts.one(Rule::name))),
            Rule::prune if parts.has(Rule::k_when) => Decl::PruneWhen(self.next_expr(parts)),
            Rule::prune if parts.has(Rule::k_dominated) => {
                let ranks = parts.all(Rule::rank).into_iter().map(Parts::of);
                Decl::Dominated(ranks.map(|mut rank| (rank.has(Rule::k_more), self.next_expr(&mut rank))).collect())
            }
            Rule::prune => Decl::Prune(parts.all(Rule::name).into_iter().map(|name| self.name(name)).collect()),
            Rule::estimate => Decl::Estimate(self.next_expr(parts)),
            Rule::accept => Decl::Accept { only_the_best: parts.has(Rule::k_best) },
            Rule::output => Decl::Output { value: self.next_expr(parts), when: self.optional_expr(parts) },
            _ => {
                let mut texts = self.literals(parts);
                let output = texts.pop().unwrap_or_else(|| unreachable!("an example gives something"));
                Decl::Example { input: texts.pop(), output }
            }
        };
        Declaration { kind, span }
    }

    pub fn literals(&mut self, parts: &mut Parts) -> Vec<Expr> {
        let literals =
            parts.0.drain(..).filter(|part| matches!(part.as_rule(), Rule::raw | Rule::string | Rule::literal));
        literals.map(|literal| self.expr(literal)).collect()
    }

    fn function(&mut self, parts: &mut Parts) -> Function {
        let name = self.name(parts.one(Rule::name));
        let parameters = parts.all(Rule::name).into_iter().map(|name| self.name(name)).collect();
        let body = match self.optional_expr(parts) {
            Some(value) => vec![Statement { span: value.span, kind: Stmt::Return(value) }],
            None => self.block(parts),
        };
        Function { name, parameters, body }
    }

    fn tile(&mut self, node: Node) -> Tile {
        let (span, mut parts) = (self.span(&node), Parts::of(node));
        let count = parts.take(Rule::tile_count).map(Parts::of);
        let values = parts.all(Rule::tile_value).into_iter().map(|value| {
            let mut ends = Parts::of(value);
            let first = self.expr(ends.one(Rule::literal));
            let last = ends.take(Rule::literal).map(|last| self.expr(last)).unwrap_or_else(|| {
                let kind = match *first.kind {
                    ExprKind::Int(number) => ExprKind::Int(number),
                    ExprKind::Glyph(glyph) => ExprKind::Glyph(glyph),
                    _ => ExprKind::Error,
                };
                Expr { kind: Box::new(kind), ..first }
            });
            (first, last)
        });
        Tile {
            values: values.collect(),
            name: self.name(parts.one(Rule::name)),
            at_least_once: count.as_ref().is_some_and(|count| !count.has(Rule::k_most)),
            at_most_once: count.as_ref().is_some_and(|count| !count.has(Rule::k_least)),
            span,
        }
    }

    fn block(&mut self, parts: &mut Parts) -> Vec<Statement> {
        parts
            .take(Rule::block)
            .map_or(vec![], |block| block.into_inner().filter_map(|node| self.statement(node)).collect())
    }

    fn statement(&mut self, node: Node) -> Option<Statement> {
        let (rule, span, mut parts) = (node.as_rule(), self.span(&node), Parts::of(node));
        let parts = &mut parts;
        let kind = match rule {
            Rule::assignment => Stmt::Assign {
                target: self.name(parts.take(Rule::builtin).unwrap_or_else(|| parts.one(Rule::name))),
                index: self.index(parts),
                op: parts
                    .has(Rule::add_assign)
                    .then_some(BinaryOp::Add)
                    .or(parts.has(Rule::sub_assign).then_some(BinaryOp::Sub)),
                value: self.next_expr(parts),
            },
            Rule::binding => Stmt::Bind {
                name: self.name(parts.one(Rule::name)),
                value: self.next_expr(parts),
                mutable: parts.has(Rule::k_var),
            },
            Rule::branch => self.nested(span, |this| Stmt::If {
                condition: this.next_expr(parts),
                then: this.block(parts),
                otherwise: match parts.take(Rule::branch) {
                    Some(chained) => this.statement(chained).into_iter().collect(),
                    None => this.block(parts),
                },
            })?,
            Rule::for_loop => Stmt::For(self.binder(parts.one(Rule::binder)), self.block(parts)),
            Rule::while_loop => Stmt::While(self.next_expr(parts), self.block(parts)),
            Rule::add | Rule::remove => Stmt::Member {
                item: self.next_expr(parts),
                set: self.name(parts.one(Rule::name)),
                add: rule == Rule::add,
            },
            Rule::require => Stmt::Require(self.next_expr(parts)),
            Rule::takes => Stmt::Takes(self.next_expr(parts)),
            Rule::costs => Stmt::Costs(self.next_expr(parts)),
            Rule::says => Stmt::Says(self.next_expr(parts)),
            Rule::chance => Stmt::Chance(self.parameter(parts.one(Rule::parameter))),
            Rule::give => Stmt::Return(self.next_expr(parts)),
            _ => return None,
        };
        Some(Statement { kind, span })
    }
}
