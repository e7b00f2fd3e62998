//! Habits from other languages: each gets one error, and a repair keeps what the writer meant.

use serde_json::Value;

use crate::harness::{Desk, files, mazec, read, run_spec};

const MAZE: &str = "grid \"\"\"\n  S.#.G\n\"\"\"\ntiles { floor '.', wall '#', you 'S' once, exit 'G' once }\nstart at you\n\
    move orthogonal\nwall passable when t % 2 == 0\ngoal exit\noutput least(t) else -1\n";
const RULE: &str = "wall passable when t % 2 == 0";
const CONDITION: &str = "t % 2 == 0";
const OUTPUT: &str = "output least(t) else -1";

/// The diagnostics of a spec, and its text after `--fix`.
fn checked(spec: &str) -> (Vec<Value>, String) {
    let desk = Desk::new().with("spec.maze", spec);
    let ran = desk.run(&["check", "spec.maze", "--json"], "");
    desk.run(&["check", "spec.maze", "--fix"], "");
    let said = ran.out.lines().chain(ran.err.lines()).map(|line| serde_json::from_str(line).unwrap());
    (said.collect(), read(desk.path("spec.maze")))
}

#[test]
fn a_plain_habit_is_repaired() {
    let cases = [
        (CONDITION, "!(t % 2 == 1)", "not (t % 2 == 1)"),
        (CONDITION, "t % 2 is 0", CONDITION),
        (CONDITION, "t % 2 is not 0", "t % 2 != 0"),
        (CONDITION, "t ** 2 > 4 // squared", "pow(t, 2) > 4 // squared"),
        (CONDITION, "t // 2 % 2 == 1", "t / 2 % 2 == 1"),
        (CONDITION, "grid[0][1] == '.'", "grid[(0, 1)] == '.'"),
        (CONDITION, "t > floor.size()", "t > size(floor)"),
        (CONDITION, "odd(t)\ndef odd(n):\n  return n % 2 == 1", "odd(t)\nfn odd(n) = n % 2 == 1"),
        (CONDITION, "t > K\n#define K 2", "t > K\nlet K = 2"),
        (RULE, "wall blocks", "wall impassable"),
        (RULE, "wall is passable when t > 2", "wall passable when t > 2"),
        (RULE, "wall is blocked when t < 2 or t == 4", "wall passable when not (t < 2 or t == 4)"),
        (RULE, "wall impassable\ncannot revisit", "wall impassable\nno revisits"),
        (
            RULE,
            "on wall:\n  pos += up // a draught\n  require t > 0",
            "on wall {\n  pos += up // a draught\n  require t > 0\n}",
        ),
        (RULE, "wall and exit impassable", "wall | exit impassable"),
        (CONDITION, "t in [0..4]", "t in 0..4"),
        ("start at", "begin at", "start at"),
        (OUTPUT, "output least(t) ?? -1", OUTPUT),
        ("grid \"", "maze \"", "grid \""),
        ("move orthogonal", "move left, right", "move {left, right}"),
        ("move orthogonal", "move orthogonal or wait", "move orthogonal\nmove wait"),
        ("goal exit", "goal at exit", "goal exit"),
        ("goal exit", "goal exit\narrive at exactly 4", "goal exit\narrive exactly at 4"),
        (OUTPUT, "print(least(t))", "output least(t)"),
        (OUTPUT, "output least(t) or -1", OUTPUT),
        (OUTPUT, "output least(t) otherwise -1", OUTPUT),
        (OUTPUT, "output f\"{least(t)}\"", "output \"{least(t)}\""),
        (OUTPUT, "output least(t, goal=floor)", "output least(t, goal:floor)"),
    ];
    for (right, habit, meant) in cases {
        let (said, fixed) = checked(&MAZE.replacen(right, habit, 1));
        assert!(said.len() == 1 && said[0]["repair"]["text"].is_string(), "{habit}: {said:#?}");
        assert_eq!(fixed, MAZE.replacen(right, meant, 1));
    }
}

