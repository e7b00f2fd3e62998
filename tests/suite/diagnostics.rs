//! Every code's full message, kept in step with the index of codes and with the docs.

use mazec::{Severity, Spec};

use crate::harness::{Desk, files, read, root};

const MAZE: &str = "grid \"\"\"\n  S.#\n  ..G\n\"\"\"\ntiles { floor '.', wall '#', you 'S' once, door 'G' once }\nstart at you\nmove orthogonal\nwall impassable\ngoal door\n";
const JUDGE: &str = "input {\n  cases counted {\n    read R in 1..9, C in 1..9\n    read grid R by C\n    require R <= C\n  }\n}\ntiles { floor '.', you 'S' once }\noutput R\n";

/// The code, the command, the spec and the input.
fn cases() -> Vec<(&'static str, &'static str, String, &'static [u8])> {
    let swap = |from: &str, to: &str| MAZE.replacen(from, to, 1);
    let more = |lines: &str| format!("{MAZE}{lines}\n");
    let spec = |code, text: String| (code, "run", text, &b""[..]);
    let input = |code, text: &'static str| (code, "run", JUDGE.to_string(), text.as_bytes());
    vec![
        spec("syntax", swap("start at", "start")),
        spec("unclosed", more("output least(t else -1")),
        spec("foreign-syntax", more("avoid t % 2 = 0 && pos in floor")),
        spec("look-alike", more("output least（t） else “no”")),
        spec("misspelt-keyword", swap("impassable", "impasable")),
        spec("bad-literal", swap("'#'", "\"#\"")),
        spec("too-large", more("output size(list(n in 1..1000000000: n))")),
        spec("unknown-name", more("avoid time > 9\nsearch BFS")),
        spec("declared-twice", more("let wall = 3")),
        spec("circular", more("let a = b + 1\nlet b = a\noutput a")),
        spec("type-mismatch", swap("goal door", "goal 'G'\navoid t % 2")),
        spec("wrong-arguments", more("output manhattan(the you)")),
        spec("misplaced", more("output t")),
        spec("not-assignable", more("on floor { add pos to wall }")),
        spec("missing-declaration", swap("goal door\n", "")),
        spec("bad-grid", swap("..G", "..G.")),
        spec("wrong-engine", more("move leap { pos += (1, 2); takes 9 }\nsearch bfs\noutput least(t)")),
        spec("unusable-rule", more("prune room")),
        spec("odd-cycle", more("move diagonal\narrive exactly at 4\nprune parity")),
        ("bad-setting", "run --set kk=3", more("param k = 2\narrive by k"), b""),
        input("input-ended", "1\n2 2\nS.\n"),
        input("input-mismatch", "1 2\nS.\n"),
        input("input-left-over", "1\n1 2\nS.\n1 1\nS\n"),
        input("row-length", "1\n3 2\nS..\n...\n"),
        input("unknown-glyph", "1\n1 3\nS\u{1b}.\n"),
        input("tile-count", "1\n1 3\nS.S\n"),
        ("invalid-input", "check --input -", JUDGE.to_string(), b"1\n2 1\nS\n.\n"),
        ("comma-in-word", "run", "input { read a: word, b: word }\noutput a + b\n".to_string(), b"hit, cog\n"),
        spec("floored-division", more("output probability > 1 / 2")),
        spec("overflow", more("let big = 4000000000\noutput big * big")),
        spec("division-by-zero", more("avoid 6 / (pos.col - 1) == 5")),
        spec("no-value", more("arrive by 1\noutput least(t)")),
        spec("bad-value", more("output the floor")),
        spec("outside-domain", more("state fuel in 0..2 = 2\nafter each move { fuel -= 1 }")),
        spec("runaway-loop", more("fn spin() { var n = 0; while n >= 0 { n += 1 }; return n }\noutput spin()")),
        spec("endless", more("output routes")),
        ("example-failed", "test", more("output least(t)\nexample gives \"4\""), b""),
        ("cannot-generate", "gen", "input { read n }\noutput n\n".to_string(), b""),
        ("file", "check --input .", JUDGE.to_string(), b""),
        spec("unused", more("let 长度 =\t3")),
        spec("open-wall", swap("wall impassable\n", "")),
        spec("unbounded-time", more("avoid t * t == 50")),
        spec("constant-condition", more("avoid t % 2 == 2")),
        spec("slides-off-grid", more("move slide(d in orthogonal) { while pos + d not in wall { pos += d } }")),
        spec("unreachable-goal", swap("wall impassable", "wall | door impassable")),
        input("out-of-range", "1\n1 10\nS.........\n"),
        input("input-allowance", "Sample Input\n1\n1 1\nS\n"),
        ("encoding", "run", "input { read name: word }\noutput name\n".to_string(), b"caf\xe9"),
        spec("engine-not-used", more("search dfs\noutput best_routes")),
        spec("goal-off-grid", swap("goal door", "goal (2, 3)")),
        spec("impassable-start", swap("start at you", "start at (0, 2)")),
        spec("goal-in-wall", swap("goal door", "goal (0, 2)").replace("door", "_exit")),
        spec("empty-goal", swap("goal door", "goal door & you")),
        spec("never-changed", more("state lit in bool = false\narrive when lit")),
        spec("never-passable", more("wall passable when t % 2 == 0")),
        spec("comment-as-division", more("output least(t) // 2")),
        spec("idle-tile", swap("floor '.'", "lava '.', floor ' '")),
        spec("idle-costs", more("move leap { pos += (1, 2); costs 9 }\noutput least(t)")),
        spec("offset-as-cell", swap("move orthogonal", "move step(d in orthogonal) { pos = d }")),
        spec("high-estimate", more("estimate 9 * manhattan(pos, the door)\noutput least(t)")),
        spec("legal-habit", more("arrive by max(2, 1,000)\noutput least(t) -1")),
        spec("least-of-another-route", more("accept any route\noutput \"{least(t)}: {route}\"")),
        spec("merged-weights", more("move slip { let odds = {pos: 1, the door: 3}; chance c in odds; pos = c }")),
        ("skipped-blank-line", "run", "input { read grid of int }\noutput rows\n".to_string(), b"2 2\n\n1 2\n3 4\n"),
        ("hidden-field", "run", "input { read n, row: { n, xs: n of int } }\noutput row.xs\n".to_string(), b"1 2 3\n"),
        ("packed-digits", "run", "input { read grid of int }\noutput cols\n".to_string(), b"131\n191\n"),
        (
            "stray-spaces",
            "run",
            "input { read grid }\ntiles { _all ' ' '#' }\noutput cols\n".to_string(),
            b"# # \n  #\n",
        ),
    ]
}

