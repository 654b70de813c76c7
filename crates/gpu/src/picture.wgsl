// `picture.rs` puts SHADES before this, and its `Encoding` gives the cases of `numbers`.

// `start` and `stride` count words. With no channels the first number is shaded.
struct Cells { start: u32, stride: u32, count: u32, width: u32, encoding: u32, channels: u32 }

@group(0) @binding(0) var<uniform> cells: Cells;
@group(0) @binding(1) var<storage> words: array<u32>;
@group(0) @binding(2) var<storage, read_write> range: vec2f;
@group(0) @binding(3) var image: texture_2d<f32>;

var<workgroup> ranges: array<vec2f, 64>;

fn numbers(cell: u32) -> vec3f {
  let at = cells.start + cell * cells.stride;
  switch cells.encoding {
    case 0u: { return bitcast<vec3f>(vec3u(words[at], words[at + 1], words[at + 2])); }
    case 1u: { return vec3f(f32(words[at])); }
    case 2u: { return vec3f(f32(i32(words[at]))); }
    case 3u: { return unpack4x8unorm(words[at]).rgb; }
    default: { return vec3f(unpack2x16float(words[at]), unpack2x16float(words[at + 1]).x); }
  }
}

fn is_finite(values: vec3f) -> bool {
  return all((bitcast<vec3u>(values) & vec3u(0x7f800000u)) != vec3u(0x7f800000u));
}

fn cover(a: vec2f, b: vec2f) -> vec2f {
  return vec2f(min(a.x, b.x), max(a.y, b.y));
}

@compute @workgroup_size(64)
fn measure(@builtin(local_invocation_index) lane: u32) {
  var seen = vec2f(0x1.fffffep127, -0x1.fffffep127);
  for (var cell = lane; cell < cells.count; cell += 64u) {
    let value = numbers(cell).xxx;
    if is_finite(value) { seen = cover(seen, value.xy); }
  }
  ranges[lane] = seen;
  workgroupBarrier();
  if lane == 0u {
    for (var other = 1; other < 64; other++) { seen = cover(seen, ranges[other]); }
    range = seen;
  }
}

fn colour(values: vec3f) -> vec4f {
  let used = select(values, values.xxx, cells.channels <= 1u);
  return vec4f(select(vec3f(1, 0, 1), used, is_finite(used)), 1);
}

@fragment
fn from_buffer(@builtin(position) at: vec4f) -> @location(0) vec4f {
  let cell = u32(at.y) * cells.width + u32(at.x);
  if cell >= cells.count { return vec4f(0); }
  let values = numbers(cell);
  if cells.channels > 0u || !is_finite(values.xxx) { return colour(values); }
  let place = select(0, 4 * (values.x - range.x) / (range.y - range.x), range.y > range.x);
  let below = min(u32(place), 3u);
  return vec4f(mix(SHADES[below], SHADES[below + 1], place - f32(below)) / 255, 1);
}

@fragment
fn from_texture(@builtin(position) at: vec4f) -> @location(0) vec4f {
  return colour(textureLoad(image, vec2u(at.xy), 0).rgb);
}
