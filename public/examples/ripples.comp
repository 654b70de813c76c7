// The wave equation on a pond. Hold the mouse down to disturb it.
//! buffer before 160 * 160
//! buffer after 160 * 160
//! texture picture 160 160
//! set damping = 0.995
//! slider damping 0.95 1
//! frame
//!   set tick = frame
//!   set finger = mouse.x, mouse.y, mouse.down
//!   run main 20 20
//!   swap before after
//! end
//! show picture
#version 450
layout(local_size_x = 8, local_size_y = 8) in;

const int SIZE = 160;

// x is the height of the water, y its speed.
layout(binding = 0) readonly buffer Before { vec2 cells[]; } before;
layout(binding = 1) writeonly buffer After { vec2 cells[]; } after;
layout(binding = 2) uniform Pond { vec3 finger; float damping; uint tick; };
layout(binding = 3, rgba8) writeonly uniform image2D picture;

vec2 cell(ivec2 at) {
    at = clamp(at, 0, SIZE - 1);
    return before.cells[at.y * SIZE + at.x];
}

float dent(vec2 offset) {
    return exp(-dot(offset, offset) / 8.0);
}

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    vec4 around = vec4(cell(at + ivec2(1, 0)).x, cell(at - ivec2(1, 0)).x, cell(at + ivec2(0, 1)).x, cell(at - ivec2(0, 1)).x);
    vec2 water = cell(at);
    water.y = damping * (water.y + 0.4 * (dot(around, vec4(1)) - 4.0 * water.x));
    water.x = damping * water.x + water.y;

    if (tick % 24u == 0u) {
        vec2 raindrop = fract(float(tick / 24u) * vec2(0.7549, 0.5698) + 0.45) * float(SIZE);
        water.x += 4.0 * dent(vec2(at) - raindrop);
    }
    water.x += 0.5 * finger.z * dent(vec2(at) - finger.xy);
    after.cells[at.y * SIZE + at.x] = water;

    float slope = around.x - around.y + around.z - around.w;
    imageStore(picture, at, vec4(vec3(0.08, 0.35, 0.55) + slope * vec3(0.7, 0.9, 0.9), 1));
}
