//! Compiled code: that it stops when told, hands over what it cannot do, and does nothing in quadratic time.

use crate::harness::{agreed, run_spec};

#[test]
fn the_time_limit_stops_a_compiled_loop() {
    for rules in [
        "move on { n = sum(a in 1..9999999, b in 1..9999999: (a + b + n) % 2) }",
        "move on { for a in 1..9999999 { for b in 1..9999999 { n = (n + a + b) % 7 } } }",
        "move on { n += 1 }\nestimate count(a in 1..9999999, b in 1..9999999: a + b == n)",
        "move on { n += 1 }\nsearch dfs",
    ] {
        let spec = format!("state n in int = 0\n{rules}\ngoal when n < 0\noutput solvable else false");
        assert_eq!(run_spec(&spec, "", &["--time-limit", "100ms"]).code, 3, "{rules}");
    }
}

#[test]
fn a_collection_is_filled_in_place() {
    // Copying it for each item would take minutes.
    for (empty, fill) in [("list(i in 0..199999: 0)", "all[i] = i"), ("{0: 0}", "all[i] = i"), ("{0}", "add i to all")]
    {
        let spec = format!(
            "fn filled() {{ var all = {empty}\nfor i in 0..199999 {{ {fill} }}\nreturn all }}\noutput size(filled())"
        );
        assert_eq!(agreed(&spec, ""), "200000\n");
    }
    let shared = "fn both() { var a = [1, 2]\nlet b = a\na[0] = 7\nreturn [a, b] }\noutput both()";
    assert_eq!(agreed(shared, ""), "7 2\n1 2\n");
}

#[test]
fn the_keys_and_the_domain_of_a_table_may_be_worked_out() {
    for (keys, domain) in [
        ("set(w in words: size(w))", "0..2"),
        ("group(w in words by size(w))", "set(w in words: size(w) - 1)"),
        ("words", "list(n in 0..2: n)"),
        ("set(w in words: list(g in w))", "{n in 0..9 where n < size(words)}"),
    ] {
        let spec = format!(
            "input {{ cases until end {{ read words: list of word }} }}\nstate turns[{keys}] in {domain} = 0\n\
             move turn(k in turns where turns[k] < 2) {{ turns[k] += 1 }}\noutput size(reached(turns))"
        );
        assert_eq!(agreed(&spec, "a bb ccc\nccc bb a dddd\n"), "27\n81\n", "{keys}");
    }
}

#[test]
fn an_item_may_leave_its_domain_in_a_move_that_is_refused() {
    let spec = |check: &str| {
        format!(
            "state peg[3] in 0..4 = 0\nmove push(i in 0..2, k in 1..3) {{ for _j in 1..k {{ peg[i] += 1; require {check} }} }}\n\
             output size(reached(peg))"
        )
    };
    assert_eq!(agreed(&spec("peg[i] <= 4"), ""), "125\n");
    assert!(run_spec(&spec("peg[i] <= 5"), "", &[]).err.contains("outside-domain"));
}

#[test]
fn sets_of_cells_shift_alike_on_grids_of_every_size() {
    let spec = "input { cases until end { read grid } }\ntiles { floor '.', box 'o' }\nstate down_by in -9..9 = 0\nstate right_by in -9..9 = 0\n\
                move go(d in orthogonal) { require abs(down_by + d.row) < 10 and abs(right_by + d.col) < 10; down_by += d.row; right_by += d.col }\n\
                avoid size((box + (down_by, right_by)) - box) == 3 and ((box + (right_by, 0)) & floor) != {}\n\
                output size(reached([down_by, right_by]))";
    let grid = |(rows, cols): (usize, usize)| {
        let row =
            |r: usize| (0..cols).map(|c| if (r * 7 + c * 3) % 5 < 2 { 'o' } else { '.' }).collect::<String>() + "\n";
        (0..rows).map(row).collect::<String>() + "\n"
    };
    let input: String = [(1, 64), (64, 1), (8, 8), (3, 5), (5, 13), (1, 1), (7, 9)].into_iter().map(grid).collect();
    let listed = spec.replace("(box + (right_by, 0))", "({min(cells), max(cells)} + (right_by, 0))");
    for spec in [spec.to_string(), format!("{spec}\ngrid wraps"), format!("{listed}\ngrid wraps"), listed] {
        assert_eq!(agreed(&spec, &input).lines().count(), 7);
    }
}

#[test]
fn trails_that_leave_the_same_cells_are_counted_once() {
    for rules in ["", "avoid t > 99"] {
        let spec =
            format!("grid 6 by 6\nstart at (0, 0)\nmove orthogonal\nno revisits\n{rules}\ngoal (5, 5)\noutput routes");
        assert_eq!(run_spec(&spec, "", &["--max-states", "1000000"]).ok(), "1262816\n");
    }
}

