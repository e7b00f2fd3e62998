//! Work that a search spares itself changes no answer, and neither adds an error nor hides one.

use fastrand::Rng;
use num_bigint::BigUint;

use crate::harness::{Desk, agreed, read, root, run_spec};

/// Enough cases for their rules to be compiled with every saving. Each of `marks` stands once in each.
fn small_grids(header: impl Fn(&mut Rng) -> String, glyphs: &str, marks: &str) -> String {
    let mut dice = Rng::with_seed(7);
    let glyphs: Vec<char> = glyphs.chars().collect();
    let mut input = String::new();
    for _ in 0..150 {
        let (rows, cols) = (dice.usize(2..7), dice.usize(2..7));
        let mut cells: Vec<char> = (0..rows * cols).map(|_| *dice.choice(&glyphs).unwrap()).collect();
        cells.splice(..marks.len(), marks.chars());
        dice.shuffle(&mut cells);
        input += &format!("{rows} {cols} {}\n", header(&mut dice));
        input.extend(cells.chunks(cols).map(|row| String::from_iter(row) + "\n"));
    }
    input
}

const MAZES: &str = "input { cases until end { read R, C, k; read grid R by C } }\n\
                     tiles { floor '.', wall '#', you 'Y' once, home 'H' once }\nstart at you\nwall impassable\n";

fn mazes() -> String {
    small_grids(|dice| dice.u8(2..6).to_string(), "....#", "YH")
}

/// The output, which must differ from case to case for the agreement to mean anything.
#[track_caller]
fn agreed_on_mazes(rules: &str) -> String {
    let output = agreed(&format!("{MAZES}{rules}"), &mazes());
    assert!(output.lines().any(|line| Some(line) != output.lines().next()), "{rules}");
    output
}

#[test]
fn what_a_test_said_of_a_member_holds_only_for_the_same_cell_time_and_case() {
    let state = "state alive subset of 0..4 = 0..4\nmove orthogonal\ngoal when pos in home and size(alive) <= 2\n";
    let hit = "move hit(i in alive where (pos.row * 3 + pos.col * 5 + i * i) % k == 0) { remove i from alive }";
    for rule in [
        "",
        "avoid any(i in alive: (pos.row * 7 + pos.col * k + i * 3) % 23 == 0)",
        "avoid not all(i in alive where i != k: (pos.row * i + pos.col * 2 + k * i + 1) % 13 != 0)",
        "arrive by 12\navoid any(i in alive: (t * 5 + pos.col * k + i * 3) % 19 == 0)",
    ] {
        agreed_on_mazes(&format!("{state}{hit}\n{rule}\noutput least(t) else -1"));
    }
}

#[test]
fn a_member_after_the_one_that_settles_a_test_is_not_tried() {
    let spec = |settler: u8| {
        format!(
            "grid 40 by 40\nstate alive subset of 0..3 = 0..3\nstart at (0, 0)\nmove orthogonal\n\
             move drop(i in alive where i > 1) {{ remove i from alive }}\n\
             avoid not any(i in alive: (pos.row + pos.col + 100) / (pos.row * 50 + i - 1951) * 0 + i == {settler})\n\
             output size(reached(pos))"
        )
    };
    assert_eq!(agreed(&spec(0), ""), "1600\n");
    assert!(run_spec(&spec(1), "", &[]).err.contains("division-by-zero"));
}

#[test]
fn the_cells_of_best_routes_are_those_that_a_detour_through_them_does_not_lengthen() {
    for cost in ["1", "1 + pos.row % k", "pos.col % 2", "0"] {
        let moves = format!("move step(d in orthogonal) {{ pos += d; costs {cost} }}\ngoal home\n");
        let through = "least(cost, goal: {c}) + least(cost, start: {c}) == least(cost)";
        let by_definition =
            format!("{moves}output count(c in cells - wall: solvable and solvable(goal: {{c}}) and {through})");
        let found = agreed_on_mazes(&format!("{moves}output size(along_best(pos))"));
        // A route ends at its goal, so free moves beyond it are no detour.
        if cost.starts_with('1') {
            assert_eq!(found, agreed_on_mazes(&by_definition), "{cost}");
        }
    }
    let free = "grid 1 by 5\nstart at (0, 1)\nmove step(d in {left, right}) { pos += d; costs if d == right and pos.col == 3 then 1 else 0 }";
    assert_eq!(agreed(&format!("{free}\ngoal (0, 3)\noutput size(along_best(pos))"), ""), "4\n");
}

