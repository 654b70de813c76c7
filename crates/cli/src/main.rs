//! `shaderlens`: the playground's core as a native command.

mod arguments;
mod compile;
mod console;
mod files;
mod link;
mod run;
mod shader;
mod sources;

use arguments::{Arguments, Command};
use clap::Parser;
use std::io::Write;
use std::path::Path;

/// A compile makes many small values, and spends a fifth of its time in glibc's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Why a command ends with a status other than 0.
#[derive(Debug)]
enum Failure {
    /// A fault in the shader or a failed check, which has been reported already.
    Shader,
    /// A wrong command line, or a file that cannot be read or written.
    Usage(String),
}

impl Failure {
    fn file(verb: &str, path: &Path, error: &dyn std::fmt::Display) -> Self {
        Self::Usage(format!("cannot {verb} {}: {error}", path.display()))
    }
}

fn main() {
    let command = Arguments::parse().command;
    // Ending the process from this thread saves handing its memory back piece by piece.
    let work = move || std::process::exit(status(command));
    let thread = std::thread::Builder::new().stack_size(shaderlens_model::limits::STACK_BYTES);
    let Err(panic) = thread.spawn(work).expect("a thread can be started").join();
    std::panic::resume_unwind(panic)
}

fn status(command: Command) -> i32 {
    let outcome = match command {
        Command::Compile(arguments) => compile::compile(&arguments),
        Command::Run(arguments) => run::run(&arguments),
        Command::Link(arguments) => link::link(&arguments),
    };
    match outcome {
        Ok(()) => 0,
        Err(Failure::Shader) => 1,
        Err(Failure::Usage(message)) => {
            console::say(&format!("error: {message}\n"));
            2
        }
    }
}

/// Writes to a file, or to standard output for `-`.
fn write_to(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let written = match path == Path::new("-") {
        true => std::io::stdout().write_all(bytes).and_then(|()| std::io::stdout().flush()),
        false => std::fs::write(path, bytes),
    };
    match written {
        // A reader such as `head` has had enough.
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        other => other.map_err(|error| Failure::file("write", path, &error)),
    }
}

fn print(text: &str) -> Result<(), Failure> {
    write_to(Path::new("-"), text.as_bytes())
}
