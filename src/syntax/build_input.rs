//! pest's pairs to the tree: the `input` block.

use super::Rule;
use super::ast::{CaseCount, Field, Form, InputItem, Pattern, PatternPart, ReadMap};
use super::build::{Builder, Node, Parts};
use super::build_expr::unescape;

const NUMBER: Form = Form::Single { kind: None, origin: None, range: None };

impl Builder<'_> {
    pub fn input_items(&mut self, block: Node) -> Vec<InputItem> {
        let mut items = Vec::new();
        for node in block.into_inner() {
            match node.as_rule() {
                Rule::require => items.push(InputItem::Require(self.next_expr(&mut Parts::of(node)))),
                Rule::ignore => items.push(InputItem::Ignore(self.next_expr(&mut Parts::of(node)))),
                Rule::read => items.extend(node.into_inner().filter_map(|item| self.read_item(item))),
                Rule::cases => items.push(self.cases(Parts::of(node))),
                _ => {}
            }
        }
        items
    }

    fn cases(&mut self, mut parts: Parts) -> InputItem {
        let span = self.span(&parts.one(Rule::k_cases));
        let block = parts.one(Rule::input_block);
        let span = parts.last().map_or(span, |last| span.to(self.span(last)));
        let count = match (parts.take(Rule::terminator), self.optional_expr(&mut parts)) {
            (Some(words), _) => CaseCount::Until(self.literals(&mut Parts::of(words))),
            (_, Some(count)) => CaseCount::Times(count),
            _ if parts.has(Rule::k_end) => CaseCount::UntilEnd,
            _ => CaseCount::Counted,
        };
        InputItem::Cases { count, items: self.input_items(block), span }
    }

    fn read_item(&mut self, node: Node) -> Option<InputItem> {
        Some(match node.as_rule() {
            Rule::pattern => InputItem::Pattern(self.pattern(node)),
            Rule::field => InputItem::Field(self.field(node)),
            Rule::read_map => {
                let (span, mut parts) = (self.span(&node), Parts::of(node));
                InputItem::Map(ReadMap {
                    name: self.name(parts.take(Rule::k_grid).unwrap_or_else(|| parts.one(Rule::name))),
                    size: parts.take(Rule::size).map_or(vec![], |size| self.exprs(Parts::of(size))),
                    of: parts.take(Rule::name).map(|name| self.name(name)),
                    range: self.optional_expr(&mut parts),
                    span,
                })
            }
            _ => return None,
        })
    }

    fn field(&mut self, node: Node) -> Field {
        let (span, mut parts) = (self.span(&node), Parts::of(node));
        let form = match parts.take(Rule::form) {
            Some(form) => self.nested(span, |this| this.form(Parts::of(form))).unwrap_or(NUMBER),
            None => Form::Single { kind: None, origin: None, range: self.optional_expr(&mut parts) },
        };
        Field { name: self.name(parts.one(Rule::name)), form, span }
    }

    fn form(&mut self, mut parts: Parts) -> Form {
        if let Some(record) = parts.take(Rule::record) {
            let fields = Parts::of(record).all(Rule::field);
            return Form::Record(fields.into_iter().map(|field| self.field(field)).collect());
        }
        if let Some(pattern) = parts.take(Rule::pattern) {
            return Form::Pattern(self.pattern(pattern));
        }
        if let Some(item) = parts.take(Rule::form) {
            let count = self.next_expr(&mut parts);
            let item = self.nested(self.span(&item), |this| this.form(Parts::of(item)));
            return Form::Repeated(count, Box::new(item.unwrap_or(NUMBER)));
        }
        Form::Single {
            kind: Some(self.name(parts.one(Rule::name))),
            origin: parts.take(Rule::literal).map(|origin| self.expr(origin)),
            range: self.optional_expr(&mut parts),
        }
    }

    fn pattern(&mut self, node: Node) -> Pattern {
        let (span, mut parts) = (self.span(&node), Vec::new());
        for part in node.into_inner() {
            match part.as_rule() {
                Rule::text => parts.push(PatternPart::Text(unescape(part.as_str()))),
                Rule::field_hole => {
                    let field = Parts::of(part).one(Rule::field);
                    let is_skip = field.as_str().trim() == "_";
                    parts.push(if is_skip { PatternPart::Skip } else { PatternPart::Hole(self.field(field)) });
                }
                _ => {}
            }
        }
        Pattern { parts, span }
    }
}
