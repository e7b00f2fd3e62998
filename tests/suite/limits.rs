//! Specs and inputs that are too much get a clear refusal or "unknown", and never a crash.

use crate::harness::{Desk, run_spec};

#[test]
fn deep_and_long_specs_are_refused() {
    let doubling: String = (1..40).map(|n| format!("fn f{n}(x) = f{0}(x) + f{0}(x)\n", n - 1)).collect();
    let chain: String = (1..20_000).map(|n| format!("let a{n} = a{} + 1\n", n - 1)).collect();
    let specs = [
        format!("output {}1{}", "(".repeat(50_000), ")".repeat(50_000)),
        format!("output 1{}", " + 1".repeat(200_000)),
        format!("output {}1", "- ".repeat(100_000)),
        format!("output {}1", "if true then 1 else ".repeat(20_000)),
        format!("output (0, 0){}", ".row".repeat(100_000)),
        format!("fn f0(x) = x\n{doubling}output f39(case)"),
        format!("let a0 = 0\n{chain}output a19999"),
        "grid 1000000 by 1000000\noutput rows".to_string(),
        "state s subset of 1..1000000000 = {}\nmove wait\ngoal when true".to_string(),
    ];
    for spec in specs {
        let ran = run_spec(&spec, "", &[]);
        assert!(ran.code == 1 && ran.err.contains("[too-large]") && ran.err.len() < 20_000, "{}: {ran:?}", &spec[..30]);
    }
}

#[test]
fn a_route_of_300000_steps_needs_no_deep_stack() {
    for rules in ["", "no revisits\narrive exactly at 300000\n"] {
        let spec = format!(
            "grid 1 by 300001\nstart at (0, 0)\nmove orthogonal\ngoal (0, 300000)\nsearch dfs\n{rules}output solvable"
        );
        assert_eq!(run_spec(&spec, "", &[]).ok(), "true\n");
    }
}

#[test]
fn budgets_stop_checking_constants_and_searches_alike() {
    let runaway = "state n in int = 0\nmove up { n = 2 * n % 1000000000039 }\nmove on { n += 1 }\ngoal when n < 0\noutput solvable else false";
    let (slow, large) =
        ("output sum(a in 1..9999999, b in 1..9999999: (a + b) % 2)", "output size(list(a in 1..9999999: [a, a, a]))");
    let long = (0..200_000).map(|n| format!("let a{n} = {n} + 1\n")).collect::<String>() + "output a0";
    for (spec, flag, limit) in [
        (&long[..], "--time-limit", "100ms"),
        (&long[..], "--memory-limit", "40M"),
        (runaway, "--time-limit", "100ms"),
        (runaway, "--memory-limit", "60M"),
        (slow, "--time-limit", "100ms"),
        (large, "--memory-limit", "60M"),
    ] {
        let ran = run_spec(spec, "", &[flag, limit]);
        assert!(
            ran.code == 3 && ran.out.is_empty() && ran.err.contains("unknown") && ran.err.contains(flag),
            "{spec:.80}: {ran:?}"
        );
    }
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let spec: String = (0..20_000).map(|n| format!("let a{n} = b{n}\n")).collect();
    let ran = run_spec(&spec, "", &["--time-limit", "60s"]);
    assert_eq!((ran.code, ran.err.matches("error[unknown-name]").count()), (1, 50));
}

