//! Calls: the spec's own functions, expanded in place, and the built-in ones.

use super::builtins::built_in;
use super::names::{Global, GlobalKind};
use super::statements::Within;
use super::{Checker, bind, choose, glyphs_of, op, unknown};
use crate::builtins::{self, Function, Signature};
use crate::diagnostic::words::{closest, counted};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Expr, Fold, FoldKind, Kind, Op, Stmt, Type};
use crate::limits;
use crate::syntax::ast;

impl<'a> Checker<'a> {
    pub(super) fn call(&mut self, name: &ast::Name, arguments: &[ast::Argument], span: Span) -> Expr {
        if let Some(Global { kind: GlobalKind::Function(function), is_used, span: declared_at, .. }) =
            self.globals.get_mut(name.text.as_str())
        {
            *is_used = true;
            let (function, declared_at) = (*function, *declared_at);
            let parameters: Vec<&str> = function.parameters.iter().map(|parameter| parameter.text.as_str()).collect();
            let usage = format!("{}({})", name.text, parameters.join(", "));
            if self.doubtful.contains(name.text.as_str()) && arguments.len() != parameters.len() {
                return unknown(span);
            }
            let Some(values) = self.arrange(arguments, &parameters, parameters.len(), &usage, span) else {
                return unknown(span);
            };
            let result = self.expand(function, values.into_iter().flatten().collect(), span);
            self.mention(name.span, Some(declared_at), "function", &result.ty);
            return result;
        }
        // A tile or an input may share a built-in function's name, since neither can be called.
        let result = self.question(name, arguments, span).or_else(|| self.built_in_call(&name.text, arguments, span));
        match (result, built_in(&name.text)) {
            (Some(result), _) => {
                self.mention(name.span, None, "built in", &result.ty);
                result
            }
            (None, Some(known)) if known.usage.contains('(') && !self.is_declared(&name.text) => self.fail(
                Diagnostic::error(Code::WrongArguments, format!("`{}` runs over a set", name.text))
                    .label(span, "no `x in S` here")
                    .advise(format!("write it like `{}`", known.usage)),
            ),
            (None, known) if known.is_some() || self.is_declared(&name.text) => {
                let diagnostic = Diagnostic::error(Code::WrongArguments, format!("`{}` is not a function", name.text))
                    .label(name.span, "called here");
                self.fail(
                    diagnostic
                        .advise("a look-up goes in square brackets, as in `grid[pos]`, and a product needs its `*`"),
                )
            }
            (None, _) => self.unknown_name(&name.text, name.span),
        }
    }

    /// Puts arguments, some of which may be labelled, in the order of the parameters. The first `required` must be given.
    fn arrange(
        &mut self,
        arguments: &[ast::Argument],
        parameters: &[&str],
        required: usize,
        usage: &str,
        span: Span,
    ) -> Option<Vec<Option<Expr>>> {
        let mut values: Vec<Option<Expr>> = vec![None; parameters.len()];
        let wrong = |message: String, at: Span, label: &str| {
            Diagnostic::error(Code::WrongArguments, message).label(at, label).advise(format!("write it like `{usage}`"))
        };
        let miscount = || {
            wrong(
                format!("this takes {}, not {}", counted(required, "argument"), arguments.len()),
                span,
                &counted(arguments.len(), "argument"),
            )
        };
        for (position, argument) in arguments.iter().enumerate() {
            let value = self.expr(&argument.value);
            let slot = match &argument.label {
                None => Some(position),
                Some(label) => parameters.iter().position(|parameter| *parameter == label.text),
            };
            match (slot.and_then(|slot| values.get_mut(slot)), &argument.label) {
                (Some(slot @ None), _) => *slot = Some(value),
                (_, None) => self.report(miscount()),
                (_, Some(label)) => {
                    let diagnostic =
                        wrong(format!("`{}:` is not expected here", label.text), label.span, "unknown, or given twice");
                    self.report(
                        closest(&label.text, parameters.iter().copied())
                            .into_iter()
                            .fold(diagnostic, |diagnostic, guess| diagnostic.fix(label.span, guess)),
                    );
                    return None;
                }
            }
        }
        if values[..required].iter().any(Option::is_none) || arguments.len() > parameters.len() {
            self.report(miscount());
            return None;
        }
        Some(values)
    }

