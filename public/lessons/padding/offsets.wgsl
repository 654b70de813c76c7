//! buffer lights 3
//! run main 1

struct Light { enabled: u32, colour: vec3f, direction: vec2f }

@group(0) @binding(0) var<storage, read_write> lights: array<Light>;

@compute @workgroup_size(3)
fn main(@builtin(local_invocation_index) index: u32) {
  lights[index] = Light(1, vec3f(1, 0.5, 0.25) * f32(index), vec2f(0, -1));
}
