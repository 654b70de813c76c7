//! Directives, attributes and built-ins that Chrome has and naga's parser lacks.

use super::patched::Edit;
use super::tokens::Tokens;
use naga::diagnostic_filter::{DiagnosticFilter, DiagnosticFilterNode, FilterableTriggeringRule};
use naga::diagnostic_filter::{Severity as FilterSeverity, StandardFilterableTriggeringRule};
use naga::{Binding, BuiltIn, ConservativeDepth, EarlyDepthTest, Module, TypeInner};
use shaderlens_model::{Diagnostic, Severity, Span};

/// Chrome once had these. What they enabled needs no directive of its own now.
const RETIRED: [&str; 3] =
    ["subgroups_f16", "chromium_experimental_subgroups", "chromium_experimental_dp4a"];
const UNSUPPORTED: [&str; 2] = ["subgroup_size_control", "atomic_vec2u_min_max"];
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
const ELECT: &str = "\nfn subgroupElect() -> bool { return subgroupExclusiveAdd(1u) == 0u; }";

/// What was taken out of the text, and is put into the module after parsing.
#[derive(Default)]
pub struct Extensions {
    pub edits: Vec<Edit>,
    pub notes: Vec<Diagnostic>,
    /// `vertex_index` and `instance_index` stand for the linear indices in compute shaders.
    pub linear_indexing: bool,
    pub buffer_views: bool,
    filters_statements: bool,
    /// Each depth mode, by the name of the function or struct that it is in.
    depth_modes: Vec<(String, ConservativeDepth)>,
}

impl Extensions {
    pub fn find(tokens: &Tokens) -> Self {
        let mut found = Self::default();
        found.edits = blank_directives(tokens, &mut |directive, name| {
            let text = tokens.text(name);
            if directive == "enable" && RETIRED.contains(&text) {
                let message = format!("`{text}` is retired and has no effect");
                found.notes.push(Diagnostic::new(Severity::Note, message, tokens.span(name)));
                return true;
            }
            match directive {
                "enable" => text == "subgroups" || UNSUPPORTED.contains(&text),
                _ => LANGUAGE_FEATURES.contains(&text),
            }
        });
        let (mut owner, mut block_end) = ("", 0);
        let (mut elects, mut declares_elect) = (false, false);
        for index in tokens.indices() {
            match (tokens.before(index), tokens.text(index)) {
                ("fn" | "struct", name) => {
                    owner = name;
                    declares_elect |= name == "subgroupElect";
                }
                (_, "{") => block_end = block_end.max(tokens.partner(index)),
                (_, "subgroupElect") => elects = true,
                ("@", "diagnostic") => {
                    let close = tokens.partner(index + 1);
                    if index < block_end || tokens.text(close + 1) == "{" {
                        found.filters_statements = true;
                        found
                            .edits
                            .push(Edit::blank(tokens.source, tokens.span_of(index - 1..close + 1)));
                    }
                }
                ("@", "builtin") => found.built_in(tokens, index + 2, owner),
                // `a--b` subtracts a negated `b`.
                ("-", "-")
                    if tokens.touches_previous(index)
                        && !matches!(tokens.text(index + 1), ";" | ")")
                        && tokens.span(index).end <= tokens.span(index + 1).start
                        && !tokens.source
                            [tokens.span(index).to(tokens.span(index + 1)).range()]
                        .contains('\n') =>
                {
                    found.edits.push(Edit::insert(tokens.span(index).start, " "));
                }
                _ => {}
            }
        }
        if elects && !declares_elect {
            found.edits.push(Edit::insert(tokens.source.len() as u32, ELECT));
        }
        found
    }

