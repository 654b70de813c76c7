// The part of Slang's core module that can be written in Slang. A declaration is checked only when
// a shader uses it.

interface IDefaultInitializable {}
interface IComparable {
    bool equals(This other);
    bool lessThan(This other);
    bool lessThanOrEquals(This other);
}
interface IRangedValue {}
interface IArithmetic : IComparable {
    This add(This other);
    This sub(This other);
    This mul(This other);
    This div(This other);
    This mod(This other);
    This neg();
}
interface ILogical : IComparable {}
interface IInteger : IArithmetic, ILogical {}
interface IDifferentiable {}
interface IFloat : IArithmetic, IDifferentiable {}
interface IAtomicable {}
interface IArithmeticAtomicable : IAtomicable {}
interface IBitAtomicable : IArithmeticAtomicable {}
interface ITexelElement {}
interface IArray<T> { int getCount(); }
interface IRWArray<T> : IArray<T> {}
interface IMutatingFunc<R, each A> {}
interface IFunc<R, each A> : IMutatingFunc<R, A> {}

interface __BuiltinType : IDefaultInitializable, ITexelElement {}
interface __EnumType : ILogical, IDefaultInitializable {
    bool equals(This other) { return this == other; }
    bool lessThan(This other) { return this < other; }
    bool lessThanOrEquals(This other) { return this <= other; }
}
// The scalars, vectors and matrices with arithmetic.
interface __Numbers : IArithmetic, IDefaultInitializable {
    bool equals(This other) { return all(this == other); }
    bool lessThan(This other) { return all(this < other); }
    bool lessThanOrEquals(This other) { return all(this <= other); }
    This add(This other) { return this + other; }
    This sub(This other) { return this - other; }
    This mul(This other) { return this * other; }
    This div(This other) { return this / other; }
    This mod(This other) { return this % other; }
    This neg() { return -this; }
    This scale<T>(T factor) { return this * This(factor); }
    This shl(int count) { return this << count; }
    This shr(int count) { return this >> count; }
    This bitAnd(This other) { return this & other; }
    This bitOr(This other) { return this | other; }
    This bitXor(This other) { return this ^ other; }
    This bitNot() { return ~this; }
    int toInt() { return int(this); }
    uint toUInt() { return uint(this); }
    int64_t toInt64() { return int64_t(this); }
    uint64_t toUInt64() { return uint64_t(this); }
    float toFloat() { return float(this); }
}
interface __BuiltinArithmeticType : __BuiltinType, __Numbers, IRangedValue {}
interface __BuiltinSignedArithmeticType : __BuiltinArithmeticType {}
interface __BuiltinLogicalType : __BuiltinType, ILogical {}
interface __BuiltinIntegerType : __BuiltinArithmeticType, __BuiltinLogicalType, IInteger {}
interface __BuiltinRealType : __BuiltinSignedArithmeticType {}
interface __BuiltinFloatingPointType : __BuiltinRealType, IFloat, IArithmeticAtomicable {
    static This getPi() { return This(3.14159265358979323846lf); }
}

extension bool : __BuiltinLogicalType {
    bool equals(bool other) { return this == other; }
    bool lessThan(bool other) { return !this && other; }
    bool lessThanOrEquals(bool other) { return !this || other; }
}
extension int8_t : __BuiltinIntegerType, __BuiltinSignedArithmeticType {
    static const This minValue = -128, maxValue = 127;
}
extension int16_t : __BuiltinIntegerType, __BuiltinSignedArithmeticType {
    static const This minValue = -32768, maxValue = 32767;
}
extension int : __BuiltinIntegerType, __BuiltinSignedArithmeticType, IBitAtomicable {
    static const This minValue = -2147483647 - 1, maxValue = 2147483647;
}
extension int64_t : __BuiltinIntegerType, __BuiltinSignedArithmeticType, IBitAtomicable {
    static const This minValue = 1ll << 63, maxValue = ~(1ll << 63);
}
extension uint8_t : __BuiltinIntegerType { static const This minValue = 0, maxValue = 255; }
extension uint16_t : __BuiltinIntegerType { static const This minValue = 0, maxValue = 65535; }
extension uint : __BuiltinIntegerType, IBitAtomicable {
    static const This minValue = 0, maxValue = ~0u;
}
extension uint64_t : __BuiltinIntegerType, IBitAtomicable {
    static const This minValue = 0, maxValue = ~0ull;
}
extension half : __BuiltinFloatingPointType {
    static const This minValue = -65504.0h, maxValue = 65504.0h;
}
extension float : __BuiltinFloatingPointType {
    static const This minValue = -3.402823466e38, maxValue = 3.402823466e38;
}
extension double : __BuiltinFloatingPointType {
    static const This minValue = -1.7976931348623157e308lf, maxValue = 1.7976931348623157e308lf;
}

