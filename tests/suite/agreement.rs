//! Every back end, engine and set of rules against the reference, on random mazes.

use fastrand::Rng;

use crate::harness::{Desk, files, finish, mazec, read, root, run_spec};

fn maze(dice: &mut Rng, rows: usize, cols: usize, glyphs: &str, marks: &str) -> String {
    let mut cells: Vec<char> =
        (0..rows * cols).map(|_| dice.choice(glyphs.chars().collect::<Vec<_>>()).unwrap()).collect();
    cells.splice(..marks.len(), marks.chars());
    dice.shuffle(&mut cells);
    cells.chunks(cols).map(|row| String::from_iter(row) + "\n").collect()
}

/// Compares each set of flags with the reference, also on the portable path. Returns the back ends that ran unbidden.
fn assert_agreement(spec: &str, input: &str, variants: &[&[&str]]) -> String {
    let desk = Desk::new().with("spec.maze", spec);
    let run = |flags: &[&str]| desk.run(&[&["run", "spec.maze"], flags].concat(), input);
    let (expected, auto) = (run(&["--backend", "reference"]).ok(), run(&["--stats"]));
    assert_eq!(auto.out, expected, "{spec}");
    variants.iter().for_each(|flags| assert_eq!(run(flags).ok(), expected, "{flags:?}\n{spec}"));
    let planes: &[&str] = &["--backend", "bitplane"];
    let vector_flags = if variants.contains(&planes) { planes } else { &[] };
    let mut portable = desk.command(&[&["run", "spec.maze"], vector_flags].concat());
    assert_eq!(finish(portable.env("MAZEC_PORTABLE", "1"), input.as_bytes()).ok(), expected, "portable\n{spec}");
    auto.err.lines().find_map(|line| line.strip_prefix("back end: ")).unwrap().to_string()
}

#[test]
fn the_stones_and_their_variants_stay_bit_parallel_and_agree() {
    let mut dice = Rng::with_seed(1);
    let mut input = String::from("48\n");
    for (index, cols) in
        [1, 2, 7, 8, 9, 16, 63, 64, 65, 112, 113, 129, 3, 17, 33, 32].into_iter().cycle().take(48).enumerate()
    {
        let rows = if index == 47 { 150 } else { dice.usize(2..12) };
        input += &format!(
            "{rows} {cols} {}\n{}",
            dice.u8(2..7),
            maze(&mut dice, rows, cols, ["..#", ".#", ".##"][index % 3], "YG")
        );
    }
    let stones = read(root("problems/vanishing-stones.maze"));
    let variants = [
        "move orthogonal",
        "move step(d in {up, down, left, right}) { let to = pos + d; pos = to }",
        "move orthogonal\nmove wait",
        "move knight",
        "move king\nmove wait",
        "move orthogonal\ngrid wraps",
        "move {(9, -11), (-8, 1), right, up}\ngrid wraps",
        "move orthogonal\navoid (t + pos.row) % 5 == 4 and pos.col % 2 == 0",
        "move orthogonal\nfloor passable when t >= 3 * pos.col",
        "move orthogonal\nmove wait\navoid pos in drift(wall, right * t)",
        "move orthogonal\navoid pos in drift(wall, down * t) | (wall + left) or t % 7 == 6 and pos.col == 1",
        "move orthogonal\narrive exactly at 40",
        "state way in orthogonal = right\nmove on { pos += way }\nmove turn { way = turn_left(way) }",
        "state n in 0..2 = 0\nmove orthogonal\non wall { n = (n + 1) % 3 }\narrive when n == 1",
    ];
    for variant in variants {
        let flags: &[&[&str]] = &[
            &["--backend", "bitplane"],
            &["--backend", "batch"],
            &["--engine", "dijkstra"],
            &["--engine", "astar", "--threads", "1"],
        ];
        let back_ends = assert_agreement(&stones.replacen("move orthogonal", variant, 1), &input, flags);
        assert!(back_ends.ends_with("bitplane"), "the large cases of {variant} ran on {back_ends}");
    }
}

