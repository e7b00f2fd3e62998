//! What a spec lacks, and which of its hints contradict the rest of it.

use super::Checker;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Clock, Mover, Needs, Program, Type, Wanted};
use crate::prune;
use crate::syntax::ast::Decl;

impl Checker<'_> {
    pub(super) fn check_completeness(&mut self) {
        self.check_moves_and_goal();
        let mut faults = if self.doubtful.is_empty() { unusable_rules(&self.program) } else { vec![] };
        faults.extend(unusable_dominance(&self.program));
        if let Some(estimate) = &self.program.hints.estimate
            && self.program.rules.cost_items.is_some()
        {
            faults.push(unusable("`estimate` needs costs that are single numbers", estimate.span, "remove it"));
        }
        for fault in faults {
            self.report(fault);
        }
    }

    fn check_moves_and_goal(&mut self) {
        let last = self.file.declarations.iter().rfind(|last| !matches!(last.kind, Decl::Example { .. }));
        let end = last.map_or(Span::default(), |last| last.span);
        let asked = &self.program.questions[Program::FIRST_ASKED..];
        let prints_the_route = self.program.outputs.is_empty();
        let first_search = asked.first().map(|question| question.span).or(prints_the_route.then_some(end));
        let goalless =
            asked.iter().find(|question| question.goal.is_none() && question.demand.wanted != Wanted::AllStates);
        let first_for_the_goal = goalless.map(|question| question.span).or(prints_the_route.then_some(end));

        let reported = self.diagnostics.len();
        if let Some(span) = first_search
            && self.program.rules.moves.iter().all(|step| step.mover != Mover::Walker)
        {
            self.missing("the spec has no moves", span, "add one, such as `move orthogonal`", &["move"]);
        }
        if let Some(span) = first_for_the_goal
            && self.program.rules.goal.is_none()
            && self.diagnostics.len() == reported
        {
            let help = "say where a route ends, as in `goal exit` or `goal when coins == 3`";
            self.missing("the spec has no goal", span, help, &["goal"]);
        }
    }
}

fn unusable(message: &str, span: Span, help: &str) -> Diagnostic {
    Diagnostic::error(Code::UnusableRule, message).label(span, "this rule").advise(help)
}

fn unusable_rules(program: &Program) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    for &(id, span) in &program.hints.rules {
        let rule = prune::get(id);
        let name = rule.prune.name();
        if program.rules.start.is_none() {
            let help = "remove it, or say what is hopeless with `prune when CONDITION`";
            faults.push(unusable(&format!("`prune {name}` needs a walker on a grid"), span, help));
        } else if let Some(lack) = (rule.lacks)(&program.rules) {
            faults.push(unusable(&format!("`prune {name}` needs {}", lack.what), span, lack.help));
        }
    }
    faults
}

fn unusable_dominance(program: &Program) -> Vec<Diagnostic> {
    let ranks = &program.hints.ranks;
    let Some(first) = ranks.first() else { return vec![] };
    let mut faults = Vec::new();
    let mut own_moves = program.rules.moves.iter().filter(|step| step.mover == Mover::Walker);
    let wait = own_moves.find(|step| step.parameters.is_empty() && step.body.is_empty());
    let earlier = ranks.iter().find(|rank| !rank.more_is_better && rank.measure.needs.any_of(Clock::Time.needs()));
    if let (Some(wait), Some(earlier)) = (wait, earlier) {
        let help = "it would cut every wait; put the delay inside a move's `takes`, or remove the rule";
        let fault = unusable("`dominated by less t` cannot stand beside `move wait`", earlier.measure.span, help);
        faults.push(fault.label(wait.span, "the wait"));
    }
    let mut questions = program.questions.iter();
    if let Some(question) =
        questions.find(|question| matches!(question.demand.wanted, Wanted::AllRoutes | Wanted::BestRoutes))
    {
        let help = "remove the `prune dominated` line";
        let fault = unusable("dominance drops routes that this question must count", first.measure.span, help);
        faults.push(fault.label(question.span, "the question"));
    }
    if let Some(fixed) =
        ranks.iter().find(|rank| !rank.measure.needs.any_of(Needs::STATE) && rank.measure.ty != Type::Any)
    {
        faults.push(unusable("this is the same in every state", fixed.measure.span, "name `t` or a state variable"));
    }
    faults
}
