// Edit anything: the panes follow as you type. The //! lines set up the run.
//! texture image 256 256
//! set params.re = -0.79
//! set params.im = 0.15
//! run main 32 32
//! show image

struct Params { re: f32, im: f32 }

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var image: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var z = (vec2f(id.xy) / vec2f(textureDimensions(image)) - 0.5) * 3.0;
  var steps = 0;
  while steps < 128 && dot(z, z) < 4.0 {
    z = vec2f(z.x * z.x - z.y * z.y + params.re, 2.0 * z.x * z.y + params.im);
    steps++;
  }
  let glow = sqrt(f32(steps) / 128.0);
  let colour = glow * (0.6 + 0.4 * cos(6.0 * glow + vec3f(2.6, 1.6, 0.2)));
  textureStore(image, id.xy, vec4f(colour, 1.0));
}
