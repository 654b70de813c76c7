// A Julia set magnified a million times: floats on the left, doubles on the right.
// WebGPU has no doubles, so this runs on the CPU engine.
//! texture picture 256 128
//! run main 32 16
//! show picture
#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) writeonly uniform image2D picture;

// A repelling fixed point, where the set looks the same at every magnification.
const dvec2 CENTRE = dvec2(-0.5275031186435346lf, 0.07591217835228786lf);

#define ESCAPE_TIME(vector)                                                 \
    int escapeTime(vector z) {                                              \
        int n = 0;                                                          \
        for (; n < 400 && dot(z, z) < 4.0; n++)                             \
            z = vector(z.x * z.x - z.y * z.y - 0.8lf, 2.0 * z.x * z.y + 0.156lf); \
        return n;                                                           \
    }
ESCAPE_TIME(vec2)
ESCAPE_TIME(dvec2)

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    dvec2 z = CENTRE + dvec2(at % 128 - 64) * 1e-8lf;
    int n = at.x < 128 ? escapeTime(vec2(z)) : escapeTime(z);
    imageStore(picture, at, vec4(0.5 + 0.5 * cos(float(n) * 0.03 + vec3(0, 0.8, 1.6)), 1));
}
