//! Shaders that exercise the checker's features, each with its own `expect` line.

use crate::support::{Shader, project_shader};

fn holds(name: &str) {
    let shader = Shader::new(name, &project_shader(&format!("language/{name}")));
    assert!(shader.command("run --engine cpu").succeeds().stdout.contains("✓ expect"));
    shader.command("compile --target hlsl").succeeds();
}

#[test]
fn slang_generics_interfaces_and_extensions() {
    holds("generics.slang");
}

#[test]
fn slang_constructors_properties_and_subscripts() {
    holds("members.slang");
}

#[test]
fn slang_defer_errors_lambdas_and_tuples() {
    holds("control.slang");
}

#[test]
fn slang_dispatch_at_run_time() {
    holds("dispatch.slang");
}

#[test]
fn hlsl_templates_methods_and_literals() {
    holds("templates.hlsl");
}

#[test]
fn glsl_constructors_and_constant_expressions() {
    holds("constants.comp");
}
