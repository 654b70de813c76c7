//! buffer o 17
//! expect o = [7, 12, 6, 42, 9, 30, 2, 1, 3, 5, 2, 11, 120, 8, 2, 5, 1]
RWStructuredBuffer<int> o;

interface IShape {
    associatedtype Unit : IArithmetic;
    static const int sides;
    Unit area();
    Unit doubled() { return area() + area(); }
};

struct Square : IShape {
    typealias Unit = int;
    static const int sides = 4;
    int side;
    int area() { return side * side; }
};

struct Stack<T, let N : int = 4> {
    T items[N];
    int count = 0;
    [mutating] void push(T item) { items[count++] = item; }
};

extension<T : IArithmetic, let N : int> Stack<T, N> {
    T total() {
        T sum = T(0);
        for (int i = 0; i < count; i++) sum = sum + items[i];
        return sum;
    }
};

struct Money : IComparable {
    int cents;
    bool equals(Money other) { return cents == other.cents; }
    bool lessThan(Money other) { return cents < other.cents; }
    bool lessThanOrEquals(Money other) { return cents <= other.cents; }
};

T larger<T : IComparable>(T a, T b) { return a < b ? b : a; }
int width<T, let N : int>(vector<T, N> v) { return N; }
int sidesOf<S>(S shape) where S : IShape { return S.sides; }
T first<T>(IArray<T> list) { return list[0]; }

// A generic's calls are resolved from its constraints, not from the type that it is given.
int kind(float x) { return 1; }
int kind<U>(U x) { return 2; }
int kindInGeneric<T : IFloat>(T x) { return kind(larger(x, x) + x); }

void add(inout int sum, int x) { sum += x; }
int sumAll<each T>(expand each T values) where T == int {
    int sum = 0;
    expand add(sum, each values);
    return sum;
}

interface ICounter { int next(); };
struct From : ICounter { int start; int next() { return start + 1; } };
ICounter counter(int start) { return From(start); }

// The same holds for a requirement, whose argument is converted to the type that it declares.
interface IScale { int by(int x); };
struct Scaler : IScale { int by(int x) { return 1; } int by(float x) { return 2; } };
int scaled<S : IScale>(S s) { return s.by(1.5); }

int lengthOf(int values[]) { return values.getCount(); }

struct Times<let A : int, let B : int> { static const int value = A * B; };

[numthreads(1, 1, 1)]
void main() {
    o[0] = larger(3, 7);
    o[1] = larger(Money(12), Money(5)).cents;
    Stack<int> stack = {};
    stack.push(1);
    stack.push(5);
    o[2] = stack.total();
    int list[2] = { 42, 0 };
    o[3] = first(list);
    Square square = { 3 };
    o[4] = square.area();
    o[5] = square.doubled() + 3 * sidesOf(square);
    o[6] = kindInGeneric(1.0);
    o[7] = kind(1.0);
    o[8] = width(float3(0));
    o[9] = sumAll(1, 4);
    let pair = makeTuple(1, 2.0);
    o[10] = countof(pair);
    o[11] = counter(10).next();
    o[12] = Times<Times<2, 3>.value, 20>.value;
    o[13] = sizeof(Stack<int, 1>);
    o[14] = lengthOf(list);
    o[15] = min(Money(12), Money(5)).cents;
    o[16] = scaled(Scaler());
}
