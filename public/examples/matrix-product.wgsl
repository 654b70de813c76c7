// A tiled matrix product. The columns of `a` and the rows of `b` are waves, so the product is
// an interference pattern.
//! buffer a 128 * 128 = sin(floor(i / 128) * (i % 128) / 400)
//! buffer b 128 * 128 = cos((i % 128) / 9 - floor(i / 128) * (i % 128) / 300)
//! buffer product 128 * 128
//! run main 8 8
//! show product grid 128

const N = 128u;
const TILE = 16u;

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> product: array<f32>;

var<workgroup> tile_a: array<f32, TILE * TILE>;
var<workgroup> tile_b: array<f32, TILE * TILE>;

@compute @workgroup_size(TILE, TILE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local: vec3u) {
  var sum = 0.0;
  for (var start = 0u; start < N; start += TILE) {
    tile_a[local.y * TILE + local.x] = a[id.y * N + start + local.x];
    tile_b[local.y * TILE + local.x] = b[(start + local.y) * N + id.x];
    workgroupBarrier();
    for (var k = 0u; k < TILE; k++) {
      sum += tile_a[local.y * TILE + k] * tile_b[k * TILE + local.x];
    }
    workgroupBarrier();
  }
  product[id.y * N + id.x] = sum;
}
