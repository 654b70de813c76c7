//! `#version` and `#extension`, and what they make available.

use crate::check::Checker;
use shaderlens_model::{Diagnostic, Span};
use shaderlens_syntax::ast::{self, ExtensionBehavior, Profile};

pub struct Features {
    pub version: u32,
    pub es: bool,
    /// Cleared in GLSL ES, where every conversion must be written out.
    pub converts: bool,
    extensions: Vec<ast::Name>,
}

impl Default for Features {
    fn default() -> Self {
        Self { version: 450, es: false, converts: true, extensions: Vec::new() }
    }
}

const DESKTOP_VERSIONS: [u32; 11] = [130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];
const ES_VERSIONS: [u32; 3] = [300, 310, 320];

const ARITHMETIC: &str = "GL_EXT_shader_explicit_arithmetic_types";
const SUBGROUP_TYPES: &str = "GL_EXT_shader_subgroup_extended_types";
const SUBGROUP: &str = "GL_KHR_shader_subgroup_";

pub fn read(cx: &mut Checker, module: &ast::Module) {
    if let Some(ast::Version { number, profile, span }) = module.version {
        let es = profile == Profile::Es;
        if if es { ES_VERSIONS.contains(&number) } else { DESKTOP_VERSIONS.contains(&number) } {
            (cx.glsl.features.version, cx.glsl.features.es) = (number, es);
        } else if ES_VERSIONS.contains(&number) {
            cx.error(format!("version {number} must be written `#version {number} es`"), span);
        } else {
            let note = "the versions are 130 to 150, 330, 400 to 460, and 300 es to 320 es";
            let message = format!("GLSL {number}{} is not supported", if es { " es" } else { "" });
            cx.report(Diagnostic::error(message, span).with_note(note, None));
        }
    }
    let asked = module.extensions.iter().filter(|line| line.behavior != ExtensionBehavior::Disable);
    cx.glsl.features.extensions = asked.map(|line| line.name.name.clone()).collect();
    cx.glsl.features.extensions.sort_unstable();
    cx.glsl.features.extensions.dedup();
    let Features { es, extensions, .. } = &cx.glsl.features;
    let converts = |name: &ast::Name| {
        name.starts_with(ARITHMETIC)
            || name.starts_with(SUBGROUP_TYPES)
            || name.ends_with("_conversions")
    };
    cx.glsl.features.converts = !es || extensions.iter().any(converts);
}

impl Features {
    /// A requirement lists alternatives: `430`, `310es` and the names of extensions.
    pub fn meets(&self, requirement: &str) -> bool {
        requirement.split(' ').any(|word| match word.trim_end_matches("es").parse::<u32>() {
            Ok(version) => self.es == word.ends_with("es") && self.version >= version,
            Err(_) => word.is_empty() || self.extensions.iter().any(|asked| gives(asked, word)),
        })
    }
}

fn gives(asked: &str, wanted: &str) -> bool {
    asked == wanted
        || asked == "all"
        || (asked == ARITHMETIC && wanted.starts_with(ARITHMETIC))
        || asked
            .strip_prefix(SUBGROUP_TYPES)
            .is_some_and(|ty| wanted.strip_prefix(ARITHMETIC) == Some(ty))
        || (asked.starts_with(SUBGROUP) && wanted.strip_prefix(SUBGROUP) == Some("basic"))
}

/// Reports that `what` needs a version or an extension, unless the shader meets `requirement`.
pub fn require(cx: &mut Checker, requirement: &str, what: &str, span: Span) {
    if cx.glsl.features.meets(requirement) {
        return;
    }
    let es = cx.glsl.features.es;
    let words = || requirement.split(' ');
    let version = words().find(|word| !word.starts_with("GL_") && word.ends_with("es") == es);
    let extension = words().find(|word| word.starts_with("GL_") && !(es && word.contains("_ARB_")));
    let version = version.map(|version| format!("`#version {}`", version.replace("es", " es")));
    let extension = extension.map(|name| format!("`#extension {name} : enable`"));
    let ways: Vec<String> = version.into_iter().chain(extension).collect();
    let message = match ways.is_empty() {
        true => format!("`{what}` is not part of {}", if es { "GLSL ES" } else { "desktop GLSL" }),
        false => format!("`{what}` needs {}", ways.join(" or ")),
    };
    cx.error(message, span);
}
