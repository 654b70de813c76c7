//! What is said beside the module: commands, the binding table, and what the host must do.

use crate::emit::Emitted;
use crate::grammar::{Op, word};
use crate::module::Module;
use crate::passes::{Raised, Rules, buffer_of, innermost};
use shaderlens_interface::Layouts;
use shaderlens_model::options::WriteOptions;
use shaderlens_model::output::Output;
use shaderlens_model::{Diagnostic, Language, Severity, Stage};
use shaderlens_tree::{BufferKind, EntryPoint, Member, Program, Type};

/// The oldest Vulkan that takes each version, as `spirv-val` names it.
const VULKAN: [&str; 7] = ["1.0", "1.1", "1.1", "1.1", "1.1spv1.4", "1.2", "1.3"];

pub fn validation_command(minor_version: u8, flags: &str) -> String {
    format!("spirv-val --target-env vulkan{}{flags} shader.spv", VULKAN[usize::from(minor_version)])
}

pub fn describe(raised: &Raised, emitted: &Emitted, options: &WriteOptions) -> Output {
    let (Raised { program, bindings, .. }, module) = (raised, &emitted.module);
    let (mut changes, mut flags) = (bindings.host_changes.clone(), String::new());
    let mut needs = |flag: &str, sentence: String| {
        flags += flag;
        changes.push(sentence);
    };
    let (rules, name) = loosest_rules(raised, emitted);
    let (flag, feature) = match rules {
        Rules::Relaxed if module.minor_version == 0 => {
            (" --relax-block-layout", "VK_KHR_relaxed_block_layout")
        }
        Rules::Standard | Rules::Relaxed => ("", ""),
        Rules::UniformStandard if module.minor_version == 0 => (
            " --relax-block-layout --uniform-buffer-standard-layout",
            "uniformBufferStandardLayout",
        ),
        Rules::UniformStandard => {
            (" --uniform-buffer-standard-layout", "uniformBufferStandardLayout")
        }
        Rules::Scalar => (" --scalar-block-layout", "scalarBlockLayout"),
    };
    if !flag.is_empty() {
        needs(flag, format!("enable `{feature}`, which the layout of `{name}` needs"));
    }
    if module.minor_version < 6 && module.preamble.iter().any(|it| it.op == Op::ExecutionModeId) {
        let sentence =
            "enable `maintenance4`, since entry points have specialised sizes of their own";
        needs(" --allow-localsizeid", sentence.into());
    }
    if module.has(word!(CAPABILITY, DemoteToHelperInvocation)) && module.minor_version < 6 {
        needs("", "enable `shaderDemoteToHelperInvocation`, which `discard` needs".into());
    }
    for entry in &program.entry_points {
        let sizes = match entry.wave_size()[..] {
            [size] => size.to_string(),
            [least, most, ..] => format!("{least} to {most}"),
            _ => continue,
        };
        needs(
            "",
            format!(
                "require a subgroup size of {sizes} for `{}` when you make the pipeline",
                entry.name
            ),
        );
    }

    let is_listed = |id| options.entry.is_none() || emitted.globals.contains(&id);
    let rows = bindings.rows(&|bound| {
        let at = program[bound.global].binding;
        let is_pushed =
            buffer_of(program, bound.global).is_some_and(|it| it.kind == BufferKind::PushConstant);
        match at.binding {
            _ if !is_listed(bound.global) => None,
            _ if is_pushed => Some("push constant".into()),
            binding => Some(format!("set {}, binding {}", at.group.unwrap_or(0), binding?)),
        }
    });
    Output {
        commands: vec![validation_command(module.minor_version, &flags)],
        peer_commands: peer_commands(program, options, module),
        host_changes: changes,
        bindings: rows,
        notes: notes(raised, emitted),
        ..Output::default()
    }
}

