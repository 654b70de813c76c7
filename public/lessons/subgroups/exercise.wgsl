//! buffer values 256 = i + 1
//! run main 2
//! expect total = 256 * 257 / 2
enable subgroups;

@group(0) @binding(0) var<storage, read> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> total: atomic<u32>;

@compute @workgroup_size(128)
@diagnostic(off, subgroup_uniformity)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if subgroupElect() {
    atomicAdd(&total, subgroupAdd(values[id.x]));
  }
}
