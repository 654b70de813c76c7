// Conway's Game of Life on a torus. Hold the mouse down to sow cells.
//! buffer src 128 * 128 = rand(1, 0, 2)
//! buffer dst 128 * 128
//! frame
//!   set brush.at = mouse.x, mouse.y
//!   set brush.down = mouse.down
//!   run main 16 16
//!   swap src dst
//! end
//! show src grid 128

const SIZE = 128u;

struct Brush { at: vec2f, down: u32 }

@group(0) @binding(0) var<storage, read> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;
@group(0) @binding(2) var<uniform> brush: Brush;

fn index(cell: vec2u) -> u32 {
  return (cell.y % SIZE) * SIZE + cell.x % SIZE;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let alive = src[index(id.xy)];
  var block = 0u;
  for (var y = 0u; y < 3u; y++) {
    for (var x = 0u; x < 3u; x++) {
      block += src[index(id.xy + vec2u(x, y) + SIZE - 1u)];
    }
  }
  let neighbours = block - alive;
  let sown = brush.down != 0u && distance(vec2f(id.xy), brush.at) < 3.0;
  dst[index(id.xy)] = u32(sown || neighbours == 3u || (neighbours == 2u && alive == 1u));
}
