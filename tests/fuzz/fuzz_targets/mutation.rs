//! Changes to a spec that mostly keep it well formed. Random bytes alone spend nearly all their time in error recovery.

use std::sync::LazyLock;

use fastrand::Rng;
use include_dir::{Dir, include_dir};

static PROBLEMS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../problems");
static LINES: LazyLock<Vec<&str>> =
    LazyLock::new(|| PROBLEMS.files().filter_map(|file| file.contents_utf8()).flat_map(str::lines).collect());

const NUMBERS: [&str; 10] = ["0", "1", "2", "-1", "63", "64", "65", "2147483648", "9223372036854775807", "rows"];
const OPERATORS: [&str; 15] = ["+", "-", "*", "/", "%", "|", "&", "==", "!=", "<", ">=", "and", "or", "in", "else"];

fn words(line: &str) -> Vec<&str> {
    line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect()
}

fn reworded(line: &str, text: &str, dice: &mut Rng) -> Option<String> {
    let (old, new) = match dice.u8(..4) {
        0 => (
            dice.choice(line.split(' ').filter(|word| OPERATORS.contains(word)).collect::<Vec<_>>())?,
            dice.choice(OPERATORS)?,
        ),
        1 => (dice.choice(line.matches(char::is_numeric).collect::<Vec<_>>())?, dice.choice(NUMBERS)?),
        2 => (dice.choice(words(line))?, dice.choice(words(text))?),
        _ => (dice.choice(words(line))?, dice.choice(LINES.iter()).and_then(|other| dice.choice(words(other)))?),
    };
    let at = old.as_ptr().addr() - line.as_ptr().addr();
    Some([&line[..at], new, &line[at + old.len()..]].concat())
}

fn mutated(text: &str, dice: &mut Rng) -> Option<String> {
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let at = dice.choice(0..lines.len())?;
    let is_whole = |line: &&&str| line.matches(['{', '}']).count().is_multiple_of(2) && !line.contains("\"\"\"");
    match dice.u8(..6) {
        0 => drop(lines.remove(at)),
        1 | 2 => {
            let is_inner = lines[at].starts_with(' ');
            let line = dice.choice(LINES.iter()).filter(is_whole).filter(|line| line.starts_with(' ') == is_inner)?;
            lines.insert(at, line.to_string());
        }
        _ => lines[at] = reworded(&lines[at], text, dice)?,
    }
    Some(lines.join("\n"))
}

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    let dice = &mut Rng::with_seed(seed.into());
    let text = std::str::from_utf8(&data[..size]).ok().filter(|_| dice.u8(..10) > 0);
    match text.and_then(|text| (0..20).find_map(|_| mutated(text, dice))).filter(|text| text.len() <= most) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, most),
    }
});
