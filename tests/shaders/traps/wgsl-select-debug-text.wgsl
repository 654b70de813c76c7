// shaderlens compile wgsl-select-debug-text.wgsl -t hlsl  => should name the type as u32
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { let a = select(1u, 2u, id.x); }
