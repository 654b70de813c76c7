//! These tests need `spirv-val`, `spirv-dis` and `spirv-as`, which `cargo xtask test` installs.

mod listing;
mod native;
mod validity;

use naga::back::pipeline_constants::process_overrides;
use shaderlens_ir::passes::validate;
use shaderlens_model::options::WriteOptions;
use shaderlens_model::output::Output;
use shaderlens_model::{Diagnostic, Reflection};
use shaderlens_spirv::Input;

fn try_module(
    module: &naga::Module,
    reflection: &Reflection,
    source: &str,
    options: &WriteOptions,
) -> Result<Output, Vec<Diagnostic>> {
    validate(module).unwrap();
    let output = shaderlens_spirv::write(
        module.clone(),
        Input { reflection, sources: &shaderlens_model::SourceMap::new(source) },
        options,
    )?;
    // The command that the pane shows names the oldest Vulkan that should take this version.
    for environment in [output.commands[0].split(' ').nth(2).unwrap(), "vulkan1.3"] {
        tool("spirv-val", &["--target-env", environment], &output);
    }
    Ok(output)
}

fn try_wgsl(source: &str, options: &WriteOptions) -> Result<Output, Vec<Diagnostic>> {
    let mut module = naga::front::wgsl::parse_str(source).unwrap();
    let notes = shaderlens_spirv::keep_overrides(&mut module);
    let info = validate(&module).unwrap();
    let (module, _) = process_overrides(&module, &info, None, &Default::default()).unwrap();
    let output = try_module(&module, &Reflection::default(), source, options)?;
    Ok(Output { notes: [output.notes, notes].concat(), ..output })
}

/// Checked by `spirv-val`.
fn wgsl(source: &str) -> Output {
    try_wgsl(source, &WriteOptions { line_map: true, ..Default::default() }).unwrap()
}

fn tool(name: &str, arguments: &[&str], output: &Output) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, output.binary.as_ref().unwrap()).unwrap();
    let done = std::process::Command::new(name).args(arguments).arg(file.path()).output();
    let done = done.unwrap_or_else(|error| panic!("cannot run {name}: {error}"));
    assert!(done.status.success(), "{}\n{}", String::from_utf8_lossy(&done.stderr), output.text);
    String::from_utf8(done.stdout).unwrap()
}

fn assert_reads_like_spirv_dis(output: &Output) {
    let instructions = |text: &str| -> Vec<String> {
        let lines = text.lines().filter(|line| !line.is_empty() && !line.trim().starts_with(';'));
        lines.map(|line| line.trim_start().into()).collect()
    };
    let (ours, theirs) =
        (instructions(&output.text), instructions(&tool("spirv-dis", &[], output)));
    ours.iter().zip(&theirs).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
    assert_eq!(ours.len(), theirs.len());
}

fn kernels() -> impl Iterator<Item = String> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/shaders/kernels");
    std::fs::read_dir(folder).unwrap().map(|file| {
        std::fs::read_to_string(file.unwrap().path()).unwrap().replace("enable subgroups;", "")
    })
}
