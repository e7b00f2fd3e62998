//! Any text gives a spec or messages, and a spec runs its example, without a panic.
#![no_main]

use std::time::Duration;

use mazec::{Budget, Options, Spec};

libfuzzer_sys::fuzz_target!(|text: &str| {
    match Spec::load("fuzz.maze", text) {
        Err(errors) => assert!(errors.iter().all(|error| error.to_string().contains(error.code()))),
        Ok(spec) => {
            let options = Options::default()
                .budget(Budget::default().time(Duration::from_millis(20)).memory(1 << 30).states(500));
            let input = text.split("example \"\"\"").nth(1).and_then(|rest| rest.split("\"\"\"").next()).unwrap_or("");
            if let Err(stop) = spec.case(input, &options).and_then(|case| case.answer().and(case.best_route())) {
                assert!(!stop.to_string().contains("fault in mazec"));
            }
        }
    }
});
