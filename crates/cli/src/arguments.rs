//! The command line. `docs/command-line.md` describes it.

use clap::{Args, Parser, Subcommand, ValueEnum};
use shaderlens_model::options::Version;
use shaderlens_model::{Language, Stage};
use std::path::PathBuf;

/// Compiles and runs WGSL, HLSL, Slang and GLSL shaders.
#[derive(Parser)]
#[command(name = "shaderlens", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Translate a shader
    Compile(Compile),
    /// Print a link that opens a shader in the playground
    Link(Link),
}

#[derive(Args)]
pub struct Source {
    /// The shader, or - for standard input
    pub file: PathBuf,
    /// wgsl, hlsl, slang or glsl [default: from the file's name]
    #[arg(long, value_parser = language)]
    pub language: Option<Language>,
    /// comp, vert or frag: the stage of a `main` that states none [default: from the file's name]
    #[arg(long, value_parser = stage)]
    pub stage: Option<Stage>,
    /// The entry point
    #[arg(long, value_name = "NAME")]
    pub entry: Option<String>,
    /// Search this folder for #include files
    #[arg(short = 'I', long = "include", value_name = "FOLDER")]
    pub include_folders: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,
}

#[derive(Args)]
pub struct Compile {
    #[command(flatten)]
    pub source: Source,
    /// What to write
    #[arg(short, long)]
    pub target: TargetName,
    /// Where to write it
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    pub output: PathBuf,
    /// The HLSL shader model [default: the lowest that the shader allows]
    #[arg(long, value_name = "6.N", value_parser = version)]
    pub shader_model: Option<Version>,
    /// The SPIR-V version
    #[arg(long, value_name = "1.N", value_parser = version)]
    pub spirv_version: Option<Version>,
    /// Add code that bounds loops
    #[arg(long)]
    pub bound_loops: bool,
    /// Add code that clamps indices
    #[arg(long)]
    pub clamp_indices: bool,
    /// Add code that zeroes workgroup memory
    #[arg(long)]
    pub zero_workgroup_memory: bool,
    /// Write the output, its line map, its bindings and the diagnostics as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum TargetName {
    Hlsl,
    /// The binary
    Spirv,
    /// The disassembly
    SpirvAsm,
    Msl,
    Glsl,
    Wgsl,
    /// Entry points, resources and their layouts
    Reflection,
}

#[derive(Args)]
pub struct Link {
    #[command(flatten)]
    pub source: Source,
    /// The address of the playground, to go before the fragment
    #[arg(long, value_name = "URL", default_value = "http://localhost:8080/")]
    pub base: String,
}

fn language(text: &str) -> Result<Language, &'static str> {
    Language::from_id(text).ok_or("expected wgsl, hlsl, slang or glsl")
}

fn stage(text: &str) -> Result<Stage, &'static str> {
    let named = Stage::ALL.into_iter().find(|stage| stage.name() == text);
    named.or(Stage::from_id(text)).ok_or("expected comp, vert or frag")
}

fn version(text: &str) -> Result<Version, &'static str> {
    let parse =
        |(major, minor): (&str, &str)| Some(Version(major.parse().ok()?, minor.parse().ok()?));
    text.split_once(['.', '_']).and_then(parse).ok_or("expected two numbers, such as 6.2")
}