#[test]
fn numbers_are_read_alike_however_they_are_spaced() {
    let spec = "input { read R, C; read grid R by C of int; read rest: 12 of int }\noutput list(c in cells: grid[c])\noutput rest";
    let numbers = [
        "0",
        "7",
        "-3",
        "12345678",
        "123456789",
        "-99999999",
        "999999999999999",
        "1000000000000000",
        "007",
        "9",
        "1",
        "-0",
    ];
    let digits = "1 2 3 4 5 6 7 8 9 0 1 2";
    let values = numbers.map(|number| number.parse::<i64>().unwrap().to_string()).join(" ");
    for (gap, end) in [(" ", "\n"), (" ", " \n"), (" ", "\r\n"), ("  ", "\n"), ("\n", "\n"), ("\t", "\n")] {
        let row = numbers.join(gap) + end;
        let input = format!("2 12{end}{row}{}{end}{row}", digits.replace(' ', gap));
        assert_eq!(run_spec(spec, input, &[]).ok(), format!("{values} {digits}\n{values}\n"), "{gap:?} {end:?}");
    }
}

/// Doubled spaces keep a row from the quick readers, so the general one says what it should give.
#[test]
fn a_long_row_reads_alike_however_it_is_spaced_and_whatever_slips_into_it() {
    const COLS: usize = 60;
    let slips = ["-", "--4", "4-", "4-2", "4x", "+4", "123456789012", "-0", "00000000", "99"];
    let mut random = fastrand::Rng::with_seed(5);
    for read in ["grid 2 by 60 of int", "lists: 2 of 60 of int in -99999999..99999998"] {
        let printed = if read.starts_with("grid") { "list(c in cells: grid[c])" } else { "lists" };
        let spec = format!("input {{ read {read} }}\noutput {printed}");
        for slip in slips.repeat(3) {
            let mut number = || {
                let bound = 10i64.pow(random.u32(0..=8)) - 1;
                random.i64(-bound..=bound).to_string()
            };
            let mut words: Vec<String> = (0..2 * COLS).map(|_| number()).collect();
            words[random.usize(1..2 * COLS)] = slip.to_string();
            let [quick, general] = [" ", "  "].map(|gap| {
                let input: String = words.chunks(COLS).map(|row| row.join(gap) + "\n").collect();
                let run = run_spec(&spec, input, &[]);
                (run.code, run.out, run.err.lines().next().map(str::to_string))
            });
            assert_eq!(quick, general, "{read}: {words:?}");
        }
    }
}

#[test]
fn a_shared_search_works_its_goal_out_only_where_a_route_may_end() {
    let spec = "grid 1 by 5\nstart at (0, 0)\nmove {right}\narrive exactly at 2\n\
                output list(x in 5..7: least(t, goal: 12 / pos.col == x) else -1)";
    assert_eq!(agreed(spec, ""), "-1 2 -1\n");
}

#[test]
fn a_constant_may_be_a_collection_in_one_case_and_none_in_the_next() {
    for (collection, used) in [
        ("{1, 2}", "size(chosen else {5})"),
        ("[1, 2]", "(chosen else [1, 1])[1]"),
        ("{1: 2}", "chosen[1] else 1"),
        ("cells", "count(c in chosen else {(0, 0)}: c.col <= n + 1)"),
    ] {
        let spec = format!(
            "input {{ cases until end {{ read k }} }}\ngrid 1 by 2\nlet chosen = {{0: {collection}}}[k]\n\
             state n in 0..9 = 0\nmove on {{ require n < 8; n += {used} }}\ngoal when n == 8\noutput least(moves)"
        );
        assert_eq!(agreed(&spec, "0 1 0 1"), "4\n8\n4\n8\n", "{spec}");
        assert_eq!(agreed(&spec, "1 0 1 0"), "8\n4\n8\n4\n", "{spec}");
    }
}

#[test]
fn long_slides_end_where_single_steps_would() {
    // Without their shared ends, these would take 60 million steps.
    for (slide, expected) in [
        ("while pos + d in cells and pos not in posts { pos += d }", "1 160000"),
        ("while pos not in posts { pos += d }", "1 799"),
        ("while pos + d in cells and pos not in posts { pos += d; require pos.col != 7 }", "1 3600"),
    ] {
        let spec = |side: usize| {
            format!(
                "grid {side} by {side}\nlet posts = {{c in cells where c.row == c.col * 100}}\nstart at (0, 0)\n\
                 move slide(d in orthogonal) {{ pos += d; {slide} }}\ngoal (0, 0)\n\
                 output \"{{least(moves, start: (0, 5))}} {{count(c in cells: solvable(start: c))}}\""
            )
        };
        assert_eq!(run_spec(&spec(400), "", &[]).ok().trim_end(), expected, "{slide}");
        agreed(&spec(30), "");
    }
}

