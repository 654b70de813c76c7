//! buffer values 64 = i + 1
//! buffer kept 12
//! run main 1
//! show kept
//! expect kept = 5 * (i + 1)

@group(0) @binding(0) var<storage, read> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> kept: array<u32>;

var<workgroup> totals: array<u32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) index: u32) {
  let keep = values[index] % 5u == 0u;
  totals[index] = u32(keep);
  workgroupBarrier();

  for (var reach = 1u; reach < 64u; reach *= 2u) {
    var earlier = 0u;
    if index >= reach {
      earlier = totals[index - reach];
    }
    workgroupBarrier();
    totals[index] += earlier;
    workgroupBarrier();
  }

  // Store the values to keep here.
}
