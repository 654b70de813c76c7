// shaderlens compile wgsl-index-scalar.wgsl -t hlsl  => should say at 4:11 that a u32 cannot be indexed
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
  let x = id.x;
  let a = x[0];
}
