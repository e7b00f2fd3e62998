//! Any bytes give cases or a message, without a panic. The first byte picks the spec.
#![no_main]

use std::sync::LazyLock;

use mazec::{Options, Spec};

const TEXTS: [&str; 7] = [
    include_str!("../../../problems/tempter-of-the-bone.maze"),
    include_str!("../../../problems/sokoban.maze"),
    include_str!("../../../problems/garden-steps.maze"),
    include_str!("../../../problems/pizza-delivery.maze"),
    include_str!("../../../problems/crucible.maze"),
    include_str!("../../../problems/dragon-maze.maze"),
    "input { read \"map\", name: word; read grid of int; cases until end { read at: cell } }\noutput rows",
];

static SPECS: LazyLock<[Spec; 7]> = LazyLock::new(|| TEXTS.map(|text| Spec::load("fuzz.maze", text).unwrap()));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let ([first, input @ ..], options) = (bytes, Options::default()) else { return };
    let mut cases = SPECS[usize::from(*first) % TEXTS.len()].cases("fuzz.in", input, &options);
    assert!(cases.by_ref().filter_map(Result::err).all(|stop| !stop.to_string().is_empty()));
    assert!(cases.take_warnings().iter().all(|warning| warning.to_string().contains(warning.code())));
});