#[test]
fn no_single_step_outlasts_a_limit() {
    let shared: String =
        (1..=40).map(|n| format!("let a{n} = [a{0}, a{0}]; let b{n} = [b{0}, b{0}]\n", n - 1)).collect();
    let grid = |side: u32| format!("grid {side} by {side}\nstart at (0, 0)\n");
    let walk = |side: u32| grid(side) + "move orthogonal\ngoal (1, 1)\noutput least(t)";
    let offsets = "set(a in -40..40, b in -40..40: (a, b))";
    let hopeless = "input { read grid; require all(c in cells: c in floor) and size(floor) < 0 }\ntiles { floor '.', _wall '#' }\noutput rows";
    let cases = [
        ("run", format!("let a0 = [1]; let b0 = [1]\n{shared}output a40 == b40")),
        ("run", grid(1024) + &format!("output size(distance(from: (0, 1), through: cells, by: {offsets}))")),
        ("run", "let a = list(i in 1..2_000_000: i * 3)\noutput count(i in 1..1_000_000: -i in a)".to_string()),
        (
            "run",
            grid(30)
                + "move m(a in cells, b in cells, c in cells) { require a + b + c == pos; pos += right }\nno revisits\ngoal (29, 29)\noutput routes",
        ),
        ("show -o a.svg", walk(16_000)),
        ("show -o a.html", walk(10_000)),
        ("gen --size 300", hopeless.to_string()),
    ];
    for (command, spec) in cases {
        let mut words: Vec<&str> = command.split(' ').collect();
        words.extend(["spec.maze", "--time-limit", "300ms", "--memory-limit", "200M"]);
        let (desk, began) = (Desk::new().with("spec.maze", &spec), std::time::Instant::now());
        let ran = desk.run(&words, "");
        // Ten times what is promised, since the machine may be busy.
        assert!(
            began.elapsed().as_secs() < 7 && (matches!(ran.code, 0 | 3) || ran.err.contains("[cannot-generate]")),
            "{spec:.200}: {ran:?}"
        );
    }
}

#[test]
fn gen_gives_up_on_a_requirement_that_cannot_be_met() {
    let spec = "input { read grid; require all(c in cells: (c in wall) == (c in border)) and (64, 1) in floor - cells }\n\
        tiles { floor '.', wall '#' }\noutput rows";
    let ran = Desk::new().with("spec.maze", spec).run(&["gen", "spec.maze", "--time-limit", "100s"], "");
    assert!(ran.code == 1 && ran.err.contains("[cannot-generate]"), "{ran:?}");
}

#[test]
fn the_library_keeps_to_its_time_with_nothing_to_watch_it() {
    let walk = "grid 30 by 30\nstart at (0, 0)\ngoal (29, 29)\nno revisits\noutput routes\n";
    let specs = [
        format!("{walk}move m(a in cells, b in cells, c in cells) {{ require a + b + c == pos; pos += right }}"),
        format!(
            "{walk}move m {{ for i in 1..999 {{ for j in 1..999 {{ for k in 1..999 {{ require t + i + j + k > 0 }} }} }} }}"
        ),
        "let a = list(i in 1..1_000_000: [i])\noutput count(i in 1..1_000_000: [-i] in a)".to_string(),
    ];
    for text in specs {
        let (spec, began) = (mazec::Spec::load("spec.maze", &text).unwrap(), std::time::Instant::now());
        let options =
            mazec::Options::default().budget(mazec::Budget::default().time(std::time::Duration::from_millis(300)));
        let answer = spec.case("", &options).and_then(|case| case.answer());
        assert!(began.elapsed().as_secs() < 7 && !matches!(answer, Err(mazec::Stop::Error(_))), "{text}: {answer:?}");
    }
}

#[test]
fn a_spec_of_many_parts_is_checked_in_time() {
    let many = |line: &dyn Fn(usize) -> String| (0..20_000).map(line).collect::<String>();
    let links: Vec<String> = (0..400).map(|n| format!("if t == {n} {{ pos += up }}")).collect();
    let parts = [
        many(&|n| format!("example gives \"{n}\"\n")),
        many(&|n| format!("avoid t == {n}\n")),
        (0..50).map(|n| format!("move m{n} {{ {} }}\n", links.join(" else "))).collect(),
    ];
    for parts in parts {
        let spec = format!("grid 2 by 2\nstart at (0, 0)\nmove right\ngoal (0, 1)\noutput 1\n{parts}");
        assert_eq!(run_spec(&spec, "", &["--time-limit", "15s"]).ok(), "1\n");
    }
}
