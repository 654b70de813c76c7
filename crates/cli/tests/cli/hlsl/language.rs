use super::check;

#[test]
fn a_switch_falls_through() {
    check(
        "[numthreads(5, 1, 1)] void main(uint i : SV_GroupIndex) {
             for (uint once = 0; once < 1; once++) {
                 switch (i) {
                     case 0: result[i] += 1;
                     default: result[i] += 10;
                     case 1: result[i] += 100; break;
                     case 2: continue;
                     case 3: result[i] += 5;
                 }
                 result[i] += 1000;
             }
         }",
        &[],
        &[1111, 1100, 0, 1005, 1110],
    );
}

#[test]
fn only_the_operands_that_are_needed_run() {
    check(
        "bool note(uint i) { result[i]++; return true; }
         [numthreads(1, 1, 1)] void main(uint zero : SV_GroupIndex) {
             bool a = zero != 0 && note(0), b = zero == 0 || note(1), c = zero == 0 && note(2);
             result[5] = (a ? note(3) : note(4)) + b + c;
         }",
        &[],
        &[0, 0, 1, 0, 1, 3],
    );
}

#[test]
fn inout_arguments_are_copied() {
    check(
        "static uint g = 1;
         void bump(inout uint a, inout uint b) { a += 1; b += 10; }
         void peek(inout uint a) { a = 5; result[1] = g; }
         void halve(inout float x) { x /= 2; }
         [numthreads(1, 1, 1)] void main() {
             uint x = 0, i = 3;
             uint2 v = uint2(1, 2);
             bump(x, x); result[0] = x;
             peek(g); result[2] = g;
             bump(result[i++], v.y); result[4] = v.y + i;
             uint seven = 7;
             halve(seven); result[5] = seven;
         }",
        &[],
        &[10, 1, 5, 1, 16, 3],
    );
}

#[test]
fn matrices_of_any_scalar_multiply() {
    check(
        "[numthreads(1, 1, 1)] void main(uint zero : SV_GroupIndex) {
             int2x3 a = int2x3(1 + zero, 2, 3, 4, 5, 6);
             float2x3 f = a;
             result[0] = mul(a, int3(1, 10, 100)).y; result[1] = mul(f, float3(1, 10, 100)).y;
             result[2] = mul(int2(1, 10), a).z; result[3] = mul(a, transpose(a))._m01;
             a._m00_m12 = a._m12_m00;
             result[4] = a[0][0] * 10 + (a * a)[1][2];
         }",
        &[],
        &[654, 654, 63, 32, 61],
    );
}

#[test]
fn constants_may_be_infinite_and_shifts_wrap() {
    check(
        "static const float infinity = 1.0 / 0.0;
         [numthreads(1, 1, 1)] void main(uint zero : SV_GroupIndex) {
             result[0] = asuint(infinity); result[1] = isnan(asfloat(0x7fc00000u + zero));
             result[2] = (1u + zero) << 33; result[3] = firstbithigh((1ull + zero) << 40);
             result[4] = countbits(uint16_t(0xff0f + zero));
         }",
        &[],
        &[0x7f80_0000, 1, 2, 40, 12],
    );
}

#[test]
fn static_initialisers_run_in_order() {
    check(
        "static uint next = 1;
         uint take() { result[2]++; return next++; }
         static uint a = take(), unused = take(), b = take();
         [numthreads(1, 1, 1)] void main() { result[0] = b; result[1] = a; }",
        &[],
        &[3, 1, 3],
    );
}

#[test]
fn lanes_are_numbered_in_a_square_group() {
    check(
        "[numthreads(2, 2, 1)] void main(uint i : SV_GroupIndex) {
             result[i] = WaveGetLaneIndex() * 10 + WaveIsFirstLane() + WaveReadLaneAt(i == 3, 3) * 100;
         }",
        &[],
        &[101, 110, 120, 130],
    );
}

#[test]
fn nan_differs_from_itself() {
    check(
        "[numthreads(1, 1, 1)] void main(uint zero : SV_GroupIndex) {
             float nan = asfloat(0x7fc00000u + result[0]), other = asfloat(0x7fc00000u + zero);
             result[0] = nan != other; result[1] = nan == other;
         }",
        &[],
        &[1, 0],
    );
}
