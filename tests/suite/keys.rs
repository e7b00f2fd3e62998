//! Strings, lists and records as keys and members, and strings that a search cuts and joins.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use crate::harness::agreed;

/// Many share their first letters, and some letters take several bytes.
fn words() -> Vec<String> {
    let mut dice = Rng::with_seed(9);
    let word = |_| {
        let stem = ["", "aaaaa", "aaaaaaa"][dice.usize(..3)];
        let ending: String = (0..dice.usize(1..4)).map(|_| ['a', 'b', 'é', '語'][dice.usize(..4)]).collect();
        format!("{stem}{ending}")
    };
    (0..5000).map(word).collect()
}

#[test]
fn keys_of_every_kind_are_told_apart_ordered_and_found() {
    let words = words();
    let mut places = BTreeMap::<&str, Vec<usize>>::new();
    words.iter().enumerate().for_each(|(place, word)| places.entry(word).or_default().push(place));
    let lasts: Vec<String> = places.values().map(|places| places[places.len() - 1].to_string()).collect();
    let found: usize = words.iter().map(|word| places[word.as_str()].len()).sum();
    let keys = ["W", "W[0..1] + W[2..99]", "[W]", "[\"\", W]", "list(g in W: g)", "list(g in W: [g - 'a'])"];
    for key in keys {
        let key = key.replace('W', "words[i]");
        let spec = format!(
            "input {{ read words: 5000 of word }}\n\
             let places = group(i in 0..4999 by {key}: i)\nlet latest = map(i in 0..4999 by {key}: i)\n\
             output size(set(i in 0..4999: {key}))\noutput list(key in latest: latest[key])\n\
             output sum(i in 0..4999: size(places[{key}]))"
        );
        assert_eq!(
            agreed(&spec, &words.join("\n")),
            format!("{}\n{}\n{found}\n", places.len(), lasts.join(" ")),
            "{key}"
        );
    }
}

#[test]
fn records_within_records_are_keys_too() {
    let mut dice = Rng::with_seed(5);
    let rides: Vec<[i8; 4]> = (0..6000).map(|_| [0; 4].map(|_| dice.i8(-3..4))).collect();
    let input: String = rides.iter().map(|[a, b, c, d]| format!("{a} {b} {c} {d}\n")).collect();
    let spec = "input { read rides: 6000 of { a: { x, y }, b: { x, y } } }\n\
                let leaving = group(r in rides by r.a: r.b)\nlet all_rides = set(r in rides: r)\n\
                output size(all_rides)\noutput sum(r in rides: size(leaving[r.b]))\noutput count(r in rides: r in all_rides)";
    let onward: usize = rides.iter().map(|ride| rides.iter().filter(|next| next[..2] == ride[2..]).count()).sum();
    assert_eq!(agreed(spec, &input), format!("{}\n{onward}\n6000\n", BTreeSet::from_iter(&rides).len()));
}

#[test]
fn a_search_cuts_joins_and_reverses_strings_as_the_interpreter_does() {
    let changes = [
        "w[0..k - 1] + g + w[k + 1..99]",
        "w[-5..k] + g",
        "w[0..k - 1] + reverse(w[k..size(w)] + g)",
        "(g + w)[k % 2..k + 3]",
        "w[k..k - 3] + w[9223372036854775807..9223372036854775807] + w[0..k] + g",
    ];
    for change in changes {
        let spec = format!(
            "input {{ read words: 5000 of word }}\nlet known = set(x in words: x)\nstate w in known = \"aaaaaaab\"\n\
             move edit(k in 0..9, g in {{'a', 'b', 'é', '語'}}) {{ let next = {change}; require next in known; w = next }}\n\
             output reached(w)"
        );
        let reached = agreed(&spec, &words().join("\n"));
        assert!(reached.split(' ').count() > 3, "{change}: {reached}");
    }
}

#[test]
fn a_list_of_glyphs_is_joined_in_a_search_as_it_is_outside() {
    let rules = "state tape[3] in {'a', 'é', '語'} = ['a', 'é', '語']\nmove swap(i in 0..1) {\n\
                 let old = tape[i]; tape[i] = tape[i + 1]; tape[i + 1] = old }\noutput least(moves) else -1\n";
    let goals = [
        ("join(tape) == \"語éa\"", "3"),
        ("join(tape[1..9]) + \"!\" == \"a語!\"", "1"),
        ("join(tape[2..1]) != \"\"", "-1"),
        ("join(list(g in tape where g != 'é': g)) == \"語a\"", "2"),
        ("join(tape, \"-\") == \"a-語-é\"", "1"),
    ];
    for (goal, moves) in goals {
        assert_eq!(agreed(&format!("{rules}goal when {goal}"), "").trim(), moves, "{goal}");
    }
}