#[test]
fn every_code_has_its_message() {
    for (code, command, spec, input) in cases() {
        let mut words: Vec<&str> = command.split(' ').collect();
        words.insert(1, "spec.maze");
        let ran = Desk::new().with("spec.maze", &spec).run(&words, input);
        assert!(ran.err.contains(&format!("[{code}]")) && !ran.err.contains('\u{1b}'), "{code}: {ran:?}");
        insta::assert_snapshot!(
            code,
            format!("{spec}\n$ mazec {}    (exit {})\n{}", words.join(" "), ran.code, ran.err),
            ""
        );
    }
    insta::assert_snapshot!("custom", mazec::Diagnostic::custom("this rule needs an arrival time").to_string(), "");
}

#[test]
fn the_index_the_snapshots_and_the_docs_list_the_same_codes() {
    let sorted = |mut codes: Vec<String>| {
        codes.sort();
        codes
    };
    let index = sorted(
        read(root("src/diagnostic/code.rs"))
            .lines()
            .filter_map(|line| Some(line.split_once(" = \"")?.1.trim_end_matches("\",").to_string()))
            .collect(),
    );
    let documented = read(root("docs/diagnostics.md"))
        .lines()
        .filter_map(|line| Some(line.strip_prefix("| `")?.split_once('`')?.0.to_string()))
        .collect();
    assert_eq!(sorted(documented), index);
    // No spec can raise these two. The test of `mazec test` has the message of the second.
    let unraised = ["custom", "fault-in-mazec"];
    assert_eq!(sorted(cases().iter().map(|case| case.0).chain(unraised).map(str::to_string).collect()), index);
}

