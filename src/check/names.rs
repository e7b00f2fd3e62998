//! What each name stands for, and guesses at those that stand for nothing.

use super::builtins::{built_in, built_ins};
use super::{Checker, unknown};
use crate::diagnostic::words::closest;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Expr, Kind, Needs, Type, Variable, VariableForm};
use crate::limits;
use crate::syntax::{self, ast};

/// A name in the text, for the editor.
pub struct Mention {
    pub span: Span,
    pub declared_at: Option<Span>,
    pub what: &'static str,
    pub ty: Type,
}

pub struct Global<'a> {
    pub span: Span,
    pub kind: GlobalKind<'a>,
    pub progress: Progress,
    pub is_used: bool,
}

#[derive(Clone, Copy)]
pub enum GlobalKind<'a> {
    Let(&'a ast::Expr),
    Param(&'a ast::Expr),
    Function(&'a ast::Function),
    State(&'a ast::State, usize),
    Tile(usize),
    Read,
}

/// Declarations come in any order, so each is checked when it is first needed.
#[derive(Clone, Default)]
pub enum Progress {
    #[default]
    Waiting,
    Checking,
    Done(Expr),
}

pub struct Binding {
    pub name: ast::Name,
    /// A local; or whatever a name that cannot change was bound to, if that is as cheap to read.
    pub value: Expr,
    pub is_mutable: bool,
    pub is_used: bool,
}

impl GlobalKind<'_> {
    pub fn what(self) -> &'static str {
        match self {
            GlobalKind::Let(_) => "constant",
            GlobalKind::Param(_) => "parameter",
            GlobalKind::Function(_) => "function",
            GlobalKind::State(..) => "state variable",
            GlobalKind::Tile(_) => "tile",
            GlobalKind::Read => "input",
        }
    }
}

/// What people call the built-in names.
const SYNONYMS: &[(&str, &[&str])] = &[
    ("t", &["time", "clock", "tick", "now", "second", "seconds"]),
    ("pos", &["position", "here", "location", "cell"]),
    ("moves", &["steps"]),
    ("rows", &["height"]),
    ("cols", &["width", "columns"]),
    ("none", &["null", "nil"]),
    ("size", &["len", "length"]),
    ("least", &["shortest", "minimum", "fewest"]),
    ("most", &["longest", "maximum"]),
    ("solvable", &["reachable", "possible"]),
    ("route", &["path"]),
    ("sort", &["sorted"]),
    ("reverse", &["reversed"]),
    ("index", &["find", "index_of", "indexof"]),
    ("number", &["parse", "atoi", "stoi"]),
    ("regions", &["components", "islands"]),
    ("pow", &["power"]),
    ("up", &["north"]),
    ("down", &["south"]),
    ("left", &["west"]),
    ("right", &["east"]),
];

fn synonym_of(name: &str) -> Option<&'static str> {
    SYNONYMS.iter().find(|(_, theirs)| theirs.contains(&name.to_lowercase().as_str())).map(|(ours, _)| *ours)
}

impl<'a> Checker<'a> {
    pub(super) fn declare(&mut self, name: &'a ast::Name, kind: GlobalKind<'a>, progress: Progress) {
        if let Some(first) = self.globals.get_mut(name.text.as_str()) {
            // Either could be the one that is meant, so no use of the name is an error.
            first.progress = Progress::Done(unknown(name.span));
            let (first, second) = (first.span.min(name.span), first.span.max(name.span));
            let help = if matches!(kind, GlobalKind::Tile(_)) {
                "one tile takes several glyphs, as in `box '$' '*'`; or rename one of them"
            } else {
                "rename one of them"
            };
            return self.declared_twice(&format!("`{}`", name.text), first, second, help);
        }
        self.globals.insert(&name.text, Global { span: name.span, kind, progress, is_used: false });
    }

    pub(super) fn declared_twice(&mut self, what: &str, first: Span, second: Span, help: &str) {
        self.report(
            Diagnostic::error(Code::DeclaredTwice, format!("{what} is declared twice"))
                .label(second, "again here")
                .label(first, "first here")
                .advise(help),
        );
    }

