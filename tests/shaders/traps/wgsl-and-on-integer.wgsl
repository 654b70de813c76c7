// shaderlens compile wgsl-and-on-integer.wgsl -t hlsl  => should say at line 3 that there is no `&&` for u32 and bool
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x && id.y > 0u {}
}
