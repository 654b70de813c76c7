// shaderlens compile wgsl-return-value.wgsl -t hlsl  => should say that main returns nothing
@compute @workgroup_size(1) fn main() { return 1; }
