//! `verify`: any acceptable route is right, and any other answer is told why it is wrong.

use serde_json::Value;

use crate::harness::Desk;

const MAZE: &str = "grid \"\"\"\n  S..\n  ..#\n  .G.\n\"\"\"\ntiles { floor '.', wall '#', you 'S' once, exit 'G' once }\n\
    start at you\nmove {'D': down, 'L': left, 'R': right, 'U': up}\nwall impassable\ngoal exit\n";

/// The status and the reason, on one line.
fn verdict(spec: &str, input: Option<&str>, answer: &str) -> String {
    let desk = Desk::new().with("spec.maze", spec).with("in", input.unwrap_or("")).with("answer", answer);
    let files = if input.is_some() { &["in", "answer"][..] } else { &["answer"] };
    let ran = desk.run(&[&["verify", "spec.maze", "--json"], files].concat(), "");
    let said: Value = serde_json::from_str(ran.out.lines().last().unwrap()).unwrap();
    let status = said["status"].as_str().unwrap_or_else(|| panic!("{ran:?}"));
    assert_eq!(ran.code, ["right", "wrong", "", "unjudged"].iter().position(|own| *own == status).unwrap() as i32);
    format!("{status} {}", said["reason"].as_str().unwrap_or(""))
}

#[test]
fn a_wrong_route_is_explained() {
    let spec = format!("{MAZE}accept any best route\noutput \"{{least(t)}}\\n{{join(route)}}\"");
    let cases = [
        ("3\nDDR\n", "right"),
        ("\u{feff}3 \r\nRDD\r\n\r\n", "right"),
        ("3\nRRD", "wrong step 3, `D`, from (0, 2), is refused by `wall impassable` (line 9)"),
        ("3\nLDD", "wrong step 1, `L`, from (0, 0), would leave the grid"),
        ("3\nRxD", "wrong step 2, `x`, is not one that any move from (0, 1) gives"),
        ("3\nRD", "wrong the route ends short of the goal, at (1, 1) after 2 steps"),
        ("5\nRDLDR", "wrong the route is legal, but it takes 5, and the best takes 3"),
        ("4\nRDD", "wrong the route ends at the goal after 3 steps, but its line 1 is `4`, and should be `3`"),
        ("3\nRDDR", "wrong the route ends at the goal after 3 steps"),
        ("3\nRDD\n7", "wrong the answer goes on after its end"),
        ("3\nnone", "wrong there is a route, and none begins as `none` does"),
        ("NO", "wrong its line 1 is `NO`"),
        ("", "wrong its line 1 is missing"),
    ];
    for (answer, expected) in cases {
        let found = verdict(&spec, None, answer);
        assert!(found.starts_with(expected), "{answer}: {found}");
    }
}

#[test]
fn a_route_is_read_back_however_it_is_listed() {
    let cases = [
        ("route", "R D L D R"),
        ("join(route, \"\\n\")", "R\nD\nL\nD\nR"),
        ("join([\"{size(route)}\"] + route, \"\\n\")", "5\nR\nD\nL\nD\nR"),
        ("\"Case {case}: {join(route, \", \")}. ({size(route)} moves)\"", "Case 1: R, D, L, D, R. (5 moves)"),
        ("join(along(pos), \" -> \")", "(0, 0) -> (0, 1) -> (1, 1) -> (1, 0) -> (2, 0) -> (2, 1)"),
        ("along([pos.row + 1, pos.col + 1])", "1 1\n1 2\n2 2\n2 1\n3 1\n3 2"),
        // Several moves print alike.
        ("join(along(pos.row))", "001122"),
    ];
    for (output, longer) in cases {
        for (accepted, status) in
            [("accept any route", "right"), ("accept any best route", "wrong the route is legal"), ("", "wrong its")]
        {
            let found = verdict(&format!("{MAZE}{accepted}\noutput {output}"), None, longer);
            assert!(found.starts_with(status), "{output}, {accepted}: {found}");
        }
    }
}

#[test]
fn what_cannot_be_read_back_is_not_condemned() {
    for output in [
        "lower(join(route))",
        "reverse(route)",
        "route[0]",
        "index(along(pos), (1, 1)) else -1",
        "\"{route} {along(pos)}\"",
    ] {
        let spec = format!("{MAZE}accept any route\noutput {output}");
        assert!(verdict(&spec, None, "rdd").starts_with("unjudged"), "{output}");
        let own = Desk::new().with("spec.maze", &spec).run(&["run", "spec.maze"], "").ok();
        assert_eq!(verdict(&spec, None, &own), "right ");
    }
}

#[test]
fn cases_of_any_length_are_told_apart() {
    let spec = "input { cases until end { read n } }\nstate at in 0..9 = 0\nmove hop(k in 1..2 where at + k <= 9) { at += k; says k }\n\
        goal when at == n\naccept any route\noutput join(route, \"\\n\") else \"no\"";
    assert_eq!(verdict(spec, Some("2 10 3"), "1\n1\nno\n2\n1\n"), "right ");
    assert!(verdict(spec, Some("2 10 3"), "1\n1\nno\n2\n").contains("ends short"));
    assert!(verdict(spec, Some("2 10 3"), "1\n1\n2\n2\n1\n").contains("should be `no`"));
}

#[test]
fn the_rules_of_the_whole_route_hold() {
    let spec = |rule: &str| format!("{MAZE}{rule}\naccept any route\noutput join(route)");
    assert!(verdict(&spec("no revisits"), None, "RLDDR").contains("no revisits"));
    assert!(verdict(&spec("arrive by 4"), None, "RDLDR").contains("the time is up"));
    assert!(verdict(&spec("avoid t == 2 and pos.row == 0"), None, "RLDDR").contains("avoid"));
    assert_eq!(verdict(&spec("arrive exactly at 5"), None, "RDDRL"), "right ");
}
