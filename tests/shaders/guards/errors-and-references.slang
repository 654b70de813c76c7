// Jumps out of expressions and labelled blocks, and `__ref` parameters that share a place.
//! buffer o 8
//! run main 1
//! expect o = [3, 107, 24, 8, 0, 11, 12, 0]
RWStructuredBuffer<int> o;
enum Fault { Odd, Large }
static int calls = 0;
int halve(int x) throws Fault {
    calls++;
    if (x % 2 == 1) throw Fault.Odd;
    if (x > 50) throw Fault.Large;
    return x / 2;
}
int twice(int x) throws Fault {
    defer calls += 10;
    return calls + try halve(try halve(x));
}
int walk(int last) {
    int sum = 0;
    for (int i = 0; i < last; i++) {
        do {
            if (i == 2) continue;
            if (i == 7) break;
            for (int j = 0; j < try halve(i); j++) sum += 1;
        } catch (fault: Fault) {
            sum += 1;
        }
    }
    return sum;
}
void both(__ref int a, __ref int b) { a += 1; b *= 2; a += b; }
void seen(__ref int a) { a = 5; calls += a + 1; }
[numthreads(1, 1, 1)]
void main() {
    int zero = o[7];
    do { o[0] = try twice(zero + 12); o[1] = try twice(zero + 6); } catch (fault: Fault) { o[1] = 107 + int(fault); }
    o[2] = calls;
    o[3] = walk(zero + 9);
    seen(calls);
    o[5] = calls;
    o[6] = 2;
    both(o[6], o[zero + 6]);
}
