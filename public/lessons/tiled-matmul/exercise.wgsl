//! buffer a 32 * 32 = i
//! buffer b 32 * 32 = 2 * (i % 32 == (floor(i / 32) + 1) % 32)
//! buffer product 32 * 32
//! run main 4 4
//! show product grid 32
//! expect product = 2 * (i - i % 32 + (i + 31) % 32)

const N = 32u;
const TILE = 8u;

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> product: array<f32>;

var<workgroup> tile_a: array<array<f32, TILE>, TILE>;
var<workgroup> tile_b: array<array<f32, TILE>, TILE>;

@compute @workgroup_size(TILE, TILE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local: vec3u) {
  var sum = 0.0;
  for (var start = 0u; start < N; start += TILE) {
    tile_a[local.y][local.x] = a[id.y * N + start + local.x];
    tile_b[local.y][local.x] = b[(start + local.y) * N + id.x];
    workgroupBarrier();
    // Add this tile's share of the dot product to `sum` here.
    workgroupBarrier();
  }
  product[id.y * N + id.x] = sum;
}
