//! Routes as data: labels, `says`, `along`, `output … when` and `accept`.

use crate::harness::{mazec, run_spec};

const YARD: &str = "grid \"\"\"\nS..\n.#.\n..G\n\"\"\"\ntiles { _floor '.', wall '#', s 'S', g 'G' }\nstart at s\nwall impassable\ngoal g\n";
const LETTERS: &str = "move {'U': up, 'R': right, 'L': left, 'D': down}\n";

#[test]
fn every_engine_tells_the_same_route() {
    let cases = [
        (format!("{LETTERS}output join(route)"), "DDRR"),
        ("move {\"south\": down, \"east\": right}\noutput route".to_string(), "east east south south"),
        (format!("{LETTERS}output along(pos.row * 10 + t)"), "0 11 22 23 24"),
        (format!("{LETTERS}output along(pos, start: (0, 2), goal: (0, 1))"), "(0, 2) (0, 1)"),
        (format!("{LETTERS}output along(pos, goal: wall) else \"none\""), "none"),
        (format!("{LETTERS}output 1 / 0 when not solvable\noutput 2 when solvable"), "2"),
        (
            "move go(d in {down, right}) { pos += d; says '.'; if pos in g { says \"home from t = {t}\" } }\noutput route"
                .to_string(),
            ". . . home from t = 3",
        ),
    ];
    for (rules, printed) in cases {
        for flags in [&[][..], &["--backend", "reference"], &["--engine", "dfs"], &["--engine", "idastar"]] {
            assert_eq!(run_spec(&format!("{YARD}{rules}"), "", flags).ok(), format!("{printed}\n"), "{rules}");
        }
    }
}

#[test]
fn a_route_and_what_it_settles_take_one_search() {
    let states = |outputs: &str| {
        let ran = run_spec(&format!("{YARD}{LETTERS}search astar\n{outputs}"), "", &["--stats"]);
        assert!(ran.code == 0 && ran.err.contains("engine: astar"), "{ran:?}");
        ran.err
    };
    assert_eq!(states("output solvable\noutput least(t)\noutput route\noutput along(pos)"), states("output route"));
}

#[test]
fn a_knight_tours_the_board_from_every_square_without_much_search() {
    let input: String = (0..64).map(|square| format!("8 8 {} {}\n", square / 8, square % 8)).collect();
    let printed = mazec(&["run", "knights-tour", "--max-states", "100000"], input).ok();
    let numbers: Vec<usize> = printed.split_whitespace().map(|number| number.parse().unwrap()).collect();
    assert_eq!(numbers.len(), 64 * 64);
    for (start, board) in numbers.chunks(64).enumerate() {
        let tour: Vec<usize> = (0..64).map(|turn| board.iter().position(|&own| own == turn).unwrap()).collect();
        let is_a_jump = |step: &[usize]| (step[0] / 8).abs_diff(step[1] / 8) * (step[0] % 8).abs_diff(step[1] % 8) == 2;
        assert!(tour[0] == start && tour.windows(2).all(is_a_jump), "{board:?}");
    }
}

#[test]
fn peg_solitaire_is_solved_on_the_english_board() {
    let board = "  ooo\n  ooo\nooooooo\nooo.ooo\nooooooo\n  ooo\n  ooo\n";
    let jumps = mazec(&["run", "peg-solitaire", "--max-states", "3000000"], board).ok();
    assert!(jumps.lines().count() == 31 && jumps.ends_with("to (3, 3)\n"), "{jumps}");
}
