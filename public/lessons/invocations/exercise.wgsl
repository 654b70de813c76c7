//! buffer squares 32
//! run main 4
//! expect squares[7] = 49
//! expect squares[8] = 64
//! expect squares[31] = 961

@group(0) @binding(0) var<storage, read_write> squares: array<u32>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_id) id: vec3u) {
  squares[id.x] = id.x * id.x;
}
