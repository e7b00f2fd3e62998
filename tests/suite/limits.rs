//! Specs and inputs that are too much get a clear refusal or "unknown", and never a crash.

use crate::harness::run_spec;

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