#[test]
fn costs_of_every_size_give_the_same_routes() {
    for side in [6, 40] {
        for unit in [1i64, 3_000, 1_000_000, 1 << 31, 1 << 45, 1 << 54] {
            let spec = format!(
                "grid {side} by {side}\nstate coin in 0..1023 = 0\nstart at (0, 0)\n\
                 move step(d in orthogonal) {{ pos += d; costs (1 + pos.row * pos.col % 3) * {unit} }}\n\
                 goal (rows - 1, cols - 1)\noutput least(cost) / {unit}\noutput size(route)"
            );
            let moves = 2 * (side - 1);
            let lines = agreed(&spec, "");
            assert_eq!(lines, agreed(&spec.replace(&format!(" {unit}"), " 1"), ""), "{unit}");
            assert!(lines.ends_with(&format!("\n{moves}\n")), "{lines}");
        }
    }
}

#[test]
fn no_case_sees_the_states_of_an_earlier_one() {
    let spec = "input { cases until end { read size, to } }\nstate n in 0..size = 0\n\
                move on { require n < size; n += 1 }\ngoal when n == to\noutput least(moves) else -1";
    // The longest search comes back after every number of shorter ones that a byte can count, give or take one.
    let cases: Vec<usize> = [254, 253, 255].into_iter().flat_map(|gap| [vec![900], vec![3; gap]].concat()).collect();
    let input: String = cases.iter().chain(&[900]).map(|size| format!("{size} {size}\n")).collect();
    let expected: String = cases.iter().chain(&[900]).map(|size| format!("{size}\n")).collect();
    assert_eq!(run_spec(spec, input, &["--threads", "1"]).ok(), expected);
}

#[test]
fn division_rounds_down_for_numbers_of_every_size() {
    let numbers = [0, 1, -1, 6, -7, (1 << 31) - 1, 1 << 31, -(1 << 31), (1 << 62) + 5, i64::MAX, i64::MIN + 2];
    let divisors = [1i64, 2, 3, 7, 1000, (1 << 31) - 1, 1 << 31, 1 << 40];
    let spec = |divisor: &str| {
        format!(
            "input {{ cases until end {{ read k, number }} }}\nstate n in int = number\nstate rest in int = -1\n\
             move divide {{ rest = n % {divisor}; n = n / {divisor} }}\ngoal when rest >= 0\noutput \"{{most(n)}} {{most(rest)}}\""
        )
    };
    let lines = |divisor: i64, line: fn(i64, i64) -> String| numbers.map(|number| line(divisor, number)).concat();
    let case = |divisor, number| format!("{divisor} {number}\n");
    let answer = |divisor, number: i64| format!("{} {}\n", number.div_euclid(divisor), number.rem_euclid(divisor));
    for divisor in divisors {
        for written in [divisor.to_string(), "k".to_string()] {
            assert_eq!(run_spec(&spec(&written), lines(divisor, case), &[]).ok(), lines(divisor, answer), "{written}");
        }
    }
}

#[test]
fn records_keep_their_values_when_constants_rearrange_them() {
    let spec = "input { cases counted { read M; read roads: M of { from in 0..99, to in 0..99, tolls: 3 of int } } }\n\
                let leaving = list(v in 0..99: list(r in roads where r.from == v))\nstate town in 0..99 = 0\n\
                move drive(r in leaving[town]) { town = r.to; costs r.tolls[town % 3] }\ngoal when town == 99\n\
                output \"{least(cost)} {leaving[7][0].tolls}\"";
    let case = |toll: i64| {
        let roads: String = (0..99).map(|from| format!("{from} {} {toll} {toll}\n{toll}\n", from + 1)).collect();
        format!("99\n{roads}")
    };
    let tolls = [1, 70_000, 2, 1 << 40, 3];
    let expected = tolls.map(|toll| format!("{} {toll} {toll} {toll}\n", 99 * toll)).concat();
    assert_eq!(agreed(spec, &format!("5\n{}", tolls.map(case).concat())), expected);
}

#[test]
fn a_fault_in_a_list_of_records_is_shown_where_it_is() {
    let spec = "input { read N; read all: N of { a in 1..9, more: 2 of int in 1..9 } }\noutput size(all)";
    for (fault, code) in [("77", "out-of-range"), ("x", "input-mismatch")] {
        let input = format!("40\n{}4 5\n{fault}\n{}", "1 2 3\n".repeat(20), "1 2 3\n".repeat(19));
        let said = run_spec(spec, input, &[]).err;
        assert!(said.contains(code) && said.contains("stdin:23:1"), "{said}");
    }
}

