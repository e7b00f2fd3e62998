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
fn text_from_a_spec_stays_text() {
    let spec = "grid \"\"\"\n<&\u{1b}\"\n\"\"\"\nstart at (0, 0)\nmove go(say in {\"</script><b>@@title@@\\\"\"}) { require say != \"\"; pos += right }\ngoal (0, 3)";
    let desk = Desk::new().with("spec.maze", spec);
    for file in ["route.svg", "route.html"] {
        desk.run(&["show", "spec.maze", "-o", file], "").ok();
        let text = read(desk.path(file));
        assert!(!text.contains("<b>") && !text.contains("><<") && !text.contains('\u{1b}'), "{text}");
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
