//! `board`.

#[cfg(unix)]
mod bad_input;
mod frozen;
mod headers;
#[cfg(unix)]
mod properties;
mod rebuild;
mod remarks;
mod report;
mod unattended;
#[cfg(target_os = "linux")]
mod writing;

use crate::support::Sandbox;

const INDEX: &str = "backlog/STATUS.md";
const OPEN: &str = "## Open\n\n| ID | Title | Priority | Status | Agents |\n|---|---|---|---|---|\n";
const LOGIN_ROW: &str = "| [0001](0001-login.md) | Login | High | Open | app |\n";

/// A board with this index, and the one ticket `0001-login.md`.
fn board(index: impl AsRef<[u8]>, status: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let ticket = format!("# Backlog 0001: Login\n\n**Status:** {status}\n**Priority:** High\n");
    sandbox.write(INDEX, index).write("backlog/0001-login.md", ticket);
    sandbox
}

/// A board whose one row has to move from Open to Closed.
fn drifted() -> Sandbox {
    board(format!("{OPEN}{LOGIN_ROW}"), "Done")
}
