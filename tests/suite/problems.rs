//! The bundled problems, the traps, and inputs as people type them.

use std::path::Path;

use crate::harness::{Ran, files, mazec, read, root};

#[test]
fn the_problems_pass_their_examples_without_warnings_and_are_formatted() {
    let folder = root("problems");
    let tested = mazec(&["test", "--strict", folder.to_str().unwrap()], "").ok();
    assert!(tested.lines().rev().skip(1).all(|line| line.starts_with("ok")), "{tested}");
    mazec(&["fmt", "--check", folder.to_str().unwrap()], "").ok();
}

#[test]
fn the_problems_are_short_and_indexed() {
    let (index, mut lengths) = (read(root("problems/README.md")), Vec::new());
    for path in files("problems", "maze") {
        let text = read(&path);
        assert!(text.starts_with("// ") && index.contains(path.file_name().unwrap().to_str().unwrap()), "{path:?}");
        lengths.push(text.split("\nexample").next().unwrap().lines().filter(|line| !line.trim().is_empty()).count());
    }
    lengths.sort_unstable();
    assert!(lengths[lengths.len() / 2] <= 18, "{lengths:?}");
}

/// `NAME.out` is the output. `NAME.err` means a refusal, and its second line lists words of which the message has one.
fn assert_as_filed(file: &Path, ran: &Ran) {
    let (answer, refusal) = (file.with_extension("out"), file.with_extension("err"));
    assert_eq!(ran.out, if answer.exists() { read(answer) } else { String::new() }, "{file:?}: {}", ran.err);
    assert_eq!(ran.code, i32::from(refusal.exists()), "{file:?}: {}", ran.err);
    if refusal.exists() {
        let words = read(refusal).lines().nth(1).unwrap().replace("s?", "").replace(['\\', ')'], "");
        let message = ran.err.to_lowercase().replace(file.to_str().unwrap(), "");
        assert!(words.split('|').any(|word| message.contains(word)), "{file:?}: {}", ran.err);
    }
}

#[test]
fn no_trap_catches_any_engine() {
    for trap in files("tests/suite/cases/traps", "maze") {
        for flags in [
            &[][..],
            &["--backend", "reference"],
            &["--engine", "dfs"],
            &["--engine", "astar"],
            &["--engine", "idastar"],
        ] {
            assert_as_filed(&trap, &mazec(&[&["run", trap.to_str().unwrap()], flags].concat(), ""));
        }
    }
}

#[test]
fn typed_inputs_are_read_or_refused_with_the_cause() {
    for problem in ["tempter-of-the-bone", "vanishing-stones"] {
        for input in files(&format!("tests/suite/cases/typed/{problem}"), "in") {
            let bytes = std::fs::read(&input).unwrap();
            let (ran, strict) = (mazec(&["run", problem], &bytes), mazec(&["run", problem, "--strict"], &bytes));
            assert_as_filed(&input, &ran);
            assert_eq!(strict.code, i32::from(!ran.err.is_empty()), "{input:?}");
        }
    }
}

fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let plain = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        format!("\u{feff}{text}"),
        text.replace('\n', " \t\n"),
        text.trim_end().to_string(),
        format!("\n\n{text}\n\u{1a}"),
    ];
    plain
        .map(String::into_bytes)
        .into_iter()
        .chain([utf16(&format!("\u{feff}{text}"), u16::to_le_bytes), utf16(text, u16::to_be_bytes)])
        .collect()
}

#[test]
fn every_problem_reads_alike_however_its_files_were_saved() {
    for path in files("problems", "maze").iter().filter(|path| read(path).contains("\ninput {")) {
        let (name, spec) = (path.to_str().unwrap(), read(path));
        let input: String = spec
            .split("example \"\"\"\n")
            .nth(1)
            .unwrap()
            .split("\"\"\"")
            .next()
            .unwrap()
            .lines()
            .map(|line| format!("{}\n", line.get(2..).unwrap_or("")))
            .collect();
        let expected = mazec(&["run", name], &input).ok();
        for (spec, input) in saved_forms(&spec)
            .into_iter()
            .zip(saved_forms(&input))
            .chain([(spec.clone().into(), format!("Sample Input\n{input}").into())])
        {
            assert_eq!(
                crate::harness::Desk::new().with("spec.maze", spec).run(&["run", "spec.maze"], &input).ok(),
                expected,
                "{name}: {input:?}"
            );
        }
    }
}
