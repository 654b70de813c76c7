//! buffer history 16 * 5
//! run main 1
//! show history grid 16

@group(0) @binding(0) var<storage, read_write> history: array<u32>;

// Each round has a row of its own to write, so one barrier a round is enough.
@compute @workgroup_size(16)
fn main(@builtin(local_invocation_index) index: u32) {
  history[index] = 1u;
  for (var round = 0u; round < 4u; round++) {
    storageBarrier();
    let here = round * 16u + index;
    var total = history[here];
    if index >= 1u << round {
      total += history[here - (1u << round)];
    }
    history[here + 16u] = total;
  }
}