/// The output of a run that must do with so many states.
#[track_caller]
fn within_states(spec: &str, input: &str, states: usize) -> String {
    run_spec(spec, input, &["--max-states", &states.to_string()]).ok()
}

#[test]
fn a_state_that_is_bettered_while_it_waits_is_not_expanded() {
    let rules = "grid 150 by 150\nstart at (0, 0)\ngoal (149, 149)\nstate gold in int = 0\n\
                 move step(d in {down, right}) { pos += d; gold += (pos.row * 37 + pos.col * pos.col * 11) % 101 }\n\
                 prune dominated by more gold\n";
    let mut most = [[0; 151]; 151];
    for (row, col) in (0..150).flat_map(|row| (0..150).map(move |col| (row, col))) {
        most[row + 1][col + 1] = most[row][col + 1].max(most[row + 1][col]) + (row * 37 + col * col * 11) % 101;
    }
    assert_eq!(within_states(&format!("{rules}output most(gold)"), "", 30_000), format!("{}\n", most[150][150]));
    assert_eq!(within_states(&format!("{rules}output least(t)"), "", 100_000), "298\n");
}

#[test]
fn a_move_tries_only_the_values_that_its_guards_can_pass() {
    // Trying every value in every state would take many minutes.
    let ring = "let links = list(i in 0..99999: (i, (i + 1) % 100000))\nstate at in 0..99999 = 0\n\
                move go(link in links) { require link.row == at or link.col == at; at = link.row + link.col - at }\n\
                goal when at == 60000\noutput least(moves)";
    let portals = "grid 400 by 400\nlet portals = {c in cells where c.col > 200}\nstart at (0, 0)\nmove orthogonal\n\
                   move jump(c in portals) { require pos == (0, 0) and c.col > c.row; pos = c }\ngoal (399, 0)\n\
                   output least(moves)";
    let rook = "grid 1 by 300\nstart at (0, 0)\n\
                move go(d in orthogonal, k in 1..9999999) { for _i in 1..k { pos += d; require pos.col != 200 } }\n\
                output size(reached(pos))";
    let fares = "let links = list(i in 0..99999: (i, (i + 1) % 100000))\nstate at in 0..99999 = 0\n\
                 move go(link in links, fare in {2, 3}) { require link.row == at; at = link.col; costs fare }\n\
                 goal when at == 60000\noutput least(cost)";
    for (spec, expected) in [(ring, "40000\n"), (fares, "120000\n"), (portals, "399\n"), (rook, "200\n")] {
        assert_eq!(run_spec(spec, "", &["--time-limit", "30s"]).ok(), expected);
    }
}

#[test]
fn searches_that_share_a_large_grid_go_over_all_of_it_only_if_they_are_long() {
    let spec = "input { cases until end { read to: cell } }\ngrid 300 by 300\nstart at (0, 0)\nmove orthogonal\n\
                goal to\noutput least(t)";
    for (goal, answer, backends) in [("3 4", "7\n", "batch\n"), ("299 299", "598\n", "batch+bitplane\n")] {
        let ran = run_spec(spec, goal, &["--stats"]);
        assert!(ran.err.contains(&format!("back end: {backends}")), "{}", ran.err);
        assert_eq!(ran.ok(), answer);
    }
}

#[test]
fn cells_that_are_reached_from_many_starts_need_no_pass_over_the_grid_if_they_are_few() {
    for (room, answer, backends) in [(3, "9 9\n", "batch\n"), (200, "40000 40000\n", "batch+bitplane\n")] {
        let spec = format!(
            "grid 300 by 300\nstart at (0, 0)\nmove orthogonal\navoid pos.row >= {room} or pos.col >= {room}\n\
             output list(c in [(0, 1), (2, 2)]: size(reached(pos, start: c)))"
        );
        let ran = run_spec(&spec, "", &["--stats"]);
        assert!(ran.err.contains(&format!("back end: {backends}")), "{}", ran.err);
        assert_eq!(ran.ok(), answer);
    }
}

#[test]
fn a_count_that_is_only_taken_modulo_a_number_has_the_remainder_of_the_whole_count() {
    let stairs = "state x in 0..300 = 0\nmove up(i in 1..3) { require x + i <= 300; x += i }\ngoal when x == 300\n";
    for modulus in ["1", "2", "4", "1000000007", "9223372036854775807", "-7"] {
        let whole = agreed(&format!("{stairs}let all = routes\noutput all % {modulus}"), "");
        assert_eq!(agreed(&format!("{stairs}output routes % {modulus}"), ""), whole);
    }
    let endless = "grid 1 by 3\nstart at (0, 0)\nmove orthogonal\ngoal (0, 2)\noutput routes % 1";
    assert!(run_spec(endless, "", &[]).err.contains("error[endless]"));
}
