//! `show` and `graph`.

use crate::harness::{Desk, files, mazec, read};

#[test]
fn every_problem_can_be_shown_in_every_form() {
    let desk = Desk::new();
    for path in files("problems", "maze") {
        let spec = path.to_str().unwrap();
        let headline = desk.run(&["show", spec], "").ok().lines().next().unwrap().to_string();
        for file in ["route.svg", "route.html"] {
            desk.run(&["show", spec, "-o", file], "").ok();
            assert!(read(desk.path(file)).contains(&headline), "{spec}");
        }
    }
}

#[test]
fn no_route_comes_with_its_reason() {
    let reasons = [
        ("2 2 3\nS.\n.D\n", "an even number of ticks away"),
        ("2 2 3\nS.\n.D\n", "the goal can be reached at t = 2"),
        ("2 2 6\nS.\n.D\n", "only 3 cells are free"),
        ("1 5 2\nS...D\n", "at least 4 ticks away"),
        ("2 3 3\nSX.\n.XD\n", "`wall impassable` (line 13) blocked 2 moves at the edge"),
        ("2 3 3\nSX.\n.XD\n", "closest approach is (1, 0), 2 steps"),
    ];
    for (input, reason) in reasons {
        let shown = mazec(&["show", "tempter-of-the-bone"], input).ok();
        assert!(shown.contains(reason), "{shown}");
    }
}

#[test]
fn a_blocked_move_comes_with_the_numbers_that_decided_it() {
    let stones = mazec(&["show", "vanishing-stones"], "1\n1 4 2\nY##G\n").ok();
    assert!(stones.contains("blocked the move from (0, 0) to (0, 1) with t = 1, k = 2"), "{stones}");
    let doors = mazec(&["show", "keys-and-doors"], "2 4 9\n@A.^\nb***\n").ok();
    assert!(doors.contains("blocked the move from (0, 0) to (0, 1) with keys = {}"), "{doors}");
}

/// The picture under a caption.
fn picture<'s>(shown: &'s str, caption: &str) -> Vec<&'s str> {
    let lines = shown.lines().skip_while(|line| !line.starts_with(caption)).skip(1);
    lines.take_while(|line| line.starts_with(' ')).map(str::trim).collect()
}

#[test]
fn the_terminal_shows_where_things_have_got_to() {
    let ends = [
        ("eight-puzzle", vec!["6 5 3", "4 8 2", "7 1 @"]),
        ("keys-and-doors", vec![". : . @", ". █ █ █"]),
        ("blizzard-basin", vec!["█ . █ █ █ █", "█ . . v > █", "█ . . . . █", "█ █ █ █ @ █"]),
        ("rush-hour", vec![". . . B . .", ". . . B . .", ". . . . A A", ". . . C C .", ". . . . . .", ". . . . . ."]),
        ("tilt-marbles", vec!["█ █ █ █ █", "█ . . r █", "█ . . B █", "█ █ █ █ █"]),
    ];
    for (problem, end) in ends {
        let shown = mazec(&["show", problem], "").ok();
        assert_eq!(picture(&shown, "at the end")[..], end, "{shown}");
    }
    let puzzle = mazec(&["show", "eight-puzzle"], "").ok();
    assert_eq!(picture(&puzzle, "at the start"), ["6 5 3", "@ 4 8", "7 1 2"]);
}

#[test]
fn a_tile_is_drawn_solid_only_if_the_rules_make_it_so() {
    let is_solid = |rules: &str| {
        let spec = "grid \"\"\"\nS#G\n...\n\"\"\"\ntiles { _floor '.', wall '#', you 'S', exit 'G' }\n";
        let desk = Desk::new().with("spec.maze", format!("{spec}start at you\ngoal exit\n{rules}"));
        desk.run(&["show", "spec.maze", "-o", "route.svg"], "").ok();
        read(desk.path("route.svg")).contains("stroke=\"#3c4048\"")
    };
    assert!(is_solid("move orthogonal\nwall impassable"));
    assert!(is_solid("move step(d in orthogonal) { require pos + d not in wall; pos += d }"));
    assert!(is_solid("move slide(d in orthogonal) { while pos + d in cells - wall { pos += d } }"));
    assert!(is_solid("move go(d in orthogonal, c in ray(pos, d, through: cells - wall)) { pos = c }"));
    assert!(!is_solid("move orthogonal"));
    assert!(!is_solid("move orthogonal\nwall passable when t % 2 == 0"));
    assert!(!is_solid(
        "move step(d in orthogonal) { require pos + d not in wall; pos += d }\nmove dig { pos += right }"
    ));
}

/// What `show` prints for a maze of one or more rows, with a walker that goes from `S` to `G`.
fn shown(rows: &str, rules: &str) -> String {
    let tiles = "tiles { _floor '.', _wall '#', _other '~', you 'S', exit 'G' }";
    let spec = format!("grid \"\"\"\n{rows}\n\"\"\"\n{tiles}\nstart at you\ngoal exit\n{rules}");
    Desk::new().with("spec.maze", spec).run(&["show", "spec.maze"], "").ok()
}