/// With the first buffer that needs them.
fn loosest_rules<'a>(raised: &'a Raised, emitted: &Emitted) -> (Rules, &'a str) {
    let (program, mut loosest) = (&raised.program, (Rules::Standard, ""));
    let mut layouts = Layouts::new(program);
    for bound in raised.bindings.resources.iter().filter(|it| emitted.globals.contains(&it.global))
    {
        let buffer = buffer_of(program, bound.global).filter(|it| it.kind != BufferKind::Typed);
        let rules =
            buffer.and_then(|it| Rules::of(&layouts.of_buffer(&program.types, it), it.kind));
        if let Some(rules) = rules.filter(|rules| *rules > loosest.0) {
            loosest = (rules, &bound.name);
        }
    }
    loosest
}

fn notes(raised: &Raised, emitted: &Emitted) -> Vec<Diagnostic> {
    let (program, mut notes) = (&raised.program, Vec::new());
    if program.entry_points.is_empty() {
        let message = "Vulkan needs an entry point, so an empty one was added";
        notes.push(Diagnostic::new(Severity::Note, message, None));
    }
    for bound in raised.bindings.resources.iter().filter(|it| emitted.globals.contains(&it.global))
    {
        let global = &program[bound.global];
        if matches!(program.types[global.ty], Type::Texture(texture) if texture.external) {
            let message =
                "SPIR-V has no external textures, so this one is a 2D texture that holds RGBA";
            notes.push(Diagnostic::new(Severity::Note, message, global.span));
        }
    }
    notes
}

/// The name under which commands and debug information know the user's text.
pub fn file_name(program: &Program) -> String {
    let stage = program.entry_points.first().filter(|_| program.language == Language::Glsl);
    ["shader.", stage.map_or(program.language.id(), |entry| entry.stage.id())].concat()
}

/// dxc's flag for these also makes `min16float` 16 bits wide, so it is given only where it must be.
fn has_16_bits(program: &Program, module: &Module) -> bool {
    let is_narrow = |member: &Member| {
        let scalar = program.types.scalar_of(innermost(&program.types, member.ty));
        scalar.is_some_and(|scalar| scalar.size() == 2)
    };
    program.types.structs.iter().flat_map(|it| &it.members).any(is_narrow)
        || module
            .globals
            .iter()
            .any(|it| matches!(it.op, Op::TypeInt | Op::TypeFloat) && it.word(0) == 16)
}

fn peer_commands(program: &Program, options: &WriteOptions, module: &Module) -> Vec<String> {
    let minor_version = module.minor_version;
    let (file, vulkan) = (file_name(program), VULKAN[usize::from(minor_version)]);
    let mut shifts = String::new();
    for shift in &options.shifts {
        let space = shift.space.map_or("all".into(), |space| space.to_string());
        shifts += &format!(" -fvk-{}-shift {} {space}", shift.class, shift.by);
    }
    let is_narrow = program.language == Language::Hlsl && has_16_bits(program, module);
    let narrow = if is_narrow { " -enable-16bit-types" } else { "" };
    let command = |entry: &EntryPoint| {
        let name = &entry.name;
        Some(match program.language {
            Language::Wgsl => return None,
            Language::Glsl => format!(
                "glslang -V --target-env vulkan{} --target-env spirv1.{minor_version} {file} -o shader.spv",
                &vulkan[..3]
            ),
            Language::Hlsl => {
                let profile = match entry.stage {
                    Stage::Compute => "cs",
                    Stage::Vertex => "vs",
                    Stage::Fragment => "ps",
                };
                format!(
                    "dxc -spirv -fspv-target-env=vulkan{} -fvk-use-dx-layout{narrow}{shifts} \
                     -T {profile}_6_6 -E {name} -Fo shader.spv {file}",
                    vulkan.replace("spv", "spirv")
                )
            }
            Language::Slang => format!(
                "slangc {file} -target spirv -profile spirv_1_{minor_version} -fvk-use-entrypoint-name{shifts} \
                 -entry {name} -stage {} -o shader.spv",
                entry.stage.name()
            ),
        })
    };
    program.entry_points.iter().filter_map(command).collect()
}
