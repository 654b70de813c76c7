//! texture scene 16 16
//! run paint 2 2
//! run measure 1 painted=scene
//! show scene
//! expect sun = 12

@group(0) @binding(0) var scene: texture_storage_2d<rgba16float, write>;
@group(0) @binding(1) var painted: texture_2d<f32>;
@group(0) @binding(2) var<storage, read_write> sun: f32;

const SUN = vec2u(10, 5);

@compute @workgroup_size(8, 8)
fn paint(@builtin(global_invocation_id) id: vec3u) {
  let offset = vec2f(id.xy) - vec2f(SUN);
  let brightness = 12.0 / (1.0 + dot(offset, offset));
  textureStore(scene, id.xy, vec4f(brightness * vec3f(1, 0.75, 0.5), 1));
}

@compute @workgroup_size(1)
fn measure() {
  sun = textureLoad(painted, SUN, 0).r;
}