#[test]
fn a_large_grid_agrees() {
    let input = format!("1\n410 400 3\n{}", maze(&mut Rng::with_seed(2), 410, 400, "..#", "YG"));
    let stones = read(root("problems/vanishing-stones.maze"));
    for moves in ["move orthogonal", "move knight\ngrid wraps"] {
        let spec = stones.replacen("move orthogonal", moves, 1);
        assert_eq!(
            run_spec(&spec, &input, &["--backend", "bitplane"]).ok(),
            run_spec(&spec, &input, &["--backend", "batch"]).ok()
        );
    }
}

/// Rules under which walkers change mode: only onwards, in circles, and with a clock.
const MODES: [&str; 5] = [
    "wall impassable",
    "wall passable when bag == 3\non first { bag = bag % 2 + 2 }\non second { bag = bag / 2 * 2 + 1 }",
    "wall passable when t % 3 == 0\non first { bag = max(bag, 1) }\non second { bag = 2 }\narrive when bag == 2",
    "wall passable when (t + bag) % 4 == 0\nmove wait\non first { bag = min(bag + 1, 3) }\narrive when bag >= 2",
    "wall impassable\non first { bag = (bag + 1) % 4 }\narrive when bag == 3",
];

fn spec_with_modes(rules: &str) -> String {
    format!(
        "input {{ cases until end {{ read n: int, m: int; read grid n by m }} }}\n\
         tiles {{ floor '.', wall '#', entrance 'S', exit 'G', first 'a', second 'b' }}\n\
         start at entrance\ngoal exit\nstate bag in 0..3 = 0\nmove orthogonal\n{rules}\noutput least(t) else -1\n"
    )
}

#[test]
fn modes_and_several_starts_agree() {
    let mut dice = Rng::with_seed(6);
    let case = |index: usize| {
        let (rows, cols) = (dice.usize(3..14), dice.usize(3..40));
        let (glyphs, marks) = (["...#", "..#", "......#"][index % 3], ["SGab", "SSSGGaabb", "SGaab"][index % 5 % 3]);
        format!("{rows} {cols}\n{}", maze(&mut dice, rows, cols, glyphs, marks))
    };
    let input: String = (0..45).map(case).collect();
    for rules in MODES {
        assert_agreement(&spec_with_modes(rules), &input, &[&["--backend", "bitplane"], &["--max-states", "1000000"]]);
    }
}

#[test]
fn large_grids_with_modes_agree() {
    let mut dice = Rng::with_seed(2);
    let shapes = [(410, 400, "SGab"), (33, 5000, "SSSGaabb"), (5200, 31, "SGaab"), (416, 416, "SGGGGGGGGGGab")];
    let case = |(rows, cols, marks)| format!("{rows} {cols}\n{}", maze(&mut dice, rows, cols, ".....#", marks));
    let input: String = shapes.into_iter().map(case).collect();
    let leaps = spec_with_modes(MODES[2]).replace("move orthogonal", "move knight\ngrid wraps");
    for spec in MODES.map(spec_with_modes).into_iter().chain([leaps]) {
        let run = |back_end| run_spec(&spec, &input, &["--backend", back_end]).ok();
        assert_eq!(run("bitplane"), run("batch"), "{spec}");
    }
}

#[test]
fn the_bone_agrees_under_every_set_of_rules() {
    let mut dice = Rng::with_seed(3);
    let shapes = (0..150)
        .map(|_| (dice.usize(1..=4), dice.usize(2..=4)))
        .chain([(63, 1), (1, 63), (1, 64), (1, 65), (1, 129), (2, 64)])
        .collect::<Vec<_>>();
    let case = |(rows, cols): (usize, usize)| {
        format!(
            "{rows} {cols} {}\n{}",
            dice.usize(1..(rows * cols).min(15) + 1),
            maze(&mut dice, rows, cols, "......X", "SD")
        )
    };
    let (input, bone) =
        (shapes.into_iter().map(case).collect::<String>() + "0 0 0\n", read(root("problems/tempter-of-the-bone.maze")));
    let flags: &[&[&str]] = &[
        &["--no-prune"],
        &["--no-prune", "room"],
        &["--no-prune", "parity,distance"],
        &["--backend", "walk"],
        &["--engine", "bfs"],
        &["--engine", "idastar"],
    ];
    assert_eq!(assert_agreement(&bone, &input, flags), "bitboard");
    let respelt = bone
        .replace("wall", "pit")
        .replace("pit impassable\n", "")
        .replace("move orthogonal", "move go(way in orthogonal) { pos += way; require pos not in pit }");
    assert_eq!(assert_agreement(&respelt, &input, &[]), "bitboard");
}

