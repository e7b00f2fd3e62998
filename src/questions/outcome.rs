//! `outcome`.

use super::{QuestionKind, Subject, strategy};
use crate::budget::Stop;
use crate::execute::Search;
use crate::ir::Type;
use crate::search::Verdict;
use crate::value::Value;

pub static OUTCOME: QuestionKind = QuestionKind {
    name: "outcome",
    usage: "outcome",
    about: "How the game ends for the walker under best play: `\"win\"`, `\"lose\"` or `\"draw\"`.",
    subject: Subject::Nothing,
    ty: |_| Type::Text,
    demand: |_, _| strategy(None),
    refusal: |rules, _| Some(("chance", rules.chance?, "ask for `probability`, which is 1 if a win is certain")),
    answer,
    with_route: None,
    without_route: || word(Verdict::Lose),
};

fn answer(search: &mut Search) -> Result<Value, Stop> {
    search.verdict().map(word)
}

fn word(verdict: Verdict) -> Value {
    verdict.word().to_string().into()
}
