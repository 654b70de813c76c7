//! The native rows of `cargo xtask bench`. `docs/performance.md` gives the method.

mod shaders;

use anyhow::{Context, Result, anyhow, bail, ensure};
use shaderlens_ir::Lowered;
use shaderlens_model::options::{ReadOptions, Target, WriteOptions};
use shaderlens_model::{Language, limits};
use shaders::{Form, shader};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

/// The same as the command line has. Stock naga uses it too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let work = move || match arguments.as_slice() {
        [flag, file] if flag == "--once" => run_once(file),
        [flag, folder] if flag == "--shaders" => {
            Language::ALL.into_iter().try_for_each(|language| {
                write(Path::new(folder), language, Form::Functions, 300).map(drop)
            })
        }
        [folder, shaderlens, slangc] => measure(Path::new(folder), shaderlens, slangc),
        _ => bail!("run this through `cargo xtask bench`"),
    };
    let thread = std::thread::Builder::new().stack_size(limits::STACK_BYTES).spawn(work)?;
    thread.join().map_err(|_| anyhow!("the benchmark panicked"))?
}

fn measure(folder: &Path, shaderlens: &str, slangc: &str) -> Result<()> {
    let output = folder.join("out.spv");
    let slang_flags = ["-target", "spirv", "-entry", "main", "-stage", "compute", "-O0"];
    let peers = [
        (Language::Hlsl, "slangc", slangc, &slang_flags[..], 40),
        (Language::Slang, "slangc", slangc, &slang_flags[..], 40),
        (Language::Glsl, "glslang", "glslang", &["-V", "--quiet"][..], 20),
    ];
    for (language, name, program, flags, target) in peers {
        let file = write(folder, language, Form::Functions, 250)?;
        let (mut ours, mut theirs) = (Command::new(shaderlens), Command::new(program));
        ours.arg("compile").arg(&file).args(["--target", "spirv", "-o"]).arg(&output);
        theirs.arg(&file).args(flags).arg("-o").arg(&output);
        let [ours, theirs] = medians(
            21,
            [&mut || time_process(&mut ours, &output), &mut || time_process(&mut theirs, &output)],
        )?;
        let what = format!("{} to SPIR-V, 250 lines, whole process", language.title());
        println!(
            "| {what} | {ours:.2} ms | {name} {theirs:.0} ms | {:.0}× faster | {target}× or more |",
            theirs / ours
        );
    }

    let source = shader(Language::Wgsl, Form::Functions, 250);
    let [ours, stock] = medians(
        201,
        [&mut || time(|| compile(&source, Language::Wgsl)), &mut || time(|| stock_naga(&source))],
    )?;
    let what = "WGSL to HLSL and SPIR-V with line maps and listing, 250 lines";
    println!(
        "| {what} | {ours:.2} ms | naga {stock:.2} ms | {:.1}× the time | 2× or less |",
        ours / stock
    );

    for language in Language::ALL {
        growth(folder, language, Form::Functions)?;
        growth(folder, language, Form::Statements)?;
    }
    Ok(())
}

fn growth(folder: &Path, language: Language, form: Form) -> Result<()> {
    let [small, large] = [3000, 30_000].map(|lines| cost(&write(folder, language, form, lines)?));
    let ([time, memory], [more_time, more_memory]) = (small?, large?);
    let form = match form {
        Form::Functions => "small functions",
        Form::Statements => "one function",
    };
    println!(
        "| {}, {form}, 30,000 lines, whole compile | {more_time:.0} ms, {more_memory:.0} MB | 3,000 lines {time:.0} ms, {memory:.0} MB | {:.1}×, {:.1}× | 15× or less |",
        language.title(),
        more_time / time,
        more_memory / memory,
    );
    Ok(())
}

fn write(folder: &Path, language: Language, form: Form, lines: usize) -> Result<PathBuf> {
    let extension = if language == Language::Glsl { "comp" } else { language.id() };
    let path = folder.join(format!("{form:?}-{lines}.{extension}").to_lowercase());
    std::fs::write(&path, shader(language, form, lines))?;
    Ok(path)
}

/// The median milliseconds of each job. They take turns, so that a busy moment slows all alike.
fn medians<const N: usize>(
    rounds: usize,
    mut jobs: [&mut dyn FnMut() -> Result<f64>; N],
) -> Result<[f64; N]> {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (job, times) in jobs.iter_mut().zip(&mut times) {
            times.push(job()?);
        }
    }
    Ok(times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[rounds / 2]
    }))
}

fn time(job: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    job()?;
    Ok(start.elapsed().as_secs_f64() * 1000.0)
}

/// Removes the output afterwards: on ext4, writing over a fresh file waits for the disk.
fn time_process(command: &mut Command, output: &Path) -> Result<f64> {
    let milliseconds = time(|| {
        let status = command.status()?;
        ensure!(status.success(), "{command:?} ended with {status}");
        Ok(())
    })?;
    std::fs::remove_file(output)?;
    Ok(milliseconds)
}

/// What the page asks for after an edit.
fn compile(source: &str, language: Language) -> Result<()> {
    write_panes(&read(source, language)?)
}

fn read(source: &str, language: Language) -> Result<Lowered> {
    let reading = shaderlens_compiler::read(
        source,
        &ReadOptions { language, ..ReadOptions::default() },
        None,
    );
    reading.lowered.with_context(|| format!("{:?}", reading.diagnostics))
}

fn write_panes(lowered: &Lowered) -> Result<()> {
    let options = WriteOptions { line_map: true, ..WriteOptions::default() };
    for target in [Target::Hlsl, Target::Spirv] {
        let output = shaderlens_compiler::write(lowered, target, &options)
            .map_err(|errors| anyhow!("{errors:?}"))?;
        ensure!(!output.lines.is_empty(), "no line map for {target:?}");
    }
    Ok(())
}

fn stock_naga(source: &str) -> Result<()> {
    use naga::back::{hlsl, spv};
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    let module = naga::front::wgsl::parse_str(source)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)?;
    let (mut text, options, pipeline) =
        (String::new(), hlsl::Options::default(), hlsl::PipelineOptions::default());
    hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None)?;
    spv::write_vec(&module, &info, &spv::Options::default(), None)?;
    Ok(())
}

/// The milliseconds and peak megabytes of one compile, in a process of its own.
fn cost(file: &Path) -> Result<[f64; 2]> {
    let output = Command::new(std::env::current_exe()?).arg("--once").arg(file).output()?;
    let said = String::from_utf8_lossy(&output.stdout);
    let (time, memory) = said
        .trim()
        .split_once(' ')
        .with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
    Ok([time.parse()?, memory.parse()?])
}

fn run_once(file: &str) -> Result<()> {
    let (source, language) =
        (std::fs::read_to_string(file)?, Language::from_path(file).context("no language")?);
    let [time] = medians(3, [&mut || time(|| compile(&source, language))])?;
    // Only Linux tells a process its peak this way.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok());
    println!("{time} {}", peak.unwrap_or(f64::NAN) / 1000.0);
    Ok(())
}
