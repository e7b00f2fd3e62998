//! Small helpers for wording messages.

/// Replaces the characters that a terminal would act on.
pub fn printable(text: &str) -> String {
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        return text.to_string();
    }
    let acts = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if acts(c) && c != '\t' && c != '\n' { '\u{fffd}' } else { c }).collect()
}

pub fn clip(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_string(),
    }
}

/// "1 row", "2 rows".
pub fn counted<N: std::fmt::Display>(count: N, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// "`a`, `b` or `c`".
pub fn one_of<S: AsRef<str>>(items: impl IntoIterator<Item = S>) -> String {
    let quoted: Vec<String> = items.into_iter().map(|item| format!("`{}`", item.as_ref())).collect();
    match quoted.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => quoted.concat(),
    }
}

/// The candidate that `word` is most likely a misspelling of. Earlier candidates win ties.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (lower, length) = (word.to_lowercase(), word.chars().count());
    // Any two one-character names are one edit apart, which says nothing.
    let allowed = match length {
        0..=1 | 64.. => 0,
        2..=5 => 1,
        _ => length / 3,
    };
    candidates
        .into_iter()
        .filter(|candidate| *candidate != word && candidate.len() < 256)
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, candidate)| distance <= allowed && distance < candidate.chars().count())
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// The first line, from 1, at which two outputs differ in more than trailing white space, and what each has there.
pub fn first_difference<'a>(a: &'a str, b: &'a str) -> Option<Difference<'a>> {
    first_difference_by(a, b, |a, b| a == b)
}

pub type Difference<'a> = (usize, Option<&'a str>, Option<&'a str>);

/// Likewise, with another test for whether two lines agree.
pub fn first_difference_by<'a>(a: &'a str, b: &'a str, agree: impl Fn(&str, &str) -> bool) -> Option<Difference<'a>> {
    let lines = |text: &'a str| text.trim_end().lines().map(|line| Some(line.trim_end())).chain([None]);
    let differ = |a: Option<&str>, b: Option<&str>| a.zip(b).map_or(a != b, |(a, b)| !agree(a, b));
    (1..).zip(lines(a).zip(lines(b))).find(|&(_, (a, b))| differ(a, b)).map(|(number, (a, b))| (number, a, b))
}

/// The items joined, with the middle left out of a long list.
pub fn abridged(mut items: Vec<String>, separator: &str) -> String {
    const ENDS: usize = 8;
    if items.len() > 2 * ENDS + 1 {
        let skipped = items.len() - 2 * ENDS;
        items.splice(ENDS..ENDS + skipped, [format!("… {skipped} more …")]);
    }
    items.join(separator)
}
