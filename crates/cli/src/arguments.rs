//! The command line. `docs/command-line.md` describes it.

use clap::{Args, Parser, Subcommand, ValueEnum};
use shaderlens_model::options::{RegisterShift, Version};
use shaderlens_model::results::Difference;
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
    /// Run a compute shader as its `//!` lines say, and print the results
    Run(Run),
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
    /// The flavour of GLSL
    #[arg(long, value_name = "FLAVOUR", default_value = "opengl")]
    pub glsl: GlslName,
    /// Give an override or a specialisation constant a value, by its name or its id
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = constant)]
    pub constants: Vec<(String, String)>,
    /// In SPIR-V, move HLSL's b, t, u or s registers up by N bindings, in one space or in all
    #[arg(long = "shift", value_name = "CLASS=N[,SPACE]", value_parser = shift)]
    pub shifts: Vec<RegisterShift>,
    /// Put the source and its line numbers into SPIR-V
    #[arg(short = 'g', long)]
    pub debug_info: bool,
    /// Add code that bounds loops
    #[arg(long)]
    pub bound_loops: bool,
    /// Add code that clamps indices [default for WGSL]
    #[arg(long)]
    pub clamp_indices: bool,
    /// Add code that zeroes workgroup memory [default for WGSL]
    #[arg(long)]
    pub zero_workgroup_memory: bool,
    /// Leave out the guards of memory that are not asked for
    #[arg(long)]
    pub unguarded: bool,
    /// Write what wgpu would, with its guards and untidied
    #[arg(long, conflicts_with = "unguarded")]
    pub as_wgpu: bool,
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
pub struct Run {
    #[command(flatten)]
    pub source: Source,
    /// auto takes a real GPU where it can run the shader; compare runs both
    #[arg(long, default_value = "auto")]
    pub engine: EngineName,
    /// How far floats may differ under compare, as a share of the larger of 1 and their size
    #[arg(long, value_name = "SHARE", default_value_t = Difference::TOLERANCE, value_parser = tolerance)]
    pub tolerance: f64,
    /// Give the GPU only what every browser's WebGPU has: default limits, and no optional features
    #[arg(long)]
    pub baseline: bool,
    /// Run one dispatch of this many workgroups, in place of the script's
    #[arg(long, value_name = "X,Y,Z", value_parser = groups)]
    pub groups: Option<[u32; 3]>,
    /// Take the run script from this file, in place of the shader's `//!` lines
    #[arg(long, value_name = "FILE")]
    pub script: Option<PathBuf>,
    /// Set a uniform, an override or a name of the script's, whatever the script says
    #[arg(long = "set", value_name = "TARGET=VALUES", value_parser = setting)]
    pub settings: Vec<String>,
    /// Load a buffer, texture or tensor: from a picture, .npy, .csv or .json, or else from raw bytes
    #[arg(long = "input", value_name = "NAME=FILE", value_parser = named_file)]
    pub inputs: Vec<(String, PathBuf)>,
    /// Save one after the run: as .png, .npy, .csv or .json, or else as raw bytes
    #[arg(long = "output", value_name = "NAME=FILE", value_parser = named_file)]
    pub outputs: Vec<(String, PathBuf)>,
    /// Print the results as JSON
    #[arg(long)]
    pub json: bool,
    /// Print values as their bits
    #[arg(long)]
    pub hex: bool,
    /// Rows to print of each table; 0 prints them all
    #[arg(long, value_name = "N", default_value_t = 32)]
    pub rows: usize,
    /// Look for races and other faults, on the CPU engine
    #[arg(long)]
    pub check: bool,
    /// Lanes in a subgroup on the CPU engine [default: 32]
    #[arg(long, value_name = "N", value_parser = subgroup_size)]
    pub subgroup_size: Option<u32>,
    /// Steps that one workgroup may take on the CPU engine
    #[arg(long, value_name = "N")]
    pub step_budget: Option<u64>,
    /// Turns of the script's `frame` block
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub frames: u32,
    /// Move one of the script's sliders
    #[arg(long = "slider", value_name = "NAME=VALUE", value_parser = named_number)]
    pub sliders: Vec<(String, f64)>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum EngineName {
    Auto,
    Cpu,
    Gpu,
    Compare,
}

#[derive(Args)]
pub struct Link {
    #[command(flatten)]
    pub source: Source,
    /// The address of the playground, to go before the fragment
    #[arg(long, value_name = "URL", default_value = "http://localhost:8080/")]
    pub base: String,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum GlslName {
    /// 4.60 for OpenGL
    Opengl,
    /// 4.60 for Vulkan
    Vulkan,
    /// ES 3.00, for WebGL 2
    Es,
}

fn constant(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected a name and a value, as in N=8")?;
    Ok((name.trim().into(), value.trim().into()))
}

fn shift(text: &str) -> Result<RegisterShift, &'static str> {
    let parse = || {
        let (class, numbers) = text.split_once('=')?;
        let class = class.parse().ok().filter(|&class| "btus".contains(class))?;
        let (by, space) = match numbers.split_once(',') {
            Some((by, space)) => (by, Some(space.parse().ok()?)),
            None => (numbers, None),
        };
        Some(RegisterShift { class, by: by.parse().ok()?, space })
    };
    parse()
        .ok_or("expected one of b, t, u and s, a number and perhaps a space, as in t=16 or t=16,1")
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

fn groups(text: &str) -> Result<[u32; 3], &'static str> {
    match text
        .split(',')
        .map(|count| count.trim().parse())
        .collect::<Result<Vec<u32>, _>>()
        .as_deref()
    {
        Ok(&[x]) => Ok([x, 1, 1]),
        Ok(&[x, y]) => Ok([x, y, 1]),
        Ok(&[x, y, z]) => Ok([x, y, z]),
        _ => Err("expected one to three whole numbers, such as 8,8,1"),
    }
}

fn named_file(text: &str) -> Result<(String, PathBuf), &'static str> {
    let (name, file) = text.split_once('=').ok_or("expected NAME=FILE")?;
    Ok((name.into(), file.into()))
}

fn setting(text: &str) -> Result<String, &'static str> {
    if text.contains('=') { Ok(text.into()) } else { Err("expected TARGET=VALUES") }
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| (0.0..=2.0).contains(share))
        .ok_or("expected a number from 0 to 2, such as 1e-4")
}

fn named_number(text: &str) -> Result<(String, f64), &'static str> {
    let parse = |(name, value): (&str, &str)| {
        Some((name.into(), value.parse().ok().filter(|value: &f64| value.is_finite())?))
    };
    text.split_once('=').and_then(parse).ok_or("expected NAME=NUMBER")
}

fn subgroup_size(text: &str) -> Result<u32, &'static str> {
    let is_allowed = |size: &u32| size.is_power_of_two() && (4..=128).contains(size);
    text.parse().ok().filter(is_allowed).ok_or("expected a power of two from 4 to 128")
}
