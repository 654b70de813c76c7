//! The compiler as its callers see it: text in, diagnostics or text out.

mod accepted;
mod declarations;
mod line_maps;
mod other_targets;
mod output_limits;
mod slips;
mod support;
mod wgsl_input;
mod wgsl_layout;
mod wgsl_limits;
