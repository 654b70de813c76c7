//! The Slang Playground's attributes.

use crate::syntax::{Command, Statement, parse_generated};
use crate::{Result, error, warning};
use shaderlens_model::reflection::{
    Attribute, AttributeArgument, EntryPoint, Resource, ResourceKind,
};
use shaderlens_model::{Diagnostic, Reflection, Span};

/// The playground sizes `BLACK_SCREEN` by its window. We use a square of this side.
const SCREEN_SIDE: f64 = 512.0;

#[derive(Default)]
struct Script {
    setup: Vec<Statement>,
    once: Vec<Statement>,
    each_frame: Vec<Statement>,
    /// Whether anything differs from one frame to the next.
    animated: Option<Span>,
}

pub fn statements(reflection: &Reflection, diagnostics: &mut Vec<Diagnostic>) -> Vec<Statement> {
    let mut script = Script::default();
    for (seed, resource) in reflection.resources.iter().enumerate() {
        for attribute in &resource.attributes {
            diagnostics
                .extend(script.resource(resource, attribute, seed).err().map(|error| *error));
        }
    }
    for entry in &reflection.entry_points {
        for attribute in &entry.attributes {
            diagnostics.extend(script.call(entry, attribute, reflection).err().map(|error| *error));
        }
    }
    let Script { mut setup, once, each_frame, animated } = script;
    setup.extend(once);
    match animated {
        Some(span) => setup.push(Statement { command: Command::Frame(each_frame), span }),
        None => setup.extend(each_frame),
    }
    setup
}

/// `CALL_SIZE_OF` for `playground::CALL::SIZE_OF`.
fn short_name(attribute: &Attribute) -> Option<String> {
    Some(attribute.name.replace("::", "_").strip_prefix("playground_")?.to_owned())
}

fn text_argument(attribute: &Attribute) -> Option<&str> {
    if let Some(AttributeArgument::Text(text)) = attribute.arguments.first() {
        Some(text)
    } else {
        None
    }
}

fn numbers(attribute: &Attribute) -> Vec<f64> {
    let number = |argument: &AttributeArgument| {
        if let AttributeArgument::Number(number) = argument { Some(*number) } else { None }
    };
    attribute.arguments.iter().filter_map(number).collect()
}

impl Script {
    fn resource(&mut self, resource: &Resource, attribute: &Attribute, seed: usize) -> Result<()> {
        let Some(kind) = short_name(attribute) else { return Ok(()) };
        let (name, span) = (&resource.name, attribute.span);
        // A loose uniform's attribute is on the block that holds it, with its name first.
        let uniform = text_argument(attribute).unwrap_or(name);
        let mut changing = |value: &str| {
            self.animated = Some(span);
            parse_generated(&format!("set {uniform} = {value}"), span)
                .map(|set| self.each_frame.push(set))
        };
        let line = match (kind.as_str(), &numbers(attribute)[..]) {
            ("TIME", _) => return changing("time"),
            ("FRAME_ID", _) => return changing("frame"),
            ("MOUSE_POSITION", _) => {
                return changing(
                    "mouse.x, mouse.y, mouse.down ? mouse.x : -mouse.x, mouse.down ? mouse.y : -mouse.y",
                );
            }
            ("ZEROS", [length]) => format!("buffer {name} {length}"),
            ("RAND", [length]) => format!("buffer {name} {length} = randn({seed})"),
            ("BLACK", [width, height]) => format!("texture {name} {width} {height}"),
            ("BLACK_3D", [width, height, depth]) => {
                format!("texture {name} {width} {height} {depth}")
            }
            ("BLACK_SCREEN", [x, y]) => {
                format!("texture {name} {} {}", (x * SCREEN_SIDE).ceil(), (y * SCREEN_SIDE).ceil())
            }
            ("SAMPLER", _) => format!("sampler {name} linear repeat"),
            ("SLIDER", [start, min, max]) => format!("slider {uniform} {min}, {max} = {start}"),
            ("COLOR_PICK", [red, green, blue]) => format!("set {uniform} = {red}, {green}, {blue}"),
            ("URL" | "DATA", _) => {
                return Err(warning(
                    format!(
                        "nothing is fetched from the network; load a file into `{name}` instead"
                    ),
                    span,
                )
                .into());
            }
            ("KEY", _) => {
                return Err(warning("keys are not supported, so this stays 0", span).into());
            }
            _ => return Err(unsupported(attribute)),
        };
        self.setup.push(parse_generated(&line, span)?);
        Ok(())
    }

    /// `CALL` counts threads, where `run` counts workgroups.
    fn call(
        &mut self,
        entry: &EntryPoint,
        attribute: &Attribute,
        reflection: &Reflection,
    ) -> Result<()> {
        let Some(kind) = short_name(attribute) else { return Ok(()) };
        let threads: Vec<String> = match (kind.as_str(), text_argument(attribute)) {
            ("CALL_ONCE", _) => return Ok(()),
            ("CALL", None) => numbers(attribute).iter().map(f64::to_string).collect(),
            ("CALL_SIZE_OF", Some(name)) => {
                match reflection.resource_named(name).map(|index| &reflection.resources[index].kind)
                {
                    Some(ResourceKind::Buffer(_)) => vec![format!("len({name})")],
                    Some(_) => vec![
                        format!("width({name})"),
                        format!("height({name})"),
                        format!("len({name}) / width({name}) / height({name})"),
                    ],
                    None => {
                        return Err(error(
                            format!("the shader has no resource named `{name}`"),
                            attribute.span,
                        ));
                    }
                }
            }
            _ => return Err(unsupported(attribute)),
        };
        let groups: Vec<_> = threads
            .iter()
            .zip(entry.workgroup_size)
            .map(|(threads, size)| format!("ceil({threads} / {size})"))
            .collect();
        let run =
            parse_generated(&format!("run {} {}", entry.name, groups.join(" ")), attribute.span)?;
        if entry.attributes.iter().any(|other| short_name(other).as_deref() == Some("CALL_ONCE")) {
            self.animated = Some(attribute.span);
            self.once.push(run);
        } else {
            self.each_frame.push(run);
        }
        Ok(())
    }
}

fn unsupported(attribute: &Attribute) -> Box<Diagnostic> {
    error(format!("`{}` is not supported with these arguments", attribute.name), attribute.span)
}
