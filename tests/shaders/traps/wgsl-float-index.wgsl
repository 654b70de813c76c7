// shaderlens compile wgsl-float-index.wgsl -t hlsl  => should say that an index must be an integer, not f32
@group(0) @binding(0) var<storage, read_write> o: array<f32>;
@compute @workgroup_size(1) fn main() { o[o[0]] = 1.0; }