    /// The function's body with these arguments.
    pub(super) fn expand(&mut self, function: &'a ast::Function, values: Vec<Expr>, call: Span) -> Expr {
        let name = function.name.text.as_str();
        if self.expanding.iter().any(|(active, _)| *active == name) {
            return self.circular(&format!("the function `{name}`"), call, function.name.span);
        }
        self.expanding.push((name, call));
        let result = self.at_top_level(|this| {
            let mut bound = Vec::new();
            for (parameter, value) in function.parameters.iter().zip(values) {
                // A function changes nothing, so a name of the state stays what it was at the call.
                match value.kind {
                    Kind::Local(_) | Kind::Pos | Kind::Clock(_) | Kind::Var(_) => {
                        this.bind_alias(parameter, value, false)
                    }
                    _ => bound.extend(this.bind_name(parameter, value, false)),
                }
            }
            let mut returned = Type::Any;
            let body = this.block(&function.body, &mut Within::Function(&mut returned));
            if !always_returns(&body) && this.file.unparsed.is_empty() && !this.has_errors() {
                let diagnostic =
                    Diagnostic::error(Code::MissingDeclaration, format!("`{name}` can end without a `return`"));
                return this.fail(
                    diagnostic.label(function.name.span, "this function").advise("end every path with `return VALUE`"),
                );
            }
            let is_plain = body.len() < limits::BRACKET_DEPTH && is_expression(&body);
            let body = if is_plain {
                to_expression(&mut body.into_iter(), &returned, call)
            } else {
                Expr::new(Kind::Block(body), returned, call)
            };
            bound.into_iter().rev().fold(body, |body, (local, value)| bind(local, value, body))
        });
        self.expanding.pop();
        if matches!(result.kind, Kind::Op(..)) { result } else { Expr { span: call, ..result } }
    }

    fn built_in_call(&mut self, name: &str, arguments: &[ast::Argument], span: Span) -> Option<Expr> {
        if matches!(name, "min" | "max") {
            return Some(self.extreme(name, arguments, span));
        }
        if let Some(rounded) = self.real_call(name, arguments, span) {
            return Some(rounded);
        }
        let functions = builtins::named(name);
        let (usual, _) = *functions.first()?;
        let names: Vec<&str> = usual.parameters.iter().map(|parameter| parameter.name).collect();
        let required = |function: &Function| function.parameters.iter().take_while(|it| it.default.is_none()).count();
        let fewest = functions.iter().map(|(function, _)| required(function)).min()?;
        let Some(values) = self.arrange(arguments, &names, fewest, usual.usage, span) else {
            return Some(unknown(span));
        };
        let (function, operator) =
            *functions.iter().rfind(|(function, _)| has_its_graph(function, &values, self.grid.span.is_some()))?;
        match (name, &values[0]) {
            ("lower" | "upper", Some(text)) if text.ty == Type::Text => {
                return self.on_each_glyph(operator, text.clone(), span);
            }
            ("abs", Some(real)) if real.ty == Type::Real => return Some(self.real_magnitude(real.clone(), span)),
            ("join", Some(reals)) if reals.ty.holds_a_real() => return Some(self.printed(reals.clone())),
            _ => {}
        }
        let subject = given(function, &values, Signature::Sequence).or(given(function, &values, Signature::Graph));
        let subject = subject.map_or(Type::Any, |subject| subject.ty.clone());
        let mut operands = Vec::new();
        for (value, parameter) in values.into_iter().zip(function.parameters) {
            let Some(value) = value.or_else(|| self.built_in_value(parameter.default?, span)) else {
                let diagnostic = Diagnostic::error(Code::WrongArguments, format!("this needs `{}:`", parameter.name));
                let help = format!("write it like `{}`", function.usage);
                return Some(self.fail(diagnostic.label(span, "left out here").advise(help)));
            };
            operands.push(self.operand(value, parameter.ty, &subject));
        }
        if function.needs_grid {
            operands.push(self.cells(span));
        }
        Some(op(operator, operands, function.result.ty(&subject), span))
    }

    fn on_each_glyph(&mut self, operator: Op, text: Expr, span: Span) -> Option<Expr> {
        let local = self.new_local();
        let body = op(operator, [Expr::new(Kind::Local(local), Type::Glyph, span)], Type::Glyph, span);
        let fold = Fold { kind: FoldKind::List, local, over: glyphs_of(text), filter: None, body };
        let glyphs = Expr::new(Kind::Fold(Box::new(fold)), Type::list(Type::Glyph), span);
        Some(op(builtins::named("join").first()?.1, [glyphs, unknown(span)], Type::Text, span))
    }