fn errors(text: &str) -> Vec<mazec::Diagnostic> {
    Spec::load("spec.maze", text)
        .err()
        .unwrap_or_default()
        .into_iter()
        .filter(|diagnostic| diagnostic.severity() == Severity::Error)
        .collect()
}

#[test]
fn one_slip_gives_one_error_with_the_repair() {
    let slips = [
        ("goal door", "gaol door", "goal door"),
        ("goal door", "Goal door", "goal door"),
        ("goal door", "goal dor", "goal door"),
        ("goal door", "goal when pos == door", "pos in door"),
        ("goal door", "goal when !solid\nlet solid = true", "not solid"),
        ("goal door", "goal door # the way out", "// the way out"),
        ("goal door", "# the way out\ngoal door", "// the way out"),
        ("goal door", "goal door\narrive exactly 3", "exactly at 3"),
        ("goal door", "goal door\noutput if solvable 1 else 0", "solvable then 1"),
        ("goal door", "goal door\noutput \"Case {case}", "\"Case {case}\""),
        ("goal door", "goal door\ninput { read N, M; read heat N x M }", "N by M"),
        ("goal door", "goal door\nsearch djikstra", "search dijkstra"),
        ("move orthogonal", "move step(d in orthogonal) {\n  pos += d", "}"),
        ("'#',", "'#,", "'#',"),
        ("goal door", "\x1b[1;32mgoal\x1b[0m door", "goal door"),
        ("goal door", "goal \x1b[32mdoor\x1b[m", "goal door"),
        ("goal door", "\x1b[32m// the way out\x1b[0m\ngoal door", "// the way out"),
        ("floor '.',", "floor '.'，", "floor '.',"),
    ];
    for (right, wrong, repaired) in slips {
        let found = errors(&MAZE.replacen(right, wrong, 1));
        assert!(
            found.len() == 1 && found[0].to_string().split("help:").nth(1).is_some_and(|help| help.contains(repaired)),
            "{wrong}: {found:#?}"
        );
    }
    assert_eq!(
        errors(&MAZE.replace("start at", "start").replace("goal door", "goal dor").replace("impassable", "impasable"))
            .len(),
        3
    );
}

#[test]
fn a_warning_can_be_silenced() {
    let warnings = |line: &str| Spec::load("spec.maze", &format!("{MAZE}{line}")).unwrap().warnings().len();
    assert_eq!(
        [
            warnings("let a = 1"),
            warnings("let a = 1 // allow(unused)"),
            warnings("// allow(unused)\nlet a = 1"),
            warnings("let _a = 1")
        ],
        [1, 0, 0, 0]
    );
}

/// The byte ranges of the words and signs of a spec's rules.
pub fn tokens(text: &str) -> Vec<std::ops::Range<usize>> {
    let (first, end) = (
        text.match_indices('\n').map(|(at, _)| at + 1).find(|&at| !text[at..].starts_with("//")).unwrap(),
        text.find("\nexample").unwrap(),
    );
    let mut tokens: Vec<std::ops::Range<usize>> = Vec::new();
    for (at, c) in text[..end].char_indices().filter(|(at, c)| *at >= first && !c.is_whitespace()) {
        match tokens.last_mut() {
            Some(last)
                if last.end == at && c.is_alphanumeric() && text[last.clone()].starts_with(char::is_alphanumeric) =>
            {
                last.end += c.len_utf8()
            }
            _ => tokens.push(at..at + c.len_utf8()),
        }
    }
    tokens
}

