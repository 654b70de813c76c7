//! Finds the programs that a task needs, and installs the missing ones into `.tools/`.

mod install;
mod judges;
mod testing;
mod web;

use std::cell::RefCell;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

pub use web::WASM_TARGET;

pub struct Tools {
    /// The checkout.
    pub root: PathBuf,
    /// Variables that every started program gets, as tools are found.
    variables: RefCell<Vec<(&'static str, OsString)>>,
}

impl Tools {
    pub fn new() -> Self {
        let mut root = PathBuf::from(env!("CARGO_MANIFEST_DIR"));
        root.pop();
        Self { root, variables: RefCell::default() }
    }

    /// A command that runs in the checkout and sees every tool installed so far.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let program = program.as_ref();
        let found = program.to_str().and_then(|name| self.find(name));
        let mut command = Command::new(found.as_deref().map_or(program, Path::as_os_str));
        command.current_dir(&self.root).env("PATH", join(self.search_path()));
        command.envs(self.variables.borrow().iter().cloned());
        // `cargo run` describes this package in these, and build scripts rerun when they change.
        for (name, _) in std::env::vars_os() {
            if name.to_str().is_some_and(|name| {
                name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")
            }) {
                command.env_remove(name);
            }
        }
        command
    }

    pub fn find(&self, program: &str) -> Option<PathBuf> {
        which::which_in(program, Some(join(self.search_path())), &self.root).ok()
    }

    pub fn folder(&self, name: &str) -> PathBuf {
        self.root.join(".tools").join(name)
    }

    fn set_variable(&self, name: &'static str, value: impl Into<OsString>) {
        self.variables.borrow_mut().push((name, value.into()));
    }

    /// Our own installs come first, since they are only made when the machine's will not do.
    fn search_path(&self) -> Vec<PathBuf> {
        let ours = ["cargo/bin", "npm/node_modules/.bin"].map(|name| self.folder(name));
        let conda =
            install::CONDA_PROGRAMS.iter().map(|name| install::conda_bin(&self.folder(name)));
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let project = self.root.join("node_modules/.bin");
        ours.into_iter()
            .chain(conda)
            .chain([project])
            .chain(std::env::split_paths(&inherited))
            .collect()
    }
}

fn join(folders: Vec<PathBuf>) -> OsString {
    std::env::join_paths(folders).expect("the checkout's path holds no path separator")
}
