//! Finds a program as a shell would.

use std::env;
use std::path::PathBuf;

pub fn on_path(name: &str) -> Option<PathBuf> {
    let suffixes: &[&str] = if cfg!(windows) {
        &[".exe", ".cmd", ".bat"]
    } else {
        &[""]
    };
    let path = env::var_os("PATH")?;
    let in_directory = |directory: PathBuf| {
        suffixes
            .iter()
            .map(move |suffix| directory.join(format!("{name}{suffix}")))
    };
    let found = env::split_paths(&path)
        .flat_map(in_directory)
        .find(|file| file.metadata().is_ok_and(|file| is_program(&file)));
    std::path::absolute(found?).ok()
}

#[cfg(unix)]
fn is_program(file: &std::fs::Metadata) -> bool {
    file.is_file() && std::os::unix::fs::MetadataExt::mode(file) & 0o111 != 0
}

#[cfg(not(unix))]
fn is_program(file: &std::fs::Metadata) -> bool {
    file.is_file()
}
