// Gray-Scott reaction-diffusion. Small moves of the sliders give spots, stripes or mazes.
//! buffer src 128 * 128
//! buffer dst 128 * 128
//! texture picture 128 128
//! set rates.feed = 0.037
//! set rates.kill = 0.06
//! slider rates.feed 0.01 0.07
//! slider rates.kill 0.05 0.07
//! run seed 16 16
//! swap src dst
//! frame
//!   for step in 0..12
//!     run react 16 16
//!     swap src dst
//!   end
//!   run draw 16 16
//! end
//! show picture

const SIZE = 128;

struct Rates { feed: f32, kill: f32 }

@group(0) @binding(0) var<uniform> rates: Rates;
// x is the food, y is what eats it.
@group(0) @binding(1) var<storage, read> src: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> dst: array<vec2f>;
@group(0) @binding(3) var picture: texture_storage_2d<rgba8unorm, write>;

fn at(cell: vec2i) -> vec2f {
  let wrapped = (cell + SIZE) % SIZE;
  return src[wrapped.y * SIZE + wrapped.x];
}

@compute @workgroup_size(8, 8)
fn seed(@builtin(global_invocation_id) id: vec3u) {
  let block = id.xy / 6u;
  let seeded = (block.x * block.x * 7u + block.y * 13u + block.x * block.y) % 23u == 0u;
  dst[id.y * SIZE + id.x] = select(vec2f(1, 0), vec2f(0.5, 0.5), seeded);
}

@compute @workgroup_size(8, 8)
fn react(@builtin(global_invocation_id) id: vec3u) {
  let cell = vec2i(id.xy);
  let here = at(cell);
  let around = at(cell + vec2i(1, 0)) + at(cell - vec2i(1, 0)) + at(cell + vec2i(0, 1)) + at(cell - vec2i(0, 1));
  let diffusion = vec2f(0.2, 0.1) * (around - 4.0 * here);
  let eaten = here.x * here.y * here.y;
  let reaction = vec2f(rates.feed * (1.0 - here.x) - eaten, eaten - (rates.feed + rates.kill) * here.y);
  dst[id.y * SIZE + id.x] = here + diffusion + reaction;
}

@compute @workgroup_size(8, 8)
fn draw(@builtin(global_invocation_id) id: vec3u) {
  let amount = smoothstep(0.05, 0.35, at(vec2i(id.xy)).y);
  textureStore(picture, id.xy, vec4f(mix(vec3f(0.04, 0.1, 0.2), vec3f(1.0, 0.8, 0.45), amount), 1));
}
