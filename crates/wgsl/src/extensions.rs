//! What `enable` and `requires` can name.

use crate::report::Report;
use crate::syntax::ast::{Directive, Name};
use shaderlens_model::{Diagnostic, Severity, Span, suggest};

const STANDARD: [&str; 7] = [
    "atomic_vec2u_min_max",
    "clip_distances",
    "dual_source_blending",
    "f16",
    "primitive_index",
    "subgroup_size_control",
    "subgroups",
];
/// Chrome once had these. What they enabled needs no directive of its own now.
const RETIRED: [&str; 3] =
    ["subgroups_f16", "chromium_experimental_subgroups", "chromium_experimental_dp4a"];
const WGPU: [&str; 5] =
    ["draw_index", "wgpu_binding_array", "wgpu_debug_printf", "wgpu_f64", "wgpu_int16"];
/// wgpu's too, with stages and types that the tree lacks.
const LEFT_TO_NAGA: [&str; 7] = [
    "wgpu_cooperative_matrix",
    "wgpu_mesh_shader",
    "wgpu_per_vertex",
    "wgpu_ray_query",
    "wgpu_ray_query_vertex_return",
    "wgpu_ray_tracing_invocation_reorder",
    "wgpu_ray_tracing_pipeline",
];
const LANGUAGE_FEATURES: [&str; 14] = [
    "buffer_view",
    "fragment_depth",
    "immediate_address_space",
    "linear_indexing",
    "packed_4x8_integer_dot_product",
    "pointer_composite_access",
    "readonly_and_readwrite_storage_textures",
    "subgroup_id",
    "subgroup_uniformity",
    "swizzle_assignment",
    "texture_and_sampler_let",
    "texture_formats_tier1",
    "uniform_buffer_standard_layout",
    "unrestricted_pointer_parameters",
];

#[derive(Default)]
pub struct Extensions {
    enabled: Vec<&'static str>,
    /// What has had its note that browsers lack it.
    noted: Vec<String>,
}

impl Extensions {
    pub fn enable(&mut self, Name { text, span }: Name, report: &mut Report) {
        let known = || STANDARD.into_iter().chain(WGPU).chain(LEFT_TO_NAGA);
        if RETIRED.contains(&text) {
            let message = format!("`{text}` is retired and has no effect");
            return report.add(Diagnostic::new(Severity::Note, message, span));
        }
        match known().find(|name| *name == text) {
            Some(name) if !self.has(name) => self.enabled.push(name),
            Some(_) => {}
            None if LANGUAGE_FEATURES.contains(&text) => {
                report.error(format!("`{text}` is named with `requires`, not `enable`"), span);
            }
            None => {
                report.error(format!("unknown extension `{text}`{}", suggest(text, known())), span);
            }
        }
        if WGPU.contains(&text) {
            self.note_wgpu(text, span, report);
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.enabled.contains(&name)
    }

    /// Reports the first use of an extension that is not enabled.
    pub fn need(&mut self, name: &'static str, user: &str, span: Span, report: &mut Report) {
        if self.has(name) {
            return;
        }
        self.enabled.push(name);
        let message = format!("`{user}` needs `enable {name};` at the top of the shader");
        report.add(match name {
            // wgpu has never asked for it.
            "subgroups" => Diagnostic::warning(message + ", or browsers will refuse it", span),
            _ => Diagnostic::error(message, span),
        });
    }

    pub fn note_wgpu(&mut self, what: &str, span: Span, report: &mut Report) {
        if !self.noted.iter().any(|noted| noted == what) {
            self.noted.push(what.into());
            report.add(wgpu_note(what, span));
        }
    }
}

fn wgpu_note(what: &str, span: Span) -> Diagnostic {
    Diagnostic::new(Severity::Note, format!("`{what}` is wgpu's own, and browsers lack it"), span)
}

pub fn require(Name { text, span }: Name, report: &mut Report) {
    if STANDARD.contains(&text) {
        report.error(format!("`{text}` is named with `enable`, not `requires`"), span);
    } else if !LANGUAGE_FEATURES.contains(&text) {
        let advice = suggest(text, LANGUAGE_FEATURES);
        report.error(format!("unknown language feature `{text}`{advice}"), span);
    }
}

fn enables<'d, 'a>(all: &'d [Directive<'a>]) -> impl Iterator<Item = (&'d [Name<'a>], Span)> {
    all.iter().filter_map(|directive| match directive {
        Directive::Enable(names, span) => Some((&names[..], *span)),
        _ => None,
    })
}

/// A note on the first extension that only naga can read, if one is enabled.
pub fn left_to_naga(directives: &[Directive]) -> Option<Diagnostic> {
    let mut names = enables(directives).flat_map(|(names, _)| names);
    names.find(|name| LEFT_TO_NAGA.contains(&name.text)).map(|name| wgpu_note(name.text, name.span))
}

pub fn blank_retired(text: &str, directives: &[Directive]) -> String {
    let mut text = text.to_owned();
    let mut blank = |span: Span| {
        let space = |byte| if matches!(byte, b'\n' | b'\r') { char::from(byte) } else { ' ' };
        let spaces: String = text[span.range()].bytes().map(space).collect();
        text.replace_range(span.range(), &spaces);
    };
    let is_retired = |name: &Name| RETIRED.contains(&name.text);
    for (names, whole) in enables(directives) {
        if names.iter().all(is_retired) {
            blank(whole);
            continue;
        }
        for (index, name) in names.iter().enumerate().filter(|(_, name)| is_retired(name)) {
            let end = names.get(index + 1).map_or(whole.end - 1, |next| next.span.start);
            blank(Span::new(name.span.start, end));
        }
    }
    text
}