    pub(super) fn declare_names(&mut self) {
        for (declaration, span) in self.declarations() {
            match declaration {
                ast::Decl::Constant { name, value, is_param: true } => {
                    self.declare(name, GlobalKind::Param(value), Progress::Waiting)
                }
                ast::Decl::Constant { name, value, .. } => {
                    self.declare(name, GlobalKind::Let(value), Progress::Waiting)
                }
                ast::Decl::Function(function) => {
                    self.declare(&function.name, GlobalKind::Function(function), Progress::Waiting)
                }
                ast::Decl::State(_) if self.program.rules.variables.len() == limits::STATE_VARIABLES => {
                    self.give_up(span, format!("a spec's state variables are limited to {}", limits::STATE_VARIABLES));
                }
                ast::Decl::State(state) => {
                    let variables = &mut self.program.rules.variables;
                    let index = variables.len();
                    variables.push(Variable {
                        name: state.name.text.clone(),
                        span,
                        form: VariableForm::Single,
                        domain: None,
                        initial: unknown(span),
                        starts_anywhere: false,
                    });
                    self.declare(&state.name, GlobalKind::State(state, index), Progress::Waiting);
                }
                _ => {}
            }
        }
        for (name, _) in self.settings {
            if !self.is_param(name) && self.doubtful.is_empty() {
                let help = self.params_help(name);
                self.report(
                    Diagnostic::error(Code::BadSetting, format!("the spec has no `param {name}` to set")).advise(help),
                );
            }
        }
    }

    pub(super) fn params_help(&self, wanted: &str) -> String {
        let mut params: Vec<&str> = self
            .globals
            .iter()
            .filter(|(_, global)| matches!(global.kind, GlobalKind::Param(_)))
            .map(|(name, _)| *name)
            .collect();
        params.sort_unstable();
        match (closest(wanted, params.iter().copied()), self.globals.get(wanted)) {
            (Some(near), _) => format!("did you mean `{near}`?"),
            (_, Some(global)) => format!(
                "`{wanted}` is the spec's {}; only a name declared with `param` can be replaced",
                global.kind.what()
            ),
            _ if params.is_empty() => format!("declare it with `param {wanted} = …`"),
            _ => format!("the parameters are: {}", params.join(", ")),
        }
    }

    pub(super) fn mention(&mut self, span: Span, declared_at: Option<Span>, what: &'static str, ty: &Type) {
        if self.mentions.len() < 100_000 {
            self.mentions.push(Mention { span, declared_at, what, ty: ty.clone() });
        }
    }

    pub(super) fn is_declared(&self, name: &str) -> bool {
        self.globals.contains_key(name) || self.scope.iter().any(|binding| binding.name.text == name)
    }

    pub(super) fn is_param(&self, name: &str) -> bool {
        self.globals.get(name).is_some_and(|global| matches!(global.kind, GlobalKind::Param(_)))
    }

    pub(super) fn resolve(&mut self, name: &str, span: Span) -> Expr {
        if let Some(binding) = self.scope.iter_mut().rev().find(|binding| binding.name.text == name) {
            binding.is_used = true;
            let (value, declared_at) = (Expr { span, ..binding.value.clone() }, binding.name.span);
            self.mention(span, Some(declared_at), "local", &value.ty);
            return value;
        }
        if let Some(global) = self.globals.get_mut(name) {
            global.is_used = true;
            let (kind, declared_at) = (global.kind, global.span);
            if let GlobalKind::Function(function) = kind {
                let parameters: Vec<&str> =
                    function.parameters.iter().map(|parameter| parameter.text.as_str()).collect();
                return self.not_called(&format!("{name}({})", parameters.join(", ")), name, span);
            }
            let value = Expr { span, ..self.global_value(name, span) };
            self.mention(span, Some(declared_at), kind.what(), &value.ty);
            return value;
        }
        if let Some(value) = self.built_in_value(name, span).or_else(|| self.bare_question(name, span)) {
            self.mention(span, None, "built in", &value.ty);
            return value;
        }
        match built_in(name) {
            // A bare `height` is more likely meant as the grid's than as the function.
            Some(function) if !self.doubtful.contains(name) && synonym_of(name).is_none() => {
                self.not_called(function.usage, name, span)
            }
            _ => self.unknown_name(name, span),
        }
    }