#[test]
fn the_reason_for_no_route_names_what_is_really_in_the_way() {
    let stepping = "move step(d in orthogonal) { require pos + d not in _other; pos += d }\n_wall impassable";
    let reasons = [
        ("S.~G\n.###", stepping, "`require pos + d not in _other` (line 8) blocked 1 move at the edge"),
        ("S.~G\n.###", stepping, "\nno moves lead to the goal\n"),
        ("S...G", "move orthogonal\nprune when pos.col == 2", "there is a route, but `prune when`"),
        ("S.#..#G#", "grid wraps\nmove orthogonal\n_wall impassable", "closest approach is (0, 0), 2 steps"),
    ];
    for (rows, rules, reason) in reasons {
        let shown = shown(rows, rules);
        assert!(shown.contains(reason), "{shown}");
    }
}

#[test]
fn an_output_that_never_ends_without_a_route_is_shown_and_explained() {
    let looping = "fn f() { var s = \"\"; while least(t) != 2 { s += \"x\" }; return s + \"ok\" }\noutput f()";
    let spec = format!("grid 1 by 3\nstart at (0, 0)\nmove orthogonal\ngoal (0, 2)\n{looping}");
    let desk = Desk::new().with("spec.maze", spec);
    assert!(desk.run(&["show", "spec.maze", "--time-limit", "60s"], "").ok().starts_with("time 2"));
    assert!(desk.run(&["explain", "spec.maze", "--time-limit", "60s"], "").ok().starts_with("least(t)"));
}

#[test]
fn the_ends_are_marked_on_numbers_and_a_route_that_is_not_the_answer_says_so() {
    assert!(mazec(&["show", "wall-breaker"], "1\n1 3 1\n0 0 0\n").ok().contains(" ● → ●\n"));
    assert!(mazec(&["show", "valves"], "").ok().contains("this is one best route; the answer to `most("));
}

#[test]
fn a_route_passes_through_the_cell_that_carries_it_on_and_terrain_stays() {
    let carried = shown("S~#.G", "move orthogonal\n_wall impassable\non _other { pos += right * 2 }");
    assert!(carried.contains(" S → # → G\n"), "{carried}");
    let muddy = shown("S~~G", "move orthogonal\nstate dirty in bool = false\non _other { dirty = true }");
    assert!(!muddy.contains("at the end"), "{muddy}");
}

#[test]
fn a_step_round_a_torus_leaves_by_the_edge() {
    let spec = "grid \"\"\"\n.....\n\"\"\"\ngrid wraps\nstart at (0, 1)\nmove orthogonal\ngoal (0, 4)";
    let desk = Desk::new().with("spec.maze", spec);
    assert!(desk.run(&["show", "spec.maze"], "").ok().contains(" ← ● . . ●\n"));
    desk.run(&["show", "spec.maze", "-o", "route.svg"], "").ok();
    assert!(read(desk.path("route.svg")).contains("d=\"M1.5 0.5l-1 0l-0.5 0M4.5 0.5l0.5 -0\""));
}

#[test]
fn a_watched_search_takes_the_states_that_the_engine_does() {
    let input = "5 5 16\nS....\n.X.X.\n.....\n.X...\n...XD\n0 0 0\n";
    for flags in [&[][..], &["--no-prune", "room"], &["--no-prune", "all"], &["--engine", "iddfs"]] {
        let desk = Desk::new();
        let ran = desk.run(&[&["run", "tempter-of-the-bone", "--backend", "batch", "--json"], flags].concat(), input);
        let stats = &serde_json::from_str::<serde_json::Value>(&ran.ok()).unwrap()["stats"];
        desk.run(&[&["show", "tempter-of-the-bone", "-o", "route.html"], flags].concat(), input).ok();
        let page = read(desk.path("route.html"));
        let search = page.lines().find(|line| line.contains("id=\"search-0\"")).unwrap();
        assert_eq!(stats["states"], search.matches("[\"expand\",").count(), "{flags:?}");
    }
}

#[test]
fn text_from_a_spec_stays_text() {
    let spec = "grid \"\"\"\n<&\u{1b}\"\n\"\"\"\nstart at (0, 0)\nmove go(say in {\"</script><b>@@title@@\\\"\"}) { require say != \"\"; pos += right }\ngoal (0, 3)";
    let desk = Desk::new().with("spec.maze", spec);
    for file in ["route.svg", "route.html"] {
        desk.run(&["show", "spec.maze", "-o", file], "").ok();
        let text = read(desk.path(file));
        assert!(!text.contains("</script><b>") && !text.contains("><<") && !text.contains('\u{1b}'), "{text}");
    }
    assert!(!desk.run(&["show", "spec.maze"], "").ok().contains('\u{1b}'));
    assert!(desk.run(&["graph", "spec.maze"], "").ok().contains(r#"label = "go(\"</script><b>@@title@@\\\"\")""#));
}

#[test]
fn the_graph_marks_its_best_route_and_refuses_to_be_huge() {
    let graph: serde_json::Value =
        serde_json::from_str(&mazec(&["graph", "river-crossing", "--json"], "").ok()).unwrap();
    assert_eq!(graph["summary"], serde_json::json!({ "states": 10, "edges": 19, "dead_ends": 0, "components": 2 }));
    assert_eq!(graph["edges"].as_array().unwrap().iter().filter(|edge| edge["best"] == true).count(), 7);
    let refused = mazec(&["graph", "knight-moves"], "1\n200\n0 0\n9 9\n");
    assert!(refused.code == 3 && refused.out.is_empty() && refused.err.contains("--max-states"), "{refused:?}");
}