#[test]
fn a_dive_for_any_route_reports_no_fault_that_lies_beyond_the_nearest_goal() {
    for (start, goal, faulty) in [(6, 4, 11), (6, 8, 1)] {
        let spec = format!(
            "grid 1 by 13\nstart at (0, {start})\nmove {{left, right}}\navoid (t % 2 + 5) / (pos.col - {faulty}) > 99\n\
             goal (0, {goal})\noutput solvable"
        );
        let ran = run_spec(&spec, "", &["--stats"]);
        assert!(ran.err.contains("dfs"), "{}", ran.err);
        assert_eq!(ran.ok(), "true\n");
    }
    agreed_on_mazes("move orthogonal\navoid (t + pos.row * pos.col) % k == 1\ngoal home\noutput solvable");
}

#[test]
fn a_least_cost_is_taken_from_solvable_only_if_that_asked_the_same() {
    let moves = "move step(d in orthogonal) { pos += d; takes 1 + pos.row % k; costs 1 + pos.col % 3 }\ngoal home\narrive by 9\n";
    for least in ["least(t)", "least(cost)", "least(moves)", "least(t, goal: pos.row == 0)", "least(t, start: home)"] {
        let alone = agreed(&format!("{MAZES}{moves}output {least} else -1"), &mazes());
        for first in ["solvable", "solvable(goal: pos.col == 1)"] {
            let after = format!("{moves}output if {first} then ({least} else -1) else ({least} else -1)");
            assert_eq!(agreed(&format!("{MAZES}{after}"), &mazes()), alone, "{first}, {least}");
        }
    }
}

#[test]
fn a_question_that_borrows_a_route_does_not_take_on_its_faults() {
    let rules = "grid 1 by 4\nstart at (0, 0)\nmove on { pos += right; says 6 / (pos.col - 2) }\ngoal (0, 3)\n";
    for (far, near) in [("not solvable", "solvable"), ("least(t) > 3", "least(t) == 3")] {
        for route in ["route", "along(pos)"] {
            let unasked = format!("{rules}output {route} when {far}\noutput least(t)");
            assert_eq!(agreed(&unasked, ""), "3\n", "{unasked}");
        }
        let asked = run_spec(&format!("{rules}output route when {near}"), "", &[]);
        assert!(asked.err.contains("zero"), "{}", asked.err);
    }
}

#[test]
fn one_tick_sees_no_state_of_an_earlier_tick_or_case() {
    let moves = "state coins in int = 0\nmove step(d in orthogonal) { pos += d; coins += (pos.row * 3 + t) % k - 1 }\n\
                 move wait\ngoal home\narrive exactly at 2 * k\n";
    let every_state = agreed_on_mazes(&format!("{moves}output most(coins) else \"none\""));
    assert_eq!(
        agreed_on_mazes(&format!("{moves}prune dominated by more coins\noutput most(coins) else \"none\"")),
        every_state
    );
}

#[test]
fn searches_of_a_few_states_at_a_time_agree() {
    let input: String =
        (1..400).map(|n| format!("{} {} {}\n", 1 + n * 37 % 100, 1 + n * 61 % 97, 1 + n * 11 % 90)).collect();
    let output = agreed(&read(root("problems/water-jugs.maze")), &input);
    assert!(
        output.contains("impossible") && output.lines().any(|line| line.parse::<u32>().is_ok_and(|moves| moves > 99))
    );
}

#[test]
fn sets_of_cells_are_ordered_as_the_lists_of_their_members() {
    let spec = "grid 3 by 50\nlet spots = [(0, 0), (1, 13), (1, 14), (2, 49)]\n\
                let sets = list(bits in 0..15: {c in cells where any(i in 0..3: bits / [1, 2, 4, 8][i] % 2 == 1 and c == spots[i])})\n\
                output count(a in sets, b in sets: list(s in {a, b}: list(c in s: c)) == list(s in {list(c in a: c), list(c in b: c)}: s))";
    assert_eq!(agreed(spec, ""), "256\n");
}

#[test]
fn planes_that_cost_a_whole_set_for_each_cell_give_way_to_plain_search() {
    let spec = "tiles { floor '.', mark 'o', wall '#' }\ninput { read grid }\nstate facing in orthogonal = left\nstart at (2, 4)\n\
                move go { pos += facing; facing = left }\nmove turn { facing = down; pos += right }\nmove wait\n\
                wall passable when t < 9\ngoal (4, 6)\narrive exactly at 98\noutput least(t) else -1\n\
                on mark { var moved = drift(wall, right * t, within: cells - border); remove pos + right from moved }";
    let glyph = |row: usize, col: usize| match ((row * row + col * 7) % 17, (row * 5 + col * col) % 7) {
        (3, _) => 'o',
        (_, 0..3) => '#',
        _ => '.',
    };
    let grid: String = (0..400).map(|row| (0..390).map(|col| glyph(row, col)).collect::<String>() + "\n").collect();
    let ran = run_spec(spec, grid, &["--stats"]);
    assert!(ran.err.contains("back end: batch"), "{ran:?}");
    assert_eq!(ran.ok(), "-1\n");
}

