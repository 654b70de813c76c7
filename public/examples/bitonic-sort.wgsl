// A bitonic sorting network: 55 dispatches sort 1,024 keys. Lower the 11 to see it half done.
//! buffer keys 1024 = rand(1, 0, 10000)
//! for stage in 1..11
//!   for round in 0..stage
//!     set step.block = 1 << stage
//!     set step.distance = 1 << (stage - 1 - round)
//!     run compare 16
//!   end
//! end
//! run count_disorder 16
//! show keys plot
//! expect disorder = 0

struct Step { block: u32, distance: u32 }

@group(0) @binding(0) var<uniform> step: Step;
@group(0) @binding(1) var<storage, read_write> keys: array<u32>;
@group(0) @binding(2) var<storage, read_write> disorder: atomic<u32>;

@compute @workgroup_size(64)
fn compare(@builtin(global_invocation_id) id: vec3u) {
  let partner = id.x ^ step.distance;
  if partner > id.x {
    let low = min(keys[id.x], keys[partner]);
    let high = max(keys[id.x], keys[partner]);
    let ascending = (id.x & step.block) == 0u;
    keys[id.x] = select(high, low, ascending);
    keys[partner] = select(low, high, ascending);
  }
}

@compute @workgroup_size(64)
fn count_disorder(@builtin(global_invocation_id) id: vec3u) {
  if id.x > 0u && keys[id.x - 1u] > keys[id.x] {
    atomicAdd(&disorder, 1u);
  }
}
