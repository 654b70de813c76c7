//! buffer ids 32
//! run main 4
//! show ids

struct Ids { group: u32, local: u32, global: u32 }

@group(0) @binding(0) var<storage, read_write> ids: array<Ids>;

@compute @workgroup_size(8)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(local_invocation_id) local: vec3u,
  @builtin(global_invocation_id) global: vec3u,
) {
  ids[global.x] = Ids(group.x, local.x, global.x);
}
