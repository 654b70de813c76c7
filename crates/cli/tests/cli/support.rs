//! Runs the command on a shader in a folder of its own.

use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

pub const ENGINES: [&str; 2] = ["cpu", "gpu"];

pub struct Shader {
    folder: TempDir,
    name: String,
}

#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Shader {
    /// The name's extension gives the language.
    pub fn new(name: &str, source: &str) -> Self {
        Self { folder: TempDir::new().unwrap(), name: name.to_owned() }.with_file(name, source)
    }

    pub fn with_file(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    pub fn file(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.folder.path().join(name)).unwrap()
    }

    /// Runs `shaderlens COMMAND FILE ARGUMENTS`, given the command and arguments with spaces between.
    pub fn command(&self, words: &str) -> Outcome {
        Outcome::of(&mut self.process(words))
    }

    pub fn process(&self, words: &str) -> Command {
        let mut words = words.split_whitespace();
        let mut command = Command::new(env!("CARGO_BIN_EXE_shaderlens"));
        command.current_dir(self.folder.path()).args(words.next()).arg(&self.name).args(words);
        command
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The bytes of one memory after a run, which must succeed with all its `expect` lines.
    #[track_caller]
    pub fn output(&self, engine: &str, memory: &str) -> Vec<u8> {
        self.command(&format!("run --engine {engine} --output {memory}=output.bin")).succeeds();
        self.file("output.bin")
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!(self.status, 0, "{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts the exit status, and that standard error holds each of `parts`.
    #[track_caller]
    pub fn fails(self, status: i32, parts: &[&str]) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        for part in parts {
            assert!(self.stderr.contains(part), "no `{part}` in:\n{}", self.stderr);
        }
        self
    }
}

/// A file under the project's `tests/shaders`.
pub fn project_shader(path: &str) -> String {
    std::fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/shaders").join(path),
    )
    .unwrap()
}

/// With a byte order mark.
pub fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes_of).collect()
}

pub fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

pub fn floats(bytes: &[u8]) -> Vec<f32> {
    words(bytes).into_iter().map(f32::from_bits).collect()
}