    fn not_called(&mut self, usage: &str, name: &str, span: Span) -> Expr {
        self.fail(
            Diagnostic::error(Code::WrongArguments, format!("`{name}` is a function, and must be called"))
                .label(span, "no brackets follow")
                .advise(format!("write it like `{usage}`")),
        )
    }

    pub(super) fn global_value(&mut self, name: &str, used_at: Span) -> Expr {
        let Some(global) = self.globals.get_mut(name) else { return unknown(used_at) };
        let (kind, span) = (global.kind, global.span);
        match std::mem::replace(&mut global.progress, Progress::Checking) {
            Progress::Done(value) => {
                global.progress = Progress::Done(value.clone());
                return value;
            }
            Progress::Checking => return self.circular(&format!("`{name}`"), used_at, span),
            Progress::Waiting => {}
        }
        let value = self.at_top_level(|this| match kind {
            GlobalKind::Let(value) => {
                let value = this.expr(value);
                let value = this.without_state(value, "a `let`");
                this.define(name, value)
            }
            GlobalKind::Param(value) => this.param(name, value),
            GlobalKind::State(state, index) => this.state_variable(state, index),
            GlobalKind::Tile(index) => this.tile_cells(index),
            GlobalKind::Function(_) | GlobalKind::Read => unknown(span),
        });
        self.mention(span, Some(span), kind.what(), &value.ty);
        self.globals.get_mut(name).into_iter().for_each(|global| global.progress = Progress::Done(value.clone()));
        value
    }

    pub(super) fn circular(&mut self, what: &str, used_at: Span, declared_at: Span) -> Expr {
        let diagnostic =
            Diagnostic::error(Code::Circular, format!("{what} depends on itself")).label(used_at, "needed here");
        self.fail(
            diagnostic
                .label(declared_at, "to work out this")
                .advise("nothing may be defined in terms of itself; repeat with `for` or `while` inside a `fn`"),
        )
    }

