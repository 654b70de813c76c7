//! Sets up tools, builds the site, and runs the tests and benchmarks.

mod bench;
mod checks;
mod conformance;
mod layers;
mod package;
mod process;
mod site;
mod tools;

use anyhow::{Result, bail};
use std::path::Path;
use std::process::ExitCode;
use tools::Tools;

const USAGE: &str = "\
usage: cargo xtask COMMAND

  serve [PORT]         build the optimised site and serve it on localhost (port 8080)
  dist                 build the optimised site into dist/
  package [dev]        build the npm package into target/package/, optimised or quickly
  test [PART...]       run every lint and test, or some of: lint, native, browser
  bench [PART...]      measure beside the peers: native, browser or both
  conformance FOLDER   hold the suites in FOLDER at the levels in .ci/conformance

Missing tools are installed into .tools/.";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match dispatch(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("\nerror: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn dispatch(arguments: &[&str]) -> Result<()> {
    let tools = Tools::new();
    match arguments {
        ["serve"] => site::serve(&tools, "8080"),
        ["serve", port] => site::serve(&tools, port),
        ["dist"] => site::build(&tools).map(drop),
        ["package"] => package::build(&tools, "web").map(drop),
        ["package", "dev"] => package::build(&tools, "dev").map(drop),
        ["test", parts @ ..] => checks::run(&tools, parts),
        ["bench", parts @ ..] => bench::run(&tools, parts),
        ["conformance", folder] => conformance::run(&tools, Path::new(folder)),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("unknown command\n\n{USAGE}"),
    }
}