#[test]
fn crowded_boards_agree_with_clingo() {
    let input = std::fs::read(root("benches/bone-10x10.in")).unwrap();
    assert_eq!(mazec(&["run", "tempter-of-the-bone"], input).ok(), read(root("benches/bone-10x10.out")));
}

#[test]
fn every_problem_agrees_with_the_reference_on_generated_input() {
    for path in files("problems", "maze").iter().filter(|path| read(path).contains("\ninput {")) {
        let (spec, path) = (read(path), path.to_str().unwrap());
        let takes_many = spec.contains("cases counted") || spec.contains("cases until");
        for seed in if takes_many { &["1"][..] } else { &["1", "2", "3"] } {
            let input = mazec(
                &["gen", path, "--seed", seed, "--size", "4", "--cases", if takes_many { "12" } else { "1" }],
                "",
            )
            .ok();
            assert_agreement(&spec, &input, &[&["--strict"]]);
        }
    }
}

#[test]
fn arithmetic_and_loops_agree() {
    let mut dice = Rng::with_seed(4);
    fn term(dice: &mut Rng, depth: u8) -> String {
        let mut part = || if depth == 0 { String::new() } else { term(dice, depth - 1) };
        let (a, b) = (part(), part());
        match if depth == 0 { dice.u8(10..15) } else { dice.u8(..11) } {
            0 => format!("({a} + {b})"),
            1 => format!("({a} - {b})"),
            2 => format!("({a} * {b})"),
            3 => format!("({a} / {})", dice.choice([-3, 2, 5, 7]).unwrap()),
            4 => format!("({a} % {})", dice.choice([-3, 4, 6]).unwrap()),
            5 => format!("({a} / (abs({b}) + 1))"),
            6 => format!("min({a}, {b})"),
            7 => format!("(if {a} <= {b} or {a} in bag then x else {b})"),
            8 => format!("count(i in bag: i > {a})"),
            9 => format!("row[({a}) % 3]"),
            10 => dice.i8(-9..9).to_string(),
            11 => "size(bag)".to_string(),
            12 => "(pos.col - pos.row)".to_string(),
            _ => "x".to_string(),
        }
    }
    for _ in 0..25 {
        let [a, b, c, d] = [0; 4].map(|_| term(&mut dice, 3));
        let spec = format!(
            "grid 2 by 3\ngrid wraps\nstart at (0, 0)\nstate x in -4..4 = 1\nstate row[3] in 0..1 = 0\nstate bag subset of {{-2, 0, 5}} = {{}}\n\
             move mix {{ x = {a} % 9 - 4; pos += (0, {b} % 5) }}\nmove put(i in 0..2) {{ row[i] = {c} % 2; costs abs({d}) % 4 }}\n\
             move drain {{ while x > 0 {{ x -= 2; pos += down; if x == 0 {{ add 5 to bag }} else {{ remove 5 from bag }} }} }}\n\
             move take(i in {{-2, 0}} - bag) {{ add i to bag }}\noutput size(reached([x, pos.col, row[1], size(bag)]))\noutput list(v in -4..4: least(cost, goal: x == v) else -1)\n"
        );
        assert_eq!(assert_agreement(&spec, "", &[]), "batch", "{spec}");
    }
}

#[test]
fn costs_of_any_size_give_the_same_routes() {
    let mut dice = Rng::with_seed(5);
    let input: String = (0..6).map(|_| format!("150 150 2\n{}", maze(&mut dice, 150, 150, "....#", "YG"))).collect();
    let spec = |cost: &str, unit: &str| {
        let rules = format!(
            "move step(d in knight | king) {{ pos += d; costs {cost} * {unit} }}\nwall impassable\nsearch dijkstra\noutput (least(cost) else 0) / {unit}"
        );
        read(root("problems/vanishing-stones.maze")).split("move orthogonal").next().unwrap().to_string()
            + "goal friend\n"
            + &rules
    };
    // Small costs go through buckets, and large ones through a heap from which states are taken out of turn.
    for cost in ["1", "(1 + pos.row * pos.col % 7)"] {
        let run = |unit| run_spec(&spec(cost, unit), format!("6\n{input}"), &[]).ok();
        assert_eq!(run("1"), run("1000000007"), "{cost}");
    }
}
