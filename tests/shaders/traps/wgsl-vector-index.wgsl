// shaderlens compile wgsl-vector-index.wgsl -t hlsl  => should point at line 3
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
  let a = id[3];
}
