// A disc of stars around a heavy centre. Every star pulls on every other.
//! buffer src 512
//! buffer dst 512
//! texture sky 256 256
//! set params.dt = 0.004
//! slider params.dt 0 0.01
//! run seed 8
//! swap src dst
//! frame
//!   run advance 8
//!   swap src dst
//!   run splat 8
//!   run draw 32 32
//! end
//! show sky

const SIZE = 256;
const CENTRE_MASS = 1.0;

struct Star { position: vec2f, velocity: vec2f, mass: f32 }
struct Params { dt: f32 }

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> src: array<Star>;
@group(0) @binding(2) var<storage, read_write> dst: array<Star>;
@group(0) @binding(3) var<storage, read_write> light: array<atomic<u32>, SIZE * SIZE>;
@group(0) @binding(4) var sky: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(64)
fn seed(@builtin(global_invocation_id) id: vec3u) {
  let radius = 0.15 + 0.7 * f32(id.x) / f32(arrayLength(&dst));
  let angle = 6.2831853 * fract(f32(id.x) * 0.618034);
  let out = vec2f(cos(angle), sin(angle));
  dst[id.x] = Star(out * radius, vec2f(-out.y, out.x) * sqrt(CENTRE_MASS / radius), 0.0002);
}

// Softened, so that a close pass does not fling a star away.
fn pull(towards: vec2f, mass: f32) -> vec2f {
  let inverse = inverseSqrt(dot(towards, towards) + 0.001);
  return towards * (mass * inverse * inverse * inverse);
}

@compute @workgroup_size(64)
fn advance(@builtin(global_invocation_id) id: vec3u) {
  var star = src[id.x];
  var acceleration = pull(-star.position, CENTRE_MASS);
  for (var other = 0u; other < arrayLength(&src); other++) {
    acceleration += pull(src[other].position - star.position, src[other].mass);
  }
  star.velocity += acceleration * params.dt;
  star.position += star.velocity * params.dt;
  dst[id.x] = star;
}

// Two stars may land on one pixel, so light is added atomically.
@compute @workgroup_size(64)
fn splat(@builtin(global_invocation_id) id: vec3u) {
  let pixel = vec2i((src[id.x].position * 0.5 + 0.5) * SIZE);
  if all(pixel >= vec2i(0)) && all(pixel < vec2i(SIZE)) {
    atomicAdd(&light[pixel.y * SIZE + pixel.x], 1000u);
  }
}

@compute @workgroup_size(8, 8)
fn draw(@builtin(global_invocation_id) id: vec3u) {
  let index = id.y * SIZE + id.x;
  let amount = atomicLoad(&light[index]);
  atomicStore(&light[index], amount * 7u / 8u);
  let colour = 1.0 - exp(-f32(amount) * vec3f(0.0012, 0.0018, 0.004));
  textureStore(sky, id.xy, vec4f(colour + vec3f(0.01, 0.01, 0.04), 1));
}
