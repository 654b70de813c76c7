//! run main 30
//! expect count = 1000

@group(0) @binding(0) var<storage, read_write> count: u32;

@compute @workgroup_size(100)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x % 3u == 0u {
    count += 1u;
  }
}
