//! buffer o 14
//! expect o = [3, 20, 7, 9, 1, 5, 8, 32, 15, 4, 6, 21, 2, 14]
RWStructuredBuffer<int> o;

struct Meter {
    int2 raw = int2(1, 2);
    static int reads = 0;
    __init() {}
    __init(int both) { raw = both; }
    property int sum { get { reads++; return raw.x + raw.y; } }
    property int2 tenfold { get { return raw * 10; } set { raw = newValue / 10; } }
    __subscript(int i) -> int { get { return raw[i]; } set { raw[i] = newValue; } }
};

Meter operator+(Meter a, Meter b) { return Meter(a.raw.x + b.raw.x); }
void triple(inout int x) { x *= 3; }

struct Base { int a = 4; int twice() { return 2 * a; } };
struct Derived : Base { int b; };

[Flags] enum Option { A, B, C = 16, D };
namespace outer { namespace inner { func plusOne(x : int) -> int { return x + 1; } } }

struct Padded { float a; half b; };

[numthreads(1, 1, 1)]
void main() {
    var meter = Meter();
    o[0] = meter.sum;
    o[1] = meter.tenfold.y;
    meter.tenfold.x += 60;
    o[2] = meter[0];
    meter[1]++;
    triple(meter[1]);
    o[3] = meter[1];
    o[4] = Meter.reads;
    o[5] = (Meter(2) + Meter(3)).raw.y;
    Derived derived = {};
    o[6] = derived.twice();
    o[7] = int(Option.D);
    o[8] = outer::inner::plusOne(14);
    o[9] = derived.a;
    o[10] = sizeof(Padded);
    int2 pairs[] = { 1, 2, 3, 4 };
    o[11] = pairs[0].y * 10 + pairs[0].x;
    o[12] = pairs.getCount();
    o[13] = sizeof(Padded[2]);
}