    fn built_in(&mut self, tokens: &Tokens, name: usize, owner: &str) {
        let stand_in = match (tokens.text(name), tokens.text(name + 2)) {
            ("global_invocation_index", _) => "vertex_index",
            ("workgroup_index", _) => "instance_index",
            ("frag_depth", mode @ ("less" | "greater")) => {
                let mode = match mode {
                    "less" => ConservativeDepth::LessEqual,
                    _ => ConservativeDepth::GreaterEqual,
                };
                self.depth_modes.push((owner.to_owned(), mode));
                self.edits.push(Edit::blank(tokens.source, tokens.span_of(name + 1..name + 3)));
                return;
            }
            _ => return,
        };
        self.linear_indexing = true;
        self.edits.push(Edit::replace(tokens.span(name), stand_in));
    }

    pub fn restore(&self, module: &mut Module) {
        for entry in &mut module.entry_points {
            let Some(result) = &entry.function.result else { continue };
            let ty = &module.types[result.ty];
            let owner = match (&result.binding, &ty.inner) {
                (Some(Binding::BuiltIn(BuiltIn::FragDepth)), _) => Some(&entry.name),
                (_, TypeInner::Struct { .. }) => ty.name.as_ref(),
                _ => None,
            };
            if let Some(&(_, conservative)) =
                self.depth_modes.iter().find(|it| Some(&it.0) == owner)
            {
                entry.early_depth_test = Some(EarlyDepthTest::Allow { conservative });
            }
        }
        if self.filters_statements {
            // naga has filters only for whole functions and modules, so this one is widened.
            let rule = StandardFilterableTriggeringRule::DerivativeUniformity;
            let inner = DiagnosticFilter {
                new_severity: FilterSeverity::Off,
                triggering_rule: FilterableTriggeringRule::Standard(rule),
            };
            let node = DiagnosticFilterNode { inner, parent: module.diagnostic_filter_leaf };
            module.diagnostic_filter_leaf =
                Some(module.diagnostic_filters.append(node, naga::Span::UNDEFINED));
        }
    }
}

/// Blanks the retired extensions, which Chrome refuses.
pub fn blank_retired(tokens: &Tokens) -> Vec<Edit> {
    blank_directives(tokens, &mut |_, name| RETIRED.contains(&tokens.text(name)))
}

/// Blanks the chosen names in `enable` and `requires` directives, and a directive left empty.
fn blank_directives(tokens: &Tokens, chosen: &mut dyn FnMut(&str, usize) -> bool) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut start = 0;
    while let directive @ ("enable" | "requires" | "diagnostic") = tokens.text(start) {
        let end = tokens.find(start, &[";"]);
        if directive != "diagnostic" && tokens.text(end) == ";" {
            let names = (start + 1..end).step_by(2);
            let blanked: Vec<_> = names.clone().filter(|&name| chosen(directive, name)).collect();
            let blank = |range| Edit::blank(tokens.source, tokens.span_of(range));
            if !blanked.is_empty() && blanked.len() == names.len() {
                edits.push(blank(start..end + 1));
            } else {
                edits.extend(blanked.into_iter().map(|name| blank(name..(name + 2).min(end))));
            }
        }
        start = end + 1;
    }
    edits
}

/// Names the feature behind a parse error, where it is one that Chrome has and we lack.
pub fn unsupported_feature(tokens: &Tokens, span: Span) -> Option<String> {
    let first = tokens.within(span).start;
    let feature = tokens.statement(first).find_map(|index| {
        Some(match tokens.text(index) {
            "buffer" if index == first && matches!(tokens.before(index), ":" | ",") => {
                "buffer_view"
            }
            _ if tokens.text(index + 1) == ":" || tokens.before(index) == "." => return None,
            "bufferView" | "bufferArrayView" | "bufferLength" => "buffer_view",
            "subgroup_size" if tokens.before(index) == "@" => "subgroup_size_control",
            "atomicStoreMin" | "atomicStoreMax" => "atomic_vec2u_min_max",
            "texel_buffer" => "texel_buffers",
            _ => return None,
        })
    })?;
    Some(format!(
        "this use of the WGSL feature `{feature}` cannot be translated; only a browser can run this"
    ))
}