#[test]
fn routes_under_a_deadline_are_counted_in_little_memory_and_to_any_size() {
    // The spare variable only makes the states too wide for a flat table.
    let spec = |spare: &str, count: &str| {
        format!(
            "state n in 0..9 = 0\nstate spare in {spare} = 0\nmove add_to(k in 0..3) {{ n = (n + k + spare) % 10 }}\n\
             goal when n == 9\narrive by 200\noutput {count}"
        )
    };
    for count in ["routes", "routes % 1_000_000_007", "routes % 2", "routes % 9_000_000_000_000_000_000"] {
        assert_eq!(agreed(&spec("int", count), ""), agreed(&spec("0..0", count), ""), "{count}");
    }
    let wide = "state n in int = 0\nmove turn(k in 1..2) { n = (n * 2 + k) % 10007 }\ngoal when n == 0\narrive exactly at 600\n\
                output routes % 1000";
    // After 600 moves, each number from 2⁶⁰⁰ − 1 to 2⁶⁰¹ − 2 comes of just one route.
    let first: BigUint = (BigUint::from(1u8) << 600) - 1u8;
    let multiples = &first * 2u8 / 10007u32 - (&first - 1u8) / 10007u32;
    assert_eq!(run_spec(wide, "", &["--memory-limit", "100MiB"]).ok(), format!("{}\n", multiples % 1000u32));
}

#[test]
fn a_search_that_is_shared_from_its_first_asking_meets_no_fault_beyond_the_goal() {
    let spec = |furthest: u8| {
        format!(
            "param stride = 1\nstate at in 0..40 = 0\nmove on {{ at += stride; costs 1 + at % 2 }}\n\
             output list(s in 1..4, k in 1..{furthest}: least(cost, stride: s, goal: at == k * s))"
        )
    };
    assert!(agreed(&spec(10), "").ends_with(" 8 9 10\n"));
    assert!(run_spec(&spec(11), "", &[]).err.contains("outside its domain"));
}

#[test]
fn no_planes_are_set_up_for_a_walker_that_a_variable_steers() {
    let spec = "grid 60 by 60\nstate facing in orthogonal = right\nstart at (0, 0)\nmove ahead { pos += facing }\n\
                move turn(d in orthogonal) { facing = d; costs 3 }\ngoal (59, 59)\noutput least(cost)";
    let explained = Desk::new().with("spec.maze", spec).run(&["explain", "spec.maze"], "").ok();
    assert!(explained.contains("a variable steers the walker"), "{explained}");
    assert_eq!(agreed(spec, ""), "121\n");
    assert_eq!(run_spec(spec, "", &["--backend", "bitplane"]).ok(), "121\n");
}

#[test]
fn a_list_too_long_for_the_fuel_of_one_state_is_still_sorted_by_its_key() {
    // Trying every member in every state would take hours.
    let spec = "let hops = list(i in 0..2200000: i)\nstate at in 0..50000 = 0\n\
                move go(hop in hops) { require hop / 2 == at; at += 1 }\ngoal when at == 50000\noutput least(moves)";
    assert_eq!(run_spec(spec, "", &["--time-limit", "60s"]).ok(), "50000\n");
}

#[test]
fn routines_that_share_a_large_constant_read_it_alike() {
    let spec = "input { read n, arcs: n of { to, toll }; cases until end { read aim } }\n\
                state at in 0..n - 1 = 0\nmove ride { costs arcs[at].toll; at = arcs[at].to }\n\
                move walk { at = (at + 1) % n; costs 9 }\n\
                output least(cost, goal: arcs[at].to == aim) else -1\noutput least(moves, goal: at == arcs[aim].to)";
    let mut dice = Rng::with_seed(11);
    let arcs: String = (0..5000).map(|_| format!("{} {}\n", dice.u32(..5000), dice.u32(..20))).collect();
    assert_eq!(agreed(spec, &format!("5000\n{arcs}7\n4999\n1234\n")).lines().count(), 6);
}

