//! Runs a subprocess under a deadline and an output limit, and leaves none of its children behind.

pub mod shell;

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};
#[cfg(unix)]
use signal_hook::consts::{SIGHUP, SIGQUIT};
use signal_hook::consts::{SIGINT, SIGTERM};

/// This variable holds the role of a reviewer that we start, which tells our own hook within it to stay silent.
pub const REVIEWER_VARIABLE: &str = "PLAN_DOCTOR_REVIEWER";
const MAX_OUTPUT_BYTES: usize = 8 * 1024 * 1024;
const STDERR_TAIL_BYTES: usize = 4096;
const POLL_INTERVAL: Duration = Duration::from_millis(5);
/// We wait this long for pipes that something other than the process itself still holds open.
const PIPE_GRACE: Duration = Duration::from_millis(250);

/// The way in which a subprocess ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
    /// The subprocess printed more than 8 MiB.
    TooMuchOutput,
    /// The user pressed Ctrl-C or we were told to end. The caller must unwind and write nothing.
    Interrupted,
}

/// What a subprocess printed, and how it ended.
#[derive(Debug)]
pub struct ProcessOutput {
    pub ending: Ending,
    pub stdout: Vec<u8>,
    pub stderr_tail: String,
}

/// Returns the absolute path of the program that a shell would run for `name`.
pub fn on_path(name: &str) -> Option<PathBuf> {
    which::which(name).ok()
}

/// Feeds `input` to the command while draining both pipes. It is no error to leave the input unread.
pub fn run(mut command: Command, input: Arc<[u8]>, timeout: Duration) -> io::Result<ProcessOutput> {
    let _watch = SignalWatch::start();
    command.stdin(Stdio::piped());
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(process_wrap::std::JobObject);
    let mut child = command.spawn()?;
    let (stdout, stderr) = connect(child.as_mut(), input).inspect_err(|_| {
        let _ = child.kill();
    })?;
    let ending = wait(child.as_mut(), &stdout, timeout);
    // This fails only when the whole group has already ended.
    let _ = child.kill();
    let mut stdout = stdout.finish();
    stdout.truncate(MAX_OUTPUT_BYTES);
    Ok(ProcessOutput {
        ending: ending?,
        stdout,
        stderr_tail: String::from_utf8_lossy(&stderr.finish()).trim().to_owned(),
    })
}

/// Waits until the child exits, or until there is a reason to end it.
fn wait(child: &mut dyn ChildWrapper, stdout: &PipeReader, timeout: Duration) -> io::Result<Ending> {
    let started = Instant::now();
    loop {
        if interruption().is_some() {
            return Ok(Ending::Interrupted);
        }
        if stdout.len() > MAX_OUTPUT_BYTES {
            return Ok(Ending::TooMuchOutput);
        }
        if let Some(status) = child.try_wait()? {
            stdout.await_end();
            if stdout.len() > MAX_OUTPUT_BYTES {
                return Ok(Ending::TooMuchOutput);
            }
            return Ok(Ending::Exited(status));
        }
        if started.elapsed() >= timeout {
            return Ok(Ending::TimedOut);
        }
        thread::sleep(POLL_INTERVAL);
    }
}

/// Starts the threads that feed stdin, and drain stdout and stderr.
fn connect(child: &mut dyn ChildWrapper, input: Arc<[u8]>) -> io::Result<(PipeReader, PipeReader)> {
    if let Some(mut stdin) = child.stdin().take() {
        thread::Builder::new().spawn(move || stdin.write_all(&input))?;
    }
    let stdout = PipeReader::start(child.stdout().take(), |kept| kept.len() <= MAX_OUTPUT_BYTES)?;
    let stderr = PipeReader::start(child.stderr().take(), |kept| {
        kept.drain(..kept.len().saturating_sub(STDERR_TAIL_BYTES));
        true
    })?;
    Ok((stdout, stderr))
}

/// Returns the signal that arrived while subprocesses were running, if any.
pub fn interruption() -> Option<i32> {
    let signal = i32::try_from(RECEIVED_SIGNAL.load(Ordering::SeqCst)).ok()?;
    (signal != 0).then_some(signal)
}

/// Reads a pipe on a thread of its own.
struct PipeReader {
    kept: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl PipeReader {
    /// `keep_reading` sees the bytes after each read, and may shorten them.
    fn start(pipe: Option<impl Read + Send + 'static>, keep_reading: fn(&mut Vec<u8>) -> bool) -> io::Result<Self> {
        let kept = Arc::new(Mutex::new(Vec::new()));
        let shared = Arc::clone(&kept);
        let reader = thread::Builder::new().spawn(move || {
            let Some(mut pipe) = pipe else { return };
            let mut chunk = vec![0; 64 * 1024];
            loop {
                let count = match pipe.read(&mut chunk) {
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                    Ok(0) | Err(_) => return,
                    Ok(count) => count,
                };
                let mut kept = locked(&shared);
                kept.extend_from_slice(&chunk[..count]);
                if !keep_reading(&mut kept) {
                    return;
                }
            }
        })?;
        Ok(Self { kept, reader })
    }

    fn len(&self) -> usize {
        locked(&self.kept).len()
    }

    fn await_end(&self) {
        let started = Instant::now();
        while !self.reader.is_finished() && started.elapsed() < PIPE_GRACE {
            thread::sleep(Duration::from_millis(1));
        }
    }

    fn finish(self) -> Vec<u8> {
        self.await_end();
        std::mem::take(&mut locked(&self.kept))
    }
}

static RECEIVED_SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static ACTIVE_WATCHES: Mutex<usize> = Mutex::new(0);
/// While this is true, a signal ends us as it would any program. Its first use installs the handlers.
static NO_SUBPROCESS_RUNS: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let idle = Arc::new(AtomicBool::new(true));
    #[cfg(unix)]
    let signals: &[i32] = if ignores_hangups() {
        &[SIGINT, SIGTERM, SIGQUIT]
    } else {
        &[SIGINT, SIGTERM, SIGQUIT, SIGHUP]
    };
    #[cfg(windows)]
    let signals = &[SIGINT, SIGTERM];
    for &signal in signals {
        // Registration fails only for signals that cannot be caught, and these can.
        let _ = signal_hook::flag::register_conditional_default(signal, Arc::clone(&idle));
        let _ = signal_hook::flag::register_usize(signal, Arc::clone(&RECEIVED_SIGNAL), signal as usize);
    }
    idle
});

/// `nohup` starts us with hangups ignored, and a handler would undo that. Asking the system takes `unsafe`, but a
/// child inherits the setting, so we see whether a shell outlives a hangup of its own.
#[cfg(unix)]
fn ignores_hangups() -> bool {
    let mut probe = Command::new("/bin/sh");
    probe.args(["-c", "kill -s HUP $$"]);
    probe.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    probe.status().is_ok_and(|status| status.success())
}

/// Subprocesses lead their own groups, so Ctrl-C reaches only us. While one runs, we outlive the signal to end them.
struct SignalWatch;

impl SignalWatch {
    fn start() -> Self {
        let mut watches = locked(&ACTIVE_WATCHES);
        *watches += 1;
        NO_SUBPROCESS_RUNS.store(false, Ordering::SeqCst);
        Self
    }
}

impl Drop for SignalWatch {
    fn drop(&mut self) {
        let mut watches = locked(&ACTIVE_WATCHES);
        *watches -= 1;
        NO_SUBPROCESS_RUNS.store(*watches == 0, Ordering::SeqCst);
    }
}

/// Locks a value that threads share. A panic in another thread ends the run anyway, so its poison is passed over.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