#[test]
fn any_other_is_explained_and_left_alone() {
    let cases = [
        (CONDITION, "true if t > 2 else false", "if CONDITION then"),
        (CONDITION, "t > 2 ? true : false", "if CONDITION then"),
        (CONDITION, "t in range(3)", "0..n - 1"),
        (CONDITION, "t is even", "% 2 == 0"),
        (CONDITION, "t < 1e9", "pow(10, 9)"),
        (CONDITION, "t > 1 << 0", "pow(2, n)"),
        (CONDITION, "t & 1 == 0", "n % 2"),
        (CONDITION, "any(t == x for x in 1..3)", "x in S"),
        (CONDITION, "has key", "state has_key"),
        (RULE, "for i in 0..2 {\n  wall passable when t == i\n}", "any(x in"),
        (RULE, "wall costs 3", "costs if pos in wall"),
        (RULE, "/* never\n open */\nwall impassable", "`//`"),
        (RULE, "wall impassable\nvar hits = 0", "state hits in"),
        (RULE, "on wall { pos += random(orthogonal) }", "chance x in"),
        (RULE, "on wall { chance d in {up: 0.8, down: 0.2}; pos += d }", "8 and 2"),
        (RULE, "on wall {\n  if t == 0 { return }\n  takes 2\n}", "require"),
        (RULE, "on wall { break }", "require"),
        (RULE, "on wall {\n  t > 0\n}", "require"),
        (RULE, "on wall {\n  pos == up\n}", "require"),
        (RULE, "on wall {\n  pos - up\n}", "pos -= up"),
        (RULE, "state n in 0..9 = 0\non wall { int n = n + 1 }", "`n = …`"),
        (CONDITION, "t % 3 == 0 or 1", "x in {0, 1}"),
        (CONDITION, "t > max(1, 2 t)", ""),
        (OUTPUT, "output least(t else -1", "close it"),
        ("move orthogonal", "move up or down or right", "{up, down, right}"),
        ("move orthogonal", "move in 4 directions", "move king"),
        ("goal exit", "goal exit and t == 5", "arrive exactly at"),
        ("floor '.'", "floor: '.'", "floor '.'"),
        (OUTPUT, "print(f\"{least(t)}\")", "braces"),
        (OUTPUT, "output shortest path", "least(t)"),
    ];
    for (right, habit, help) in cases {
        let spec = MAZE.replacen(right, habit, 1);
        let (said, fixed) = checked(&spec);
        let errors: Vec<_> = said.iter().filter(|own| own["severity"] == "error").collect();
        assert!(errors.len() == 1 && errors[0]["help"].as_str().unwrap().contains(help), "{habit}: {said:#?}");
        assert_eq!((&errors[0]["repair"], fixed), (&Value::Null, spec));
    }
}

#[test]
fn fix_repairs_several_slips_and_keeps_the_form_of_the_file() {
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes();
    let slips = MAZE
        .replace("goal exit", "gaol exit")
        .replace("t % 2 == 0", "!(t = 3) && t mod 2 = 0 || t > 9")
        .replace("else -1", "or -1");
    let desk = Desk::new().with("spec.maze", saved(&slips));
    let ran = desk.run(&["check", "--fix", "spec.maze"], "");
    assert_eq!((ran.code, ran.err.matches("repaired").count()), (0, 8), "{ran:?}");
    let meant = MAZE.replace("t % 2 == 0", "not (t == 3) and t % 2 == 0 or t > 9");
    assert_eq!(std::fs::read(desk.path("spec.maze")).unwrap(), saved(&meant));
}

#[test]
fn json_says_what_a_repair_replaces() {
    let (said, _) = checked("let 宽 = 2\noutput 宽 ** 2\n");
    let expected = r#"{"line": 2, "column": 8, "end_line": 2, "end_column": 14, "text": "pow(宽, 2)"}"#;
    assert_eq!(said[0]["repair"], serde_json::from_str::<Value>(expected).unwrap());
}

#[test]
fn sound_specs_get_no_advice() {
    let sound = [
        (RULE, "cells - (floor | you | exit) impassable"),
        (RULE, "avoid pos in wall"),
        (RULE, "fn side(c) = c.col % 2\nwall passable when side(pos) == side(the you)"),
        (OUTPUT, "output least(t) // 2 walls"),
    ];
    for (right, other) in sound {
        assert_eq!(run_spec(&MAZE.replacen(right, other, 1), "", &[]).err, "", "{other}");
    }
    for problem in files("problems", "maze") {
        assert_eq!(mazec(&["check", problem.to_str().unwrap()], "").err, "");
    }
}

#[test]
fn advice_passes_strict_and_can_be_silenced() {
    for (goal, code) in [("goal (1, 5)", "goal-off-grid"), ("goal exit & you", "empty-goal")] {
        let spec = MAZE.replace("goal exit", goal);
        let ran = Desk::new().with("spec.maze", &spec).run(&["check", "--strict", "spec.maze"], "");
        assert_eq!((ran.code, ran.err.matches(&format!("advice[{code}]")).count()), (0, 1), "{ran:?}");
        assert!(!run_spec(&spec.replace(goal, &format!("{goal} // allow({code})")), "", &[]).err.contains(code));
    }
}

#[test]
fn show_names_the_slip_behind_no_route() {
    let shown = |spec: String| Desk::new().with("spec.maze", spec).run(&["show", "spec.maze"], "").out;
    let off_the_grid = shown(MAZE.replace("goal exit", "goal (1, 5)"));
    assert!(off_the_grid.contains("on no cell of the grid") && !off_the_grid.contains("walled"), "{off_the_grid}");
    assert!(shown(MAZE.replace("== 0", "== 1")).contains("`move wait`"));
    assert!(!shown(MAZE.replace("% 2 == 0", "< 1")).contains("`move wait`"));
}
