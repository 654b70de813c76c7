// The Mandelbrot set with smooth colours. Drag the slider to zoom in.
//! texture picture 384 288
//! set view.centre = -0.7436, 0.1318
//! set view.zoom = 0
//! slider view.zoom 0 12
//! run main 48 36
//! show picture

override ITERATIONS = 200;

struct View { centre: vec2f, zoom: f32 }

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var picture: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let size = vec2f(textureDimensions(picture));
  let c = view.centre + (vec2f(id.xy) - 0.5 * size) / size.y * 2.6 * exp2(-view.zoom);
  var z = vec2f(0);
  var colour = vec3f(0);
  for (var n = 0; n < ITERATIONS; n++) {
    z = vec2f(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
    if dot(z, z) > 256.0 {
      let escape = f32(n) + 4.0 - log2(log2(dot(z, z)));
      colour = 0.5 + 0.5 * cos(escape * 0.15 + vec3f(3.0, 3.6, 4.0));
      break;
    }
  }
  textureStore(picture, id.xy, vec4f(colour, 1));
}
