// Lanes of a subgroup hand vectors of f16 to one another without touching memory.
// Each takes the difference to its neighbour. The last lane of every four has none, and keeps zero.
//! buffer points 16
//! buffer steps 16
//! run main 1
//! show steps
//! expect steps[1].x = 3
//! expect steps[3].x = 0
enable f16;
enable subgroups;

@group(0) @binding(0) var<storage, read_write> points: array<vec4h>;
@group(0) @binding(1) var<storage, read_write> steps: array<vec4h>;

@compute @workgroup_size(16)
fn main(@builtin(local_invocation_index) index: u32, @builtin(subgroup_invocation_id) lane: u32) {
  let t = f16(index);
  let point = vec4h(t * t, t / 3, -t, 1);
  let has_neighbour = lane % 4u != 3u;
  let next = subgroupShuffle(point, select(lane, lane + 1u, has_neighbour));
  points[index] = point;
  steps[index] = next - point;
}
