//! buffer o 12
//! expect o = [123, 5, 4, -1, 13, 21, 1, 6, 100, 3, 1, 3]
RWStructuredBuffer<int> o;

static int trail = 0;
void mark(int digit) { trail = trail * 10 + digit; }

int deferred() {
    int result = 5;
    defer mark(3);
    defer result = 0;
    for (int i = 1; i < 9; i++) {
        defer mark(i);
        if (i == 2) return result;
    }
    return -1;
}

Optional<int> halved(int x) {
    if (x % 2 != 0) return none;
    return x / 2;
}

enum Fault { Odd = 100 };
int checked(int x) throws Fault {
    if (x % 2 != 0) throw Fault.Odd;
    return x;
}

int apply<F : IFunc<int, int>>(F f, int x) { return f(x); }

[numthreads(1, 1, 1)]
void main() {
    o[1] = deferred();
    o[0] = trail;
    if (let value = halved(8)) o[2] = value;
    o[3] = halved(7) == none ? -1 : 0;

    int offset = 3;
    let shift = (int x) => x + offset;
    offset = 50;
    o[4] = apply(shift, 10);

    var pair = makeTuple(1, 2);
    pair._0_1 = pair._1_0;
    o[5] = pair._0 * 10 + pair._1;
    o[6] = makeTuple(1, 9) < pair;

    do {
        o[7] = try checked(6);
        o[7] = try checked(7);
    } catch (fault : Fault) {
        o[8] = int(fault);
    }

    int steps = 0;
    search: for (int i = 0; i < 4; i++) {
        for (int j = 0; j < 4; j++) {
            if (j == 3) break search;
            steps++;
        }
    }
    o[9] = steps;
    o[10] = -9223372036854775808 < 0;
    int n = 1;
    n += n++;
    o[11] = n;
}
