//! buffer result 34
//! buffer kinds = 0, 1
//! expect result = 9, 18, 7, 4, 14, 1, 64, 98, 1, -1, 1, 50, 4, 5, 1, 12, -1, 4, 0, 7, 2, 300, -1, 0, 5, 2, 74, 14, 18, -9, 3, 0, 12, 6
RWStructuredBuffer<int> result;
StructuredBuffer<int> kinds;

static int next = 0;
void put(int value) { result[next++] = value; }

enum Fault { Round }

interface INamed { int id(); }

interface IShape : INamed {
    int area();
    int doubled() { return 2 * area(); }
    [mutating] void grow(int by);
    property int size { get; set; }
    static int corners();
    T scaled<T : __BuiltinIntegerType>(T by);
    void describe(out int kind);
    This larger();
    int plus(IShape other);
    int side() throws Fault;
}

struct Square : IShape {
    int edge;
    int id() { return 1; }
    int area() { return edge * edge; }
    [mutating] void grow(int by) { edge *= by; }
    property int size { get { return edge; } set { edge = newValue; } }
    static int corners() { return 4; }
    T scaled<T : __BuiltinIntegerType>(T by) { return by * T(edge); }
    void describe(out int kind) { kind = 1; }
    Square larger() { return Square(edge + 1); }
    int plus(IShape other) { return area() + other.area(); }
    int side() throws Fault { return 1; }
}

struct Circle : IShape {
    int size;
    int id() { return 2; }
    int area() { return 3 * size * size; }
    override int doubled() { return -1; }
    [mutating] void grow(int by) { size += by; }
    static int corners() { return 0; }
    T scaled<T : __BuiltinIntegerType>(T by) { return by + T(size); }
    void describe(out int kind) { kind = 2; }
    Circle larger() { return Circle(size * 2); }
    int plus(IShape other) { return area() - other.area(); }
    int side() throws Fault { throw Fault.Round; }
}

IShape shape(int kind) {
    if (kind == 0) return Square(3);
    return Circle(2);
}

int doubled<S : IShape>(S shape) { return shape.doubled(); }

interface IValue { int value(); }
struct Whole : IValue { int x; int value() { return x; } }
struct Halves : IValue { float x; int value() { return int(2 * x); } }

interface IBox {
    associatedtype Item : IValue;
    Item get();
    void copy(out Item item);
}

struct WholeBox : IBox {
    typealias Item = Whole;
    Whole held;
    Whole get() { return held; }
    void copy(out Whole item) { item.x = held.x + 1; }
}

struct HalvesBox : IBox {
    typealias Item = Halves;
    Halves held;
    Halves get() { return held; }
    void copy(out Halves item) { item.x = held.x + 2; }
}

IBox box(int kind) {
    if (kind == 0) return WholeBox(Whole(4));
    return HalvesBox(Halves(7));
}

int copied<B : IBox>(B box) {
    B.Item item;
    box.copy(item);
    return item.value();
}

struct Holder<T> { T item; }

Optional<IShape> maybe(int kind) {
    if (kind > 1) return none;
    return shape(kind);
}

[shader("compute")]
[numthreads(1, 1, 1)]
void main() {
    for (int i = 0; i < 2; i++) {
        IShape s = shape(kinds[i]);
        put(s.area());
        put(s.doubled());
        s.grow(2);
        s.size += 1;
        put(s.size - i);
        put(s.corners());
        put(s.scaled(2));
        int kind;
        s.describe(kind);
        put(kind);
        put(s.larger().area());
        put(doubled(s));
        put(s is Square);
        if (let circle = s as Circle) put(circle.size);
        else put(-1);
        INamed named = s;
        put(named.id());
        put(s.plus(Square(1)));
        put(box(kinds[i]).get().value());
        put(copied(box(kinds[i])));
        do { put(try s.side()); } catch { put(-9); }
    }
    IShape changing = Square(5);
    if (kinds[1] == 1) changing = Circle(1);
    put(changing.area());
    put(maybe(kinds[1] + 1).hasValue);
    IShape all[2] = { Square(1), shape(1) };
    put(all[kinds[1]].area());
    Holder<IShape> holder = { Square(3) };
    holder.item.grow(2);
    put(holder.item.size);
}
