//! buffer memory 64
//! run main 1 particles=memory
//! expect fits = 8

struct Particle {
  position: vec3f,
  mass: f32,
  velocity: vec3f,
  charge: f32,
}

@group(0) @binding(0) var<storage, read> particles: array<Particle>;
@group(0) @binding(1) var<storage, read_write> fits: u32;
// 64 words, which the run line binds in place of `particles`.
@group(0) @binding(2) var<storage, read> memory: array<u32>;

@compute @workgroup_size(1)
fn main() {
  fits = arrayLength(&particles);
}