extension<T, let N : int> vector<T, N> : IRWArray<T>, IDefaultInitializable, ITexelElement {}
extension<T : __BuiltinFloatingPointType, let N : int> vector<T, N> : __Numbers, IFloat {}
extension<T : __BuiltinIntegerType, let N : int> vector<T, N> : __Numbers, IInteger {}
extension<T, let R : int, let C : int> matrix<T, R, C> : IRWArray<vector<T, C>>, IDefaultInitializable {}
extension<T : __BuiltinFloatingPointType, let R : int, let C : int> matrix<T, R, C> : __Numbers, IFloat {}
extension<T, let N : int> Array<T, N> : IRWArray<T>, IDefaultInitializable {}
extension<T> StructuredBuffer<T> : IArray<T> {}
extension<T> RWStructuredBuffer<T> : IRWArray<T> {}

bool operator==<T : IComparable>(T a, T b) { return a.equals(b); }
bool operator!=<T : IComparable>(T a, T b) { return !a.equals(b); }
__generic<T : IComparable> bool operator<(T a, T b) { return a.lessThan(b); }
__generic<T : IComparable> bool operator>(T a, T b) { return b.lessThan(a); }
bool operator<=<T : IComparable>(T a, T b) { return a.lessThanOrEquals(b); }
bool operator>=<T : IComparable>(T a, T b) { return b.lessThanOrEquals(a); }
T operator+<T : IArithmetic>(T a, T b) { return a.add(b); }
T operator-<T : IArithmetic>(T a, T b) { return a.sub(b); }
T operator*<T : IArithmetic>(T a, T b) { return a.mul(b); }
T operator/<T : IArithmetic>(T a, T b) { return a.div(b); }
T operator%<T : IArithmetic>(T a, T b) { return a.mod(b); }
T operator-<T : IArithmetic>(T a) { return a.neg(); }
T operator&<T : ILogical>(T a, T b) { return a.bitAnd(b); }
T operator|<T : ILogical>(T a, T b) { return a.bitOr(b); }
T operator^<T : ILogical>(T a, T b) { return a.bitXor(b); }
T operator~<T : ILogical>(T a) { return a.bitNot(); }

T __min<T : IComparable>(T a, T b) { return a < b ? a : b; }
T __max<T : IComparable>(T a, T b) { return a > b ? a : b; }
T __clamp<T : IComparable>(T x, T low, T high) { return __min(__max(x, low), high); }

struct __None {}
struct Optional<T> : IDefaultInitializable {
    T value;
    bool hasValue;
    __init() {}
    __implicit_conversion(1) __init(T held) { value = held; hasValue = true; }
    __implicit_conversion(1) __init(__None nothing) {}
}
bool operator==<T>(Optional<T> a, __None b) { return !a.hasValue; }
bool operator!=<T>(Optional<T> a, __None b) { return a.hasValue; }
bool operator==<T>(__None a, Optional<T> b) { return !b.hasValue; }
bool operator!=<T>(__None a, Optional<T> b) { return b.hasValue; }

struct Conditional<T, let present : bool> : IDefaultInitializable {
    T storage[present];
    __implicit_conversion(1) __init(T value) { set(value); }
    Optional<T> get() {
        if (present) return storage[0];
        else return none;
    }
    [mutating] void set(T value) { if (present) storage[0] = value; }
}

// The checker adds a member for each type.
struct Tuple<each T> : IDefaultInitializable {}

// The checker supplies the methods, which work on memory in place.
enum MemoryOrder { Relaxed, Acquire, Release, AcquireRelease, SeqCst }
struct Atomic<T : IAtomicable> { T value; }
void operator=<T, U>(__ref Atomic<T> a, U b) { a.store(b); }
T operator+=<T, U>(__ref Atomic<T> a, U b) { return a.add(b) + T(b); }
T operator-=<T, U>(__ref Atomic<T> a, U b) { return a.sub(b) - T(b); }
T operator&=<T, U>(__ref Atomic<T> a, U b) { return a.and(b) & T(b); }
T operator|=<T, U>(__ref Atomic<T> a, U b) { return a.or(b) | T(b); }
T operator^=<T, U>(__ref Atomic<T> a, U b) { return a.xor(b) ^ T(b); }

interface IBufferDataLayout {}
struct DefaultDataLayout : IBufferDataLayout {}
struct DefaultPushConstantDataLayout : IBufferDataLayout {}
struct Std140DataLayout : IBufferDataLayout {}
struct Std430DataLayout : IBufferDataLayout {}
struct ScalarDataLayout : IBufferDataLayout {}
struct CDataLayout : IBufferDataLayout {}
