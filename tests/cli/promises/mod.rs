//! What holds for every workflow at once.

#[cfg(target_os = "linux")]
mod bad_input;
pub mod coverage;
// Windows allows no such names.
#[cfg(unix)]
mod hostile_text;
mod markdown;
mod ordinary_files;
mod readme;
mod released_files;
mod status_words;
mod unfinished_work;