#[test]
fn routes_whose_moves_differ_in_duration_are_counted_to_any_size() {
    const END: usize = 300;
    // Each round of a ring of three ends with a move that takes 1, 2 or 5, so the others may take no time.
    for quick in [0, 1, 3] {
        let spec = |count: &str| {
            format!(
                "state at in 0..2 = 0\nmove on {{ require at < 2; at += 1; takes {quick} }}\n\
                 move back(k in {{1, 2, 5}}) {{ require at > 0; at = 0; takes k }}\n\
                 goal when at == 0\narrive exactly at {END}\noutput {count}"
            )
        };
        let mut ways = vec![BigUint::from(1u8)];
        for time in 1..=END {
            let rounds = [1, 2, 5].into_iter().flat_map(|back| [quick + back, 2 * quick + back]);
            ways.push(rounds.filter_map(|round| ways.get(time.checked_sub(round)?)).sum());
        }
        assert_eq!(agreed(&spec("routes"), ""), format!("{}\n", ways[END]));
        assert_eq!(agreed(&spec("routes % 1009"), ""), format!("{}\n", &ways[END] % 1009u32));
    }
}

#[test]
fn a_list_in_the_state_is_cut_and_joined_as_any_other_is() {
    let values = [
        "reverse(LIST[0..k]) + LIST[k + 1..99]",
        "LIST[k..N] + LIST[-5..k - 1]",
        "reverse(LIST)[1..N] + [LIST[N - 1]]",
        "reverse(reverse(LIST)[0..k] + LIST[0..N - k - 2])",
        "LIST[0..k][1..k] + LIST[k + 1..N] + LIST[0..0] + LIST[k..-1]",
    ];
    for (items, value) in [5, 40].into_iter().flat_map(|items| values.map(|value| (items, value))) {
        let spec = |list: &str| {
            let value = value.replace("LIST", list);
            format!(
                "let N = {items}\nstate s[N] in 0..N = list(i in 1..N: i)\n\
                 move cut(k in {{1, 3}}) {{ let _copy = list(x in s: x); s = {value} }}\n\
                 goal when true\narrive exactly at 6\noutput ends(s)"
            )
        };
        assert_eq!(agreed(&spec("s"), ""), agreed(&spec("_copy"), ""), "{value}");
    }
}

#[test]
fn groups_keep_the_order_of_their_values_whatever_the_keys() {
    let mut dice = Rng::with_seed(2);
    let edges: Vec<[i64; 2]> = (0..6000).map(|_| [dice.i64(-3..40), dice.i64(-3..40)]).collect();
    let input: String = edges.iter().map(|[a, b]| format!("{a} {b}\n")).collect();
    let ends = edges.iter().flat_map(|&[a, b]| [(a, b), (b, a)]);
    let others: Vec<String> = ends.filter(|end| end.0 == 7).map(|end| end.1.to_string()).collect();
    for key in ["V", "V * 10000000000", "(V, 1)", "'A' + V", "[V]"] {
        let (each, wanted) = (key.replace('V', "v"), key.replace('V', "7"));
        let spec = format!(
            "input {{ read edges: 6000 of {{ a, b }} }}\n\
             let near = group(e in edges, v in [e.a, e.b] by {each}: e)\n\
             let last = map(e in edges, v in [e.a, e.b] by {each}: e.a + e.b - v)\n\
             output list(e in near[{wanted}]: e.a + e.b - 7)\noutput last[{wanted}]"
        );
        assert_eq!(agreed(&spec, &input), format!("{}\n{}\n", others.join(" "), others.last().unwrap()), "{key}");
    }
}

#[test]
fn sets_in_the_state_combine_with_sets_of_every_kind() {
    let changes = [
        "a = (a - K[i]) | (K[i] - a) & ALL",
        "a = a ^ (K[i] & ALL); b = (b ^ a ^ K[i]) & ALL",
        "a = (a | K[i]) & ALL; b = b - a",
        "b = (a | {i}) - (i - 3..i - 1); a = ALL - b - (N - 1..99)",
        "b = set(x in a: (x + i) % N); a = {x in ALL where x % 3 == i % 3} - b",
        "require a != b; require size(K[i] & a) < 2; a = a | (i..N - 3) - b; b = b | {N - 1 - i}",
        "a = if i in a then a - K[i] else a | (K[i] & ALL); b = (b - K[i]) | a",
        "for x in a - b - K[i] { b = (b | {x}) - {x - 1} }; add i to a",
    ];
    for change in changes {
        let spec = format!(
            "input {{ cases until end {{ read N }} }}\nlet ALL = 0..N - 1\n\
             let K = list(i in 0..3: {{i - 1, i * 7 % N, N - i}})\n\
             state a subset of ALL = {{1, N - 1}}\nstate b subset of 0..N - 1 = {{}}\nmove m(i in 0..3) {{ {change} }}\n\
             goal when true\narrive exactly at 4\noutput ends(sum(x in a: x * x) - sum(x in b: 3 * x + 1))"
        );
        let ends = agreed(&spec, "5\n20\n63\n64\n65\n130\n6\n");
        assert!(ends.split_whitespace().count() > 14, "{change}: {ends}");
    }
}
