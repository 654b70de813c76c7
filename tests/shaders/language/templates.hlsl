//! buffer o 14
//! expect o = [120, 1, 2, 3, 7, 11, 5, 34, 2, 1, 16, 9, 6, 8]
RWStructuredBuffer<int> o;

template <int N> struct Factorial { static const int value = N * Factorial<N - 1>::value; };
template <> struct Factorial<0> { static const int value = 1; };

template <typename T> struct Rank { static const int value = 1; };
template <typename T, int N> struct Rank<vector<T, N> > { static const int value = N; };

template <typename T> int pick(T x) { return 1; }
template <> int pick<uint>(uint x) { return 3; }

struct Counter {
    int count;
    void bump(int by = 2) { count += by; }
    int get();
    Counter operator+(Counter other) { Counter sum = { count + other.count }; return sum; }
    int operator[](int i) { return count * i; }
};
int Counter::get() { return count; }

struct Mixed { float2 a; int b[2]; };
enum Colour { Red = 4, Green };

int size(half x) { return 2; }
int size(float x) { return 4; }
int calls() { static int count = 7; return ++count; }

[numthreads(1, 1, 1)]
void main() {
    o[0] = Factorial<5>::value;
    o[1] = Rank<float>::value;
    o[2] = Rank<float2>::value;
    o[3] = pick(1u);
    Counter counter = { 5 };
    counter.bump();
    o[4] = counter.get();
    const Counter four = { 4 };
    o[5] = (counter + four).get();
    o[6] = Green;
    Mixed mixed = { 1, int2(2, 3), 4 };
    o[7] = mixed.b[0] * 10 + mixed.b[1];
    // A literal without a suffix takes the type of what it meets, and keeps its precision.
    half small = 1;
    o[8] = size(small * 0.5);
    double tenth = 0.1;
    o[9] = tenth == 0.1L;
    o[10] = sizeof(Mixed);
    calls();
    o[11] = calls();
    o[12] = ((Mixed)6).b[1];
    o[13] = four[2];
}
