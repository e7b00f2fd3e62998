//! Formatting changes only white space, and a second time changes nothing.
#![no_main]

mod mutation;

use libfuzzer_sys::Corpus;

libfuzzer_sys::fuzz_target!(|text: &str| -> Corpus {
    let Ok(once) = mazec::format("fuzz.maze", text) else { return Corpus::Reject };
    let squeezed = |text: &str| text.replace(|c: char| c.is_whitespace() || "\u{200b}\u{feff}\u{1a}".contains(c), "");
    assert_eq!(squeezed(&once), squeezed(text));
    assert_eq!(mazec::format("fuzz.maze", &once).ok().as_ref(), Some(&once));
    Corpus::Keep
});
