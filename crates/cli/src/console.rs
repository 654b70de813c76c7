//! Standard error: our own messages, and not the graphics driver's.

use std::io::Write;

/// A closed or full standard error is no reason to fail.
pub fn say(text: &str) {
    _ = std::io::stderr().write_all(text.as_bytes());
}

/// While this lives, standard output and error lead nowhere. Drivers write to them as they load.
pub struct Muted {
    #[cfg(unix)]
    saved: Option<[std::os::fd::OwnedFd; 2]>,
}

#[cfg(unix)]
impl Muted {
    pub fn new() -> Self {
        use std::os::fd::AsFd;
        let mute = || {
            let stdout = std::io::stdout().as_fd().try_clone_to_owned().ok()?;
            let stderr = std::io::stderr().as_fd().try_clone_to_owned().ok()?;
            let nowhere = std::fs::File::options().write(true).open("/dev/null").ok()?;
            _ = (rustix::stdio::dup2_stdout(&nowhere), rustix::stdio::dup2_stderr(&nowhere));
            Some([stdout, stderr])
        };
        Self { saved: mute() }
    }
}

#[cfg(unix)]
impl Drop for Muted {
    fn drop(&mut self) {
        if let Some([stdout, stderr]) = &self.saved {
            _ = (rustix::stdio::dup2_stdout(stdout), rustix::stdio::dup2_stderr(stderr));
        }
    }
}

#[cfg(not(unix))]
impl Muted {
    pub fn new() -> Self {
        Self {}
    }
}
