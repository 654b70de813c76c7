// Built-in functions that need a loop.

bool HasLane(uint4 mask, uint lane) { return ((mask[lane / 32] >> lane % 32) & 1) != 0; }

// One cluster at a time is active, so an inactive lane never contributes.
#define CLUSTERED(name, reduce)                                          \
    template <typename T> T name(T value, uint size) {                   \
        T result = value;                                                \
        for (uint first = 0; first < WaveGetLaneCount(); first += size)  \
            if (WaveGetLaneIndex() - first < size)                       \
                result = reduce(value);                                  \
        return result;                                                   \
    }

CLUSTERED(ClusteredAdd, WaveActiveSum)
CLUSTERED(ClusteredMul, WaveActiveProduct)
CLUSTERED(ClusteredMin, WaveActiveMin)
CLUSTERED(ClusteredMax, WaveActiveMax)
CLUSTERED(ClusteredAnd, WaveActiveBitAnd)
CLUSTERED(ClusteredOr, WaveActiveBitOr)
CLUSTERED(ClusteredXor, WaveActiveBitXor)

template <typename T> T ClusteredRotate(T value, uint delta, uint size) {
    uint lane = WaveGetLaneIndex();
    return WaveReadLaneAt(value, (lane & ~(size - 1)) + ((lane + delta) & (size - 1)));
}

template <typename T> uint4 Match(T value) {
    uint4 active = WaveActiveBallot(true);
    uint4 result = 0;
    for (uint lane = 0; lane < WaveGetLaneCount(); lane++) {
        if (!HasLane(active, lane))
            continue;
        bool same = all(WaveReadLaneAt(value, lane) == value);
        if (same || lane == WaveGetLaneIndex())
            result[lane / 32] |= 1u << lane % 32;
    }
    return result;
}

#define MULTI_PREFIX(name, op, identity)                                 \
    template <typename T> T name(T value, uint4 mask) {                  \
        uint4 active = WaveActiveBallot(true);                           \
        T result = identity;                                             \
        for (uint lane = 0; lane < WaveGetLaneCount(); lane++) {         \
            if (!HasLane(active, lane))                                  \
                continue;                                                \
            T other = WaveReadLaneAt(value, lane);                       \
            if (lane < WaveGetLaneIndex() && HasLane(mask, lane))        \
                result = result op other;                                \
        }                                                                \
        return result;                                                   \
    }

MULTI_PREFIX(MultiPrefixSum, +, (T)0)
MULTI_PREFIX(MultiPrefixProduct, *, (T)1)
MULTI_PREFIX(MultiPrefixAnd, &, ~(T)0)
MULTI_PREFIX(MultiPrefixOr, |, (T)0)
MULTI_PREFIX(MultiPrefixXor, ^, (T)0)

uint4 MaskedSad(uint reference, uint2 source, uint4 sums) {
    for (uint shift = 0; shift < 4; shift++) {
        for (uint i = 0; i < 4; i++) {
            int wanted = (reference >> 8 * i) & 255;
            int found = (source[(shift + i) / 4] >> 8 * ((shift + i) % 4)) & 255;
            if (wanted != 0)
                sums[shift] += abs(wanted - found);
        }
    }
    return sums;
}
