// shaderlens compile wgsl-arraylength.wgsl -t hlsl  => should say that arrayLength needs `&o`
@group(0) @binding(0) var<storage, read_write> o: array<u32>;
@compute @workgroup_size(1) fn main() { o[0] = arrayLength(o); }