    /// Checks something with no local names in sight.
    pub(super) fn at_top_level<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let scope = std::mem::take(&mut self.scope);
        let checked = check(self);
        self.scope = scope;
        checked
    }

    fn param(&mut self, name: &str, default: &ast::Expr) -> Expr {
        let value = self.expr(default);
        let mut value = self.before_search(value, "a `param`");
        if let Some((_, text)) = self.settings.iter().rev().find(|(set, _)| set == name) {
            let reported = self.diagnostics.len();
            let replaced = syntax::parse_expression(text)
                .map(|parsed| self.expr(&parsed))
                .filter(|_| self.diagnostics.len() == reported);
            self.diagnostics.truncate(reported);
            let fits =
                |new: &Expr| new.is_fixed() && !new.needs.any_of(Needs::ANSWER) && new.ty.unify(&value.ty).is_some();
            let bare_word =
                (value.ty == Type::Text).then(|| super::literal(text.clone().into(), Type::Text, value.span));
            match replaced.filter(fits).or(bare_word) {
                Some(new) => value = Expr { span: value.span, ..new },
                None => self.report(
                    Diagnostic::error(Code::BadSetting, format!("`{name}` cannot be set to `{text}`"))
                        .label(value.span, format!("this is {}", value.ty))
                        .advise(format!("give {}, written as in a spec", value.ty)),
                ),
            }
        }
        let mut reference = self.define(name, value);
        reference.needs = reference.needs | Needs::PARAM;
        self.program.constants[super::const_id(&reference)].needs = reference.needs;
        self.program.params.push(super::const_id(&reference));
        reference
    }

    /// Brings a name into scope. Returns the local that must be given `value`, unless the name can simply stand for it.
    pub(super) fn bind_name(&mut self, name: &ast::Name, value: Expr, is_mutable: bool) -> Option<(usize, Expr)> {
        if is_mutable || !value.is_fixed() {
            return Some((self.bind_local(name, value.ty.clone(), is_mutable), value));
        }
        let value = if matches!(value.kind, Kind::Lit(_) | Kind::Const(_)) { value } else { self.define("", value) };
        self.bind_alias(name, value, false);
        None
    }

    pub(super) fn bind_local(&mut self, name: &ast::Name, ty: Type, is_mutable: bool) -> usize {
        let local = self.new_local();
        self.bind_alias(name, Expr::new(Kind::Local(local), ty, name.span), is_mutable);
        local
    }

    pub(super) fn bind_alias(&mut self, name: &ast::Name, value: Expr, is_mutable: bool) {
        self.mention(name.span, Some(name.span), "local", &value.ty);
        self.scope.push(Binding { name: name.clone(), value, is_mutable, is_used: false });
    }

    /// Drops the names bound since the scope was `mark` long.
    pub(super) fn leave_scope(&mut self, mark: usize, warn_if_unused: bool) {
        for binding in self.scope.split_off(mark) {
            if warn_if_unused && !binding.is_used && !self.has_errors() {
                self.unused(&binding.name.text, binding.name.span);
            }
        }
    }

    pub(super) fn unknown_name(&mut self, name: &str, span: Span) -> Expr {
        let is_reported = |seen: &Diagnostic| {
            seen.is(Code::UnknownName) && seen.span().is_some_and(|at| self.program.source.slice(at) == name)
        };
        if self.is_past_reporting() || self.doubtful.contains(name) || self.diagnostics.iter().any(is_reported) {
            return unknown(span);
        }
        let mut globals: Vec<&str> = self.globals.keys().copied().collect();
        globals.sort_unstable();
        let declared = self.scope.iter().rev().map(|binding| binding.name.text.as_str()).chain(globals);
        let synonym = synonym_of(name);
        let is_glyph =
            |tile: &&crate::ir::Tile| name.chars().count() == 1 && name.chars().all(|glyph| tile.has(glyph as i64));
        let tile = self.program.tiles.iter().find(is_glyph).map(|tile| tile.name.as_str());
        let built_ins = built_ins().map(|built_in| built_in.name).chain(["wait", "int"]);
        let guess =
            closest(name, declared).or(synonym).or(tile).or_else(|| closest(name, built_ins)).map(str::to_string);
        let diagnostic = Diagnostic::error(Code::UnknownName, format!("nothing is called `{name}`"));
        let plain = diagnostic
            .clone()
            .label(span, "not declared")
            .advise("declare it in `tiles`, or with `read`, `let` or `state`; text goes in double quotes");
        let Some(guess) = guess else { return self.fail(plain) };
        let guessed = diagnostic
            .label(span, format!("did you mean `{guess}`?"))
            .advise(format!("with `{guess}` the line reads:"));
        // Where another name is as near, or the name is so short that any is near, the guess is only that.
        let declared = self.scope.iter().map(|binding| binding.name.text.as_str()).chain(self.globals.keys().copied());
        let has_a_rival = closest(name, declared.filter(|other| *other != guess))
            .is_some_and(|rival| strsim::osa_distance(name, rival) <= strsim::osa_distance(name, &guess));
        let is_too_short = name.chars().count() < 3 && !name.eq_ignore_ascii_case(&guess) && tile.is_none();
        self.fail(match has_a_rival || is_too_short {
            true => guessed.example(span, guess),
            false => guessed.fix(span, guess).or_else(plain),
        })
    }

    /// Checks the declarations that nothing has needed.
    pub(super) fn check_leftovers(&mut self) {
        let mut names: Vec<(Span, &'a str)> = self.globals.iter().map(|(name, global)| (global.span, *name)).collect();
        names.sort_unstable();
        for (span, name) in names {
            match self.globals[name] {
                Global { kind: GlobalKind::Function(function), is_used, .. } => {
                    self.mention(span, Some(span), "function", &Type::Any);
                    if !is_used {
                        self.expand(function, function.parameters.iter().map(|_| unknown(span)).collect(), span);
                    }
                }
                _ => drop(self.global_value(name, span)),
            }
        }
    }
}
