//! One shader, in any language and at any length: lights that each scatter over a few steps.

use shaderlens_model::Language;

#[derive(Clone, Copy, Debug)]
pub enum Form {
    /// A function for each light.
    Functions,
    /// Every light in `main`.
    Statements,
}

const WGSL: [&str; 3] = [
    "struct Light { position: vec3f, radius: f32, colour: vec4f }
@group(0) @binding(0) var<storage, read> lights: array<Light>;
@group(0) @binding(1) var<storage, read_write> results: array<vec4f>;
",
    "fn light#(place: vec3f, seed: u32) -> vec3f {
  var total = vec3f(0.0);
",
    "@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let place = vec3f(id) * 0.125;
  let seed = id.x * 41u;
  var total = vec3f(0.0);
",
];

const HLSL: [&str; 3] = [
    "struct Light { float3 position; float radius; float4 colour; };
[[vk::binding(0)]] StructuredBuffer<Light> lights;
[[vk::binding(1)]] RWStructuredBuffer<float4> results;
",
    "float3 light#(float3 place, uint seed) {
  float3 total = 0.0;
",
    "[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  float3 place = float3(id) * 0.125;
  uint seed = id.x * 41u;
  float3 total = 0.0;
",
];

const GLSL: [&str; 3] = [
    "#version 450
struct Light { vec3 position; float radius; vec4 colour; };
layout(binding = 0) readonly buffer Lights { Light lights[]; };
layout(binding = 1) buffer Results { vec4 results[]; };
",
    "vec3 light#(vec3 place, uint seed) {
  vec3 total = vec3(0.0);
",
    "layout(local_size_x = 64) in;
void main() {
  uvec3 id = gl_GlobalInvocationID;
  vec3 place = vec3(id) * 0.125;
  uint seed = id.x * 41u;
  vec3 total = vec3(0.0);
",
];

/// In HLSL, which the other languages respell.
const LIGHT: &str = "  for (uint n = 0u; n < 4u; n++) {
    Light light = lights[(seed + n * #u) & 255u];
    float3 towards = light.position - place * #.5;
    float gap = max(length(towards), 0.001);
    if (gap < light.radius) {
      float fade = smoothstep(0.0, light.radius, gap);
      total += lerp(light.colour.rgb, total, fade) * exp(-gap);
    } else {
      total += light.colour.bgr * clamp(dot(towards, place) / gap, 0.0, 1.0);
    }
  }
";

/// Within a few lines of `lines` long.
pub fn shader(language: Language, form: Form, lines: usize) -> String {
    let ([globals, function, main], words): (_, &[_]) = match language {
        Language::Hlsl | Language::Slang => (HLSL, &[]),
        Language::Glsl => (GLSL, &[("float3", "vec3"), ("float4", "vec4"), ("lerp", "mix")]),
        Language::Wgsl => (
            WGSL,
            &[
                ("uint ", "var "),
                ("Light ", "let "),
                ("float3 ", "let "),
                ("float ", "let "),
                ("float4", "vec4f"),
                ("lerp", "mix"),
            ],
        ),
    };
    let respell =
        |text: &str| words.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to));
    let (outside, inside) = match form {
        Form::Functions => (
            format!("{function}{}  return total;\n}}\n", respell(LIGHT)),
            "  total += light#(place, seed);\n".into(),
        ),
        Form::Statements => (String::new(), respell(LIGHT)),
    };
    let lights = (lines - 10) / (outside.lines().count() + inside.lines().count());
    let repeat =
        |text: &str| (1..=lights).map(|n| text.replace('#', &n.to_string())).collect::<String>();
    let end = respell("  results[id.x] = float4(total, 1.0);\n}\n");
    format!("{globals}{}{main}{}{end}", repeat(&outside), repeat(&inside))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shader_compiles_and_has_about_its_length() {
        for language in Language::ALL {
            for form in [Form::Functions, Form::Statements] {
                let source = shader(language, form, 250);
                assert!((240..=252).contains(&source.lines().count()));
                crate::compile(&source, language).unwrap();
            }
        }
    }
}
