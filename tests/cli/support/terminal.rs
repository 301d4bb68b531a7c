//! Runs the executable on a real pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::process::Stdio;

use super::{Run, Sandbox};

/// Types `keys` and returns all that the terminal showed, as `stdout`.
pub fn run(sandbox: &Sandbox, arguments: &str, keys: &str) -> Run {
    run_at(0, sandbox, arguments, keys)
}

/// Does what [`run`] does, on a terminal that is `columns` wide. A terminal of no width wraps nothing.
pub fn run_at(columns: u16, sandbox: &Sandbox, arguments: &str, keys: &str) -> Run {
    let size = nix::pty::Winsize {
        ws_row: 50,
        ws_col: columns,
        ws_xpixel: 0,
        ws_ypixel: 0,
    };
    let pty = nix::pty::openpty(&size, None).unwrap();
    let stream = || Stdio::from(pty.slave.try_clone().unwrap());
    let mut child = sandbox
        .std_command(arguments)
        .env("TERM", "xterm")
        .stdin(stream())
        .stdout(stream())
        .stderr(stream())
        .spawn()
        .unwrap();
    drop(pty.slave);
    let mut terminal = File::from(pty.master);
    terminal.write_all(keys.as_bytes()).unwrap();
    let mut screen = Vec::new();
    // Linux ends the read with an error once the other side has closed.
    let _ = terminal.read_to_end(&mut screen);
    let code = child.wait().unwrap().code().unwrap_or(-1);
    Run {
        code,
        stdout: String::from_utf8_lossy(&screen).replace("\r\n", "\n"),
        stderr: String::new(),
    }
}
