//! buffer o 10
//! expect o = [3, 1, 0, 1, 7, 17, 1, 4, 2, 21]
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Out { int o[]; };

struct Pair { vec2 a; int b; };
const Pair pairs[] = { { vec2(1, 2), 3 }, Pair(vec2(5), 7) };
const mat2 turn = mat2(1, 2, 3, 4);
const int count = int((turn * vec2(1)).x);

int counter = 1;
int bump() { counter += 10; return 10; }

void main() {
    float sized[max(pairs[0].b, 2)];
    o[0] = sized.length();
    mat3 wider = mat3(turn);
    o[1] = int(wider[2][2]);
    o[2] = int(wider[0][2]);
    o[3] = int(pairs[1] == Pair(vec2(5.0), 7));
    o[4] = pairs[o[1]].b;
    o[5] = int((vec2(3, 7) * turn).x);
    o[6] = int(0xffffffff == -1);
    switch (4) { case count: o[7] = count; }
    o[8] = int(vec3(0, vec4(1, 2, 3, 4)).z);
    counter += bump();
    o[9] = counter;
}
