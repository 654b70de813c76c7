// Row r shows how many lanes of each invocation's subgroup were still looping in round r.
//! buffer counts 64 * 16
//! run main 1
//! show counts grid 64
enable subgroups;
diagnostic(off, subgroup_uniformity);

@group(0) @binding(0) var<storage, read_write> counts: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) index: u32) {
  for (var round = 0u; round <= index * 7u % 16u; round++) {
    counts[round * 64u + index] = subgroupAdd(1u);
  }
}
