//! buffer o 1
//! run first 1
//! expect o[0] = 2
@group(0) @binding(0) var<storage, read_write> o: array<u32>;
@compute @workgroup_size(1) fn first() { o[0] = 1; }
@compute @workgroup_size(1) fn second() { o[0] = 2; }
