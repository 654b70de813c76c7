// The top half went through 8 bits a channel, the bottom half through 16-bit floats.
//! texture bytes 256 1
//! texture halves 256 1
//! texture picture 256 64
//! run store 4
//! run brighten 32 8 from_bytes=bytes from_halves=halves
//! show picture

@group(0) @binding(0) var bytes: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(1) var halves: texture_storage_2d<rgba16float, write>;
@group(0) @binding(2) var from_bytes: texture_2d<f32>;
@group(0) @binding(3) var from_halves: texture_2d<f32>;
@group(0) @binding(4) var picture: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(64)
fn store(@builtin(global_invocation_id) id: vec3u) {
  let dark = vec4f(vec3f(f32(id.x) / 256.0 / 32.0), 1);
  textureStore(bytes, id.xy, dark);
  textureStore(halves, id.xy, dark);
}

@compute @workgroup_size(8, 8)
fn brighten(@builtin(global_invocation_id) id: vec3u) {
  let at = vec2u(id.x, 0);
  let dark = select(textureLoad(from_halves, at, 0), textureLoad(from_bytes, at, 0), id.y < 32u);
  textureStore(picture, id.xy, vec4f(dark.rgb * 32.0, 1));
}
