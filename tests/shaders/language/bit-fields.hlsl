//! buffer o 16
//! buffer bytes 1
//! expect o = [5, -2, 16, 5, 0, 7, -8, 2, 205, 3, 9, 6, 1, 77, -1, 4]
RWStructuredBuffer<int> o;
RWByteAddressBuffer bytes;

enum Kind { Low, Middle, High = 3 };

struct Packed {
    uint a : 3;
    int b : 4;
    uint : 1;
    Kind kind : 3;
    float between;
    uint x : 20, y : 20;
    void bump() { a++; }
};
struct Nibbles { uint low : 4; uint high : 4; };
struct Wide { uint64_t p : 40; uint64_t q : 24; };
struct Narrow { uint16_t m : 4; uint16_t : 0; int16_t n : 4; };

void nine(out uint value) { value = 9; }

[numthreads(1, 1, 1)]
void main(uint zero : SV_GroupIndex) {
    Packed s = (Packed)0;
    s.a = 13 + zero;
    s.b = 14;
    o[0] = s.a;
    o[1] = s.b;
    o[2] = sizeof(Packed);
    o[3] = (s.a = 13);
    s.a = 7;
    o[4] = ++s.a;
    s.a--;
    o[5] = s.a;
    s.b = 7;
    s.b += 1;
    o[6] = s.b;

    Packed list[2] = { 1, 2, High, 1.5, 4, 5, 5, 3, Middle, 0, 0, 0 };
    o[7] = list[0].b;
    Nibbles nibbles = { 13, 12 };
    bytes.Store<Nibbles>(0, nibbles);
    o[8] = bytes.Load(0);
    o[9] = list[0].kind;
    nine(list[zero].y);
    o[10] = list[0].y;
    list[1].bump();
    o[11] = list[1].a;

    Wide wide = { 0x10000000001, 77 };
    o[12] = wide.p;
    o[13] = wide.q;
    Narrow narrow = { 8, 15 };
    o[14] = narrow.n;
    o[15] = sizeof(Narrow);
}
