//! Hands libFuzzer's inputs to the target that `FUZZ_TARGET` names. The script `run` sets this up.

#![no_main]

use std::env;
use std::sync::LazyLock;

static TARGET: LazyLock<String> = LazyLock::new(|| env::var("FUZZ_TARGET").expect("`run` sets FUZZ_TARGET"));

libfuzzer_sys::fuzz_target!(|input: &[u8]| plan_doctor::fuzz::run(&TARGET, input));
