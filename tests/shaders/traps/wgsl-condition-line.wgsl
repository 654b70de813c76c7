// shaderlens compile wgsl-condition-line.wgsl -t hlsl  => should point at the `if` on line 5
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
  let x = id.x;
  let y = id.y;
  if x {}
}
