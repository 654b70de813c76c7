// A histogram of sums of three random bytes. Each workgroup counts in its own memory first,
// so the shared bins take 96 atomic additions from it instead of 256.
//! buffer samples 65536 = rand(1, 0, 16777216)
//! run main 65536 / 256
//! show bins plot

const BINS = 96u;

@group(0) @binding(0) var<storage, read> samples: array<u32>;
@group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>, BINS>;

var<workgroup> counts: array<atomic<u32>, BINS>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
  let sample = samples[id.x];
  let sum = (sample & 255u) + ((sample >> 8u) & 255u) + (sample >> 16u);
  atomicAdd(&counts[sum / 8u], 1u);
  workgroupBarrier();
  if local < BINS {
    atomicAdd(&bins[local], atomicLoad(&counts[local]));
  }
}
