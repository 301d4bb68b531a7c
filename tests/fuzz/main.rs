//! Hands libFuzzer's inputs to the target that `FUZZ_TARGET` names. `run` sets this up.

#![no_main]

use std::env;
use std::sync::LazyLock;

use plan_doctor::fuzz::{self, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").expect("`run` sets FUZZ_TARGET");
    fuzz::target(&name).expect("targets.rs has this target")
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| fuzz::run(*TARGET, input));
