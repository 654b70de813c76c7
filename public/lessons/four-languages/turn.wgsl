//! buffer points 4 = 1, 2, 3, 4, 5, 6, 7, 8
//! run main 1
//! expect points = -2, 1, -4, 3, -6, 5, -8, 7

@group(0) @binding(0) var<storage, read_write> points: array<vec2f>;

@compute @workgroup_size(4)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let turn = mat2x2f(0, 1, -1, 0);
  points[id.x] = turn * points[id.x];
}
