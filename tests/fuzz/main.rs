//! Writes the fuzzer's input over one file of a demo project, and runs whole commands on it. `run` sets this up.

#![no_main]

#[path = "../../src/workflows/marshall/inventory/listing.rs"]
mod inventory;

/// All that the inventory parser takes from the rest of the crate.
mod report {
    pub mod text {
        pub fn shortened(text: &str) -> std::borrow::Cow<'_, str> {
            text.into()
        }
    }
}

use std::{env, fs};

/// On one thread, an input always takes the same path.
fn stay_on_this_thread() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("no pool exists yet");
}

libfuzzer_sys::fuzz_target!(init: stay_on_this_thread(), |input: &[u8]| {
    // The inventory table comes from a subprocess, which would be far too slow to start for each input.
    let Some(file) = env::var_os("FUZZ_FILE") else {
        let _ = inventory::ids(&String::from_utf8_lossy(input));
        return;
    };
    fs::write(file, input).expect("the demo project is writable");
    for command in env::var("FUZZ_COMMANDS").expect("`run` sets it").split(';') {
        plan_doctor::run_with(["plan-doctor"].into_iter().chain(command.split_whitespace()).map(Into::into).collect());
    }
});
