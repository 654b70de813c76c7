// A path tracer that adds one sample a pixel each frame. Watch the noise fade.
//! texture picture 256 192
//! buffer sums 256 * 192
//! frame
//!   run main 32 24
//! end
//! show picture

struct Sphere { centre: vec3f, radius: f32, colour: vec3f, mirror: f32, glow: f32 }

const SCENE = array(
  Sphere(vec3f(0, -100, 0), 100, vec3f(0.75), 0, 0),
  Sphere(vec3f(-1.15, 0.5, 0), 0.5, vec3f(0.85, 0.25, 0.2), 0, 0),
  Sphere(vec3f(0, 0.6, 0.2), 0.6, vec3f(0.9), 0.97, 0),
  Sphere(vec3f(1.15, 0.5, 0), 0.5, vec3f(0.2, 0.45, 0.85), 0.5, 0),
  Sphere(vec3f(0.5, 0.18, -0.9), 0.18, vec3f(1, 0.75, 0.4), 0, 6),
);

// The colour so far, and in w the number of samples.
@group(0) @binding(0) var<storage, read_write> sums: array<vec4f>;
@group(0) @binding(1) var picture: texture_storage_2d<rgba8unorm, write>;

var<private> state: u32;

fn random() -> f32 {
  state = (state ^ (state >> 15u)) * 0x2c1b3c6du + 0x9e3779b9u;
  state = (state ^ (state >> 12u)) * 0x297a2d39u;
  return f32(state >> 8u) / 16777216.0;
}

fn random_direction() -> vec3f {
  let height = random() * 2.0 - 1.0;
  let angle = random() * 6.2831853;
  return vec3f(sqrt(1.0 - height * height) * vec2f(cos(angle), sin(angle)), height);
}

fn trace(eye: vec3f, aim: vec3f) -> vec3f {
  var origin = eye;
  var direction = aim;
  var tint = vec3f(1);
  for (var bounce = 0; bounce < 5; bounce++) {
    var nearest = 1e9;
    var hit = -1;
    for (var n = 0; n < 5; n++) {
      let offset = origin - SCENE[n].centre;
      let along = dot(offset, direction);
      let discriminant = along * along - dot(offset, offset) + SCENE[n].radius * SCENE[n].radius;
      let reach = -along - sqrt(max(discriminant, 0.0));
      if discriminant > 0.0 && reach > 0.001 && reach < nearest {
        nearest = reach;
        hit = n;
      }
    }
    if hit < 0 {
      return tint * mix(vec3f(0.7, 0.6, 0.55), vec3f(0.15, 0.3, 0.6), saturate(direction.y * 2.0));
    }
    let sphere = SCENE[hit];
    tint *= sphere.colour;
    if sphere.glow > 0.0 {
      return tint * sphere.glow;
    }
    origin += direction * nearest;
    let normal = (origin - sphere.centre) / sphere.radius;
    let scattered = normalize(normal * 1.001 + random_direction());
    direction = normalize(mix(scattered, reflect(direction, normal), sphere.mirror));
  }
  return vec3f(0);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let size = textureDimensions(picture);
  let index = id.y * size.x + id.x;
  state = index * 9781u + u32(sums[index].w) * 0x632be5abu;
  let point = (vec2f(id.xy) + vec2f(random(), random()) - 0.5 * vec2f(size)) / f32(size.y);
  let colour = trace(vec3f(0, 0.9, -3.6), normalize(vec3f(point.x, -point.y - 0.12, 1.25)));
  let sum = sums[index] + vec4f(colour, 1);
  sums[index] = sum;
  textureStore(picture, id.xy, vec4f(sqrt(sum.rgb / sum.w), 1));
}
