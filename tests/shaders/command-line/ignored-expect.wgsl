//! buffer o 1
@group(0) @binding(0) var<storage, read_write> o: array<u32>;
@compute @workgroup_size(1) fn main() { o[0] = 1; } //! expect o[0] = 2
//! Expect o[0] = 3
