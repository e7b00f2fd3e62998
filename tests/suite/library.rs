//! The library, as a program outside the crate uses it.

use std::panic::{RefUnwindSafe, UnwindSafe};

use mazec::Value::{BigInt, Bool, Glyph, Int, List, Map, Set, Text};
use mazec::{Answer, Budget, Case, Diagnostic, Limit, LoadError, Options, OwnedCase, Route, Spec, Stop, Value};

const CORRIDOR: &str = "grid 1 by 3\nstart at (0, 0)\nmove orthogonal\n";

fn spec(text: &str) -> Spec {
    Spec::new("spec.maze", text).unwrap()
}

fn values(text: &str) -> Vec<Value> {
    spec(text).case("", &Options::default()).unwrap().answer().unwrap().values()
}

fn codes(diagnostics: &[Diagnostic]) -> Vec<&'static str> {
    diagnostics.iter().map(Diagnostic::code).collect()
}

#[test]
fn each_output_is_one_value() {
    let text = "output 1 < 2\noutput 'x'\noutput \"a\"\noutput [[1], [2]]\noutput {3, 1}\noutput {'a': 1}";
    let expected = [
        Bool(true),
        Glyph('x'),
        Text("a".into()),
        List(vec![List(vec![Int(1)]), List(vec![Int(2)])]),
        Set(vec![Int(1), Int(3)]),
        Map(vec![(Glyph('a'), Int(1))]),
    ];
    assert_eq!(values(text), expected);
    assert!(matches!(values("output (1, 2)")[..], [Value::Cell(cell)] if (cell.row, cell.col) == (1, 2)));
    assert_eq!(values(&format!("{CORRIDOR}goal (0, 2)")), []);
}

#[test]
fn a_count_past_64_bits_keeps_its_digits() {
    let text = "grid 41 by 41\nstart at (0, 0)\nmove {right, down}\ngoal (40, 40)\noutput routes";
    assert_eq!(values(text), [BigInt("107507208733336176461620".into())]);
}

#[test]
fn a_route_has_its_variables_and_all_of_its_cost() {
    let spec = spec(
        "state n in 0..2 = 0\nstate seen subset of 1..2 = {}\n\
         move grow { require n < 2; n = n + 1; add n to seen; costs [0, 5, 1] }\ngoal when n == 2",
    );
    let route = spec.case("", &Options::default()).unwrap().best_route().unwrap().unwrap();
    let end = &route.steps[2];
    assert_eq!(end.variables().collect::<Vec<_>>(), [("n", Int(2)), ("seen", Set(vec![Int(1), Int(2)]))]);
    assert_eq!(route.steps[0].variable("n"), Some(Int(0)));
    assert_eq!(end.variable("nothing"), None);
    assert_eq!(end.cost.items()[..spec.cost_len()], [0, 10, 2]);
}

#[test]
fn a_warning_outlives_a_search_that_is_stopped() {
    let spec = spec(&format!(
        "input {{ read a, b }}\n{CORRIDOR}avoid t % a == 7 and t % b == 8\ngoal when pos.col == 5\noutput solvable"
    ));
    let options = Options::default().budget(Budget::default().states(100));
    let case = spec.case("4000000007 4000000009", &options).unwrap();
    assert!(case.warnings().is_empty());
    for _ in 0..2 {
        assert!(matches!(case.answer(), Err(Stop::Limit(Limit::States))));
        assert_eq!(codes(&case.warnings()), ["unbounded-time"]);
    }
    assert_eq!(codes(&case.into_owned().as_case().warnings()), ["unbounded-time"]);
}

#[test]
fn a_case_gives_advice_each_time_it_is_asked() {
    let spec = spec(&format!("input {{ read col }}\n{CORRIDOR}goal (0, col)\noutput solvable"));
    let options = Options::default();
    let case = spec.case("3", &options).unwrap();
    assert_eq!(codes(&case.advice()), ["goal-off-grid"]);
    assert_eq!(codes(&case.advice()), ["goal-off-grid"]);
    assert!(spec.case("2", &options).unwrap().advice().is_empty());
}

#[test]
fn owned_cases_outlive_their_spec_and_input() {
    let cases: Vec<OwnedCase> = {
        let spec = spec("input { read k; cases counted { read n } }\noutput k * n");
        let input = String::from("10 2 3 4");
        let options = Options::default();
        spec.cases("input", input.as_bytes(), &options).map(|case| case.unwrap().into_owned()).collect()
    };
    let second = cases[1].clone();
    drop(cases);
    assert_eq!(second.as_case().number(), 2);
    let answer = std::thread::spawn(move || second.as_case().answer()).join().unwrap();
    assert_eq!(answer.unwrap().values(), [Int(40)]);
}

#[test]
fn a_load_error_shows_every_fault() {
    let load = || -> Result<Spec, Box<dyn std::error::Error + Send + Sync>> {
        Ok(Spec::with_params("bad.maze", "param k = 1\noutput k + here\noutput there", &[("k", "2")])?)
    };
    let error = load().unwrap_err();
    assert_eq!(error.to_string().matches("error[unknown-name]").count(), 2);
    assert_eq!(codes(error.downcast_ref::<LoadError>().unwrap().diagnostics()), ["unknown-name"; 2]);
}

/// Private fields can take these away unnoticed.
#[test]
fn the_types_cross_threads_and_panics() {
    fn is_shared<T: Send + Sync>() {}
    fn is_plain<T: Send + Sync + UnwindSafe + RefUnwindSafe>() {}
    is_shared::<(Case, OwnedCase)>();
    is_plain::<(Spec, Answer, Route, Value, LoadError)>();
}
