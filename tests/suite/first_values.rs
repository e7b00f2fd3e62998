//! Askings that differ in the first values of variables share a search, which changes no answer.

use fastrand::Rng;

use crate::harness::{agreed, run_spec};

const NODES: usize = 700;

fn streets() -> String {
    let mut dice = Rng::with_seed(3);
    let street = |_| format!("{} {} {}\n", dice.usize(..NODES), dice.usize(..NODES), dice.usize(..9));
    (0..2 * NODES).map(street).collect()
}

fn spec(rules: &str, asked: &str) -> String {
    format!(
        "input {{ read streets: {} of {{ a, b, toll }} }}\nlet from = group(s in streets by s.a: s)\n\
         param origin = 0\nparam parity = 0\n\
         state at in 0..{NODES} = origin\nstate odd in 0..1 = parity % 2\n\
         move go(s in from[at]) {{ at = s.b; odd = 1 - odd; costs s.toll }}\n\
         goal when at == 5 and odd == 0\n{rules}\noutput list(x in 0..299: {asked} else -1)",
        2 * NODES
    )
}

#[test]
fn the_answers_are_those_of_single_searches() {
    let askings = [
        "least(cost, origin: x)",
        "least(moves, origin: x, parity: x / 3)",
        "(if solvable(origin: x) then 1 else none)",
        "least(cost, origin: x, goal: at == x / 100)",
    ];
    let rules = ["", "avoid at % 50 == 7", "avoid at == origin + 1", "arrive by 9", "avoid at == 9 and t % 3 == 0"];
    for (asked, rules) in askings.into_iter().flat_map(|asked| rules.map(|rules| (asked, rules))) {
        // A rule that reads the parameters leaves each asking to itself.
        let alone = format!("{rules}\navoid at < 0 - origin - parity");
        let shared = run_spec(&spec(rules, asked), streets(), &[]).ok();
        assert_eq!(shared, run_spec(&spec(&alone, asked), streets(), &[]).ok(), "{asked}; {rules}");
        assert!(shared.contains(" -1") && shared.split(' ').any(|answer| answer != "-1"), "{asked}; {rules}");
    }
}

#[test]
fn all_the_askings_together_go_through_the_graph_only_a_few_times() {
    let ran = run_spec(&spec("", "least(cost, origin: x)"), streets(), &["--stats"]);
    let states = ran.err.lines().find_map(|line| line.trim().strip_prefix("states: "));
    let states: usize = states.unwrap_or_else(|| panic!("{ran:?}")).replace(',', "").parse().unwrap();
    assert!(states < 8 * NODES, "{states}");
}

#[test]
fn a_fault_that_no_single_search_comes_to_is_not_reported() {
    let spec = "param origin = 0\nstate at in 0..200 = origin\nmove up { at += 1; costs 1 + at / 200 * (1 / (200 - at)) }\n\
                move down { require at > 0; at -= 1 }\ngoal when at == 0\noutput sum(x in 0..90: least(moves, origin: x))";
    assert_eq!(agreed(spec, ""), "4095\n");
}
