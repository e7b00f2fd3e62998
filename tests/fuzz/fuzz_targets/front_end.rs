//! Any text gives a spec or messages, and a spec runs its example, without a panic.
#![no_main]

mod mutation;

use std::time::Duration;

use libfuzzer_sys::Corpus;
use mazec::{Budget, Options, Severity, Spec};

libfuzzer_sys::fuzz_target!(|text: &str| -> Corpus {
    match Spec::load("fuzz.maze", text) {
        Err(errors) => {
            assert!(errors.iter().all(|error| error.to_string().contains(error.code())));
            // Otherwise the corpus fills with wrecks, which are slow and reach little.
            if errors.iter().filter(|error| error.severity() == Severity::Error).count() > 1 {
                return Corpus::Reject;
            }
        }
        Ok(spec) => {
            let options = Options::default()
                .budget(Budget::default().time(Duration::from_millis(20)).memory(1 << 30).states(500));
            let input = text.split("example \"\"\"").nth(1).and_then(|rest| rest.split("\"\"\"").next()).unwrap_or("");
            if let Err(stop) = spec.case(input, &options).and_then(|case| case.answer().and(case.best_route())) {
                assert!(!stop.to_string().contains("fault in mazec"));
            }
        }
    }
    Corpus::Keep
});
