// Collects the primes below 256. Each wave reserves room for all of its finds with one atomic.
//! buffer primes 54
//! buffer count 1
//! run main 4
//! show primes
//! expect count = 54

RWStructuredBuffer<uint> primes;
RWStructuredBuffer<uint> count;

bool isPrime(uint n) {
    for (uint divisor = 2; divisor * divisor <= n; divisor++)
        if (n % divisor == 0)
            return false;
    return n > 1;
}

[numthreads(64, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
    bool keep = isPrime(id);
    uint before = WavePrefixCountBits(keep);
    uint found = WaveActiveCountBits(keep);

    uint start = 0;
    if (WaveIsFirstLane())
        InterlockedAdd(count[0], found, start);
    start = WaveReadLaneFirst(start);

    if (keep)
        primes[start + before] = id;
}