#[test]
fn mutated_problems_get_plain_messages_and_mostly_just_one() {
    let (mut refused, mut refused_once) = (0, 0);
    for mutant in mutants() {
        let found = errors(&mutant);
        for error in &found {
            assert!(
                !error.help().is_empty()
                    && error.location().is_some()
                    && !error.message().contains("k_")
                    && !error.to_string().contains("EOI"),
                "{error}"
            );
        }
        (refused, refused_once) =
            (refused + usize::from(!found.is_empty()), refused_once + usize::from(found.len() == 1));
    }
    println!("{refused_once} of {refused} give one error");
    assert!(refused > 500 && refused_once * 100 >= refused * 95, "{refused_once} of {refused}");
}

#[test]
fn repaired_problems_pass_their_examples() {
    let originals: Vec<String> = files("problems", "maze").iter().map(read).collect();
    let (mut repaired, mut wrong) = (0, Vec::new());
    for mutant in mutants().into_iter().filter(|mutant| !errors(mutant).is_empty()) {
        let desk = Desk::new().with("spec.maze", &mutant);
        desk.run(&["check", "--fix", "spec.maze"], "");
        let fixed = read(desk.path("spec.maze"));
        if fixed == mutant {
            continue;
        }
        repaired += 1;
        // Another test runs the examples of the originals.
        let is_restored = originals.iter().any(|text| text.split_whitespace().eq(fixed.split_whitespace()));
        if !is_restored && desk.run(&["test", "spec.maze", "--time-limit", "20"], "").code != 0 {
            let changed = mutant.lines().zip(fixed.lines()).find(|(before, after)| before != after);
            wrong.push(changed.map_or(fixed.clone(), |(before, after)| format!("{before}\n{after}\n")));
        }
    }
    println!("{} of {repaired} repairs are wrong\n{}", wrong.len(), wrong.join("\n"));
    assert!(repaired > 100 && wrong.len() * 100 <= repaired);
}

/// The bundled problems, each with one token dropped, doubled or misspelt. `MAZEC_MUTANTS=all` takes every such one.
fn mutants() -> Vec<String> {
    let (mut dice, mut mutants) = (fastrand::Rng::with_seed(5), Vec::new());
    let takes_all = std::env::var("MAZEC_MUTANTS").is_ok_and(|which| which == "all");
    for text in files("problems", "maze").iter().map(read) {
        for token in tokens(&text) {
            let own = &text[token.clone()];
            for changed in [String::new(), format!("{own} {own}"), format!("{own}x")] {
                if takes_all || dice.u8(..24) == 0 {
                    mutants.push(format!("{}{changed}{}", &text[..token.start], &text[token.end..]));
                }
            }
        }
    }
    mutants
}

#[test]
fn a_message_names_the_cause_that_is_at_hand() {
    let timeless = "state x in 0..2 = 0\nmove a { x = 1 - x; takes 0; costs 1 }\nmove b { x = 2 }\ngoal when x == 2\n";
    let cases = [
        ("state p[2] in 0..1 = 0\nmove g { p = p[1..2] }\noutput size(reached(p))".to_string(), "1 item and not 2"),
        (format!("{timeless}arrive by 1\noutput routes"), "take no time"),
        (format!("{timeless}arrive by 1\noutput most(cost)"), "take no time"),
        (format!("{timeless}output least(t, start: 2)"), "`param`"),
        ("let w = \"ab\"\noutput ['a', 'b'] == w".to_string(), "list(g in w: g)"),
        ("output \"ab\" + ['c']".to_string(), "`join(…)`"),
        ("output 'a' - 98".to_string(), "no character"),
        (
            "state a in 0..1 = 0\nmove go { a = 1; costs [0, -1] }\ngoal when a == 1\noutput most(cost)".into(),
            "above zero",
        ),
        ("state s subset of 0..1 = {1}\nmove m { s = {} }\noutput reached(min(s))".to_string(), "inside the brackets"),
        ("output join(list(i in 0..1: min(j in 1..i: j)))".to_string(), "inside the brackets"),
    ];
    for (spec, cause) in cases {
        let said = crate::harness::run_spec(&spec, "", &[]).err;
        assert!(said.split_whitespace().collect::<Vec<_>>().join(" ").contains(cause), "{said}");
    }
}