    /// `subject` is as for `Signature::ty`.
    fn operand(&mut self, value: Expr, signature: Signature, subject: &Type) -> Expr {
        let (wanted, span) = (signature.ty(subject), value.span);
        match (signature, &value.ty) {
            (Signature::Sized, Type::Map(..)) | (Signature::Graph, _) | (_, Type::Any) => value,
            (Signature::Sized | Signature::Sequence, Type::Text | Type::List(_) | Type::Set(_)) => value,
            (Signature::Sized | Signature::Sequence, _) => self.coerce(value, &Type::list(Type::Any)),
            (Signature::Item, Type::Text) if *subject == Type::Text => value,
            (Signature::Text, Type::Glyph) => op(Op::Format, [value], Type::Text, span),
            (Signature::Nodes, node) if Type::set(node.clone()).unify(&wanted).is_some() => {
                op(Op::MakeSet, [value], wanted, span)
            }
            (Signature::Nodes | Signature::Cells, Type::List(_)) => {
                let members = self.members_as_set(value);
                self.coerce(members, &wanted)
            }
            _ => self.coerce(value, &wanted),
        }
    }

    /// `min(a, b, …)`, or `min(xs)` of one collection.
    fn extreme(&mut self, name: &str, arguments: &[ast::Argument], span: Span) -> Expr {
        let (operator, kind, question) =
            if name == "min" { (Op::Min, FoldKind::Min, "least") } else { (Op::Max, FoldKind::Max, "most") };
        let mut values: Vec<Expr> =
            arguments.iter().take(limits::EXPRESSION_DEPTH + 1).map(|argument| self.expr(&argument.value)).collect();
        if values.len() > limits::EXPRESSION_DEPTH {
            return self.too_deep(span);
        }
        if values.len() == 1 && (values[0].ty == Type::Text || values[0].ty.member().is_some()) {
            return self.fold_members(kind, glyphs_of(values.remove(0)), span);
        }
        if values.len() < 2 || arguments.iter().any(|argument| argument.label.is_some()) {
            let diagnostic =
                Diagnostic::error(Code::WrongArguments, format!("`{name}` takes two or more values, or a set or list"))
                    .label(span, "here");
            let word = Span { end: span.start + 3, ..span };
            return self.fail(
                diagnostic.advise(format!("over all routes, the question is `{question}`:")).fix(word, question),
            );
        }
        let first = self.ordered(values.remove(0));
        values.into_iter().fold(first, |best, next| {
            let (best, next) = self.widened(best, next);
            let next = self.coerce(next, &best.ty);
            let ty = best.ty.unify(&next.ty).unwrap_or(Type::Any);
            op(operator, [best, next], ty, span)
        })
    }
}

/// The argument for a function's parameter with this signature.
fn given<'v>(function: &Function, values: &'v [Option<Expr>], signature: Signature) -> Option<&'v Expr> {
    values[function.parameters.iter().position(|parameter| parameter.ty == signature)?].as_ref()
}

/// Whether it is given a graph, if it takes one.
fn has_its_graph(function: &Function, values: &[Option<Expr>], has_grid: bool) -> bool {
    let takes_one = function.parameters.iter().any(|parameter| parameter.ty == Signature::Graph);
    let may_be_cells = |nodes: &Option<Expr>| {
        let node = nodes.as_ref().map(|nodes| nodes.ty.member().unwrap_or(nodes.ty.clone()));
        has_grid && matches!(node, Some(Type::Cell | Type::Glyph | Type::Any))
    };
    // An argument of no known type may be a graph, unless cells to start from and to go through come with it.
    let is_graph = |graph: &Expr| {
        builtins::node_type(&graph.ty).is_some() || graph.ty == Type::Any && !values[..2].iter().all(may_be_cells)
    };
    !takes_one || given(function, values, Signature::Graph).is_some_and(is_graph)
}

fn always_returns(block: &[Stmt]) -> bool {
    block.iter().any(|stmt| match stmt {
        Stmt::Return(_) => true,
        Stmt::If(_, then, otherwise) => always_returns(then) && always_returns(otherwise),
        _ => false,
    })
}

/// Whether the block only names values and returns early, as one expression can. Analyses see further into those.
fn is_expression(block: &[Stmt]) -> bool {
    match block {
        [Stmt::Return(_), ..] => true,
        [Stmt::Let(..), rest @ ..] => is_expression(rest),
        [Stmt::If(_, then, otherwise), rest @ ..] => {
            is_expression(then) && is_expression(if otherwise.is_empty() { rest } else { otherwise })
        }
        _ => false,
    }
}

fn to_expression(block: &mut std::vec::IntoIter<Stmt>, ty: &Type, span: Span) -> Expr {
    match block.next() {
        Some(Stmt::Return(value)) => value,
        Some(Stmt::Let(local, value)) => bind(local, value, to_expression(block, ty, span)),
        Some(Stmt::If(condition, then, otherwise)) => {
            let then = to_expression(&mut then.into_iter(), ty, span);
            let otherwise = if otherwise.is_empty() {
                to_expression(block, ty, span)
            } else {
                to_expression(&mut otherwise.into_iter(), ty, span)
            };
            choose(condition, then, otherwise, ty.clone(), span)
        }
        _ => unknown(span),
    }
}
