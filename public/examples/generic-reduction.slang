// One reduction, written once over an interface, used for a sum and for a maximum.
//! buffer values 64 = i * 37 % 101
//! buffer results 2
//! run main 1
//! show results
//! expect results[1] = 100

StructuredBuffer<int> values;
RWStructuredBuffer<int> results;

interface ICombine
{
    static int combine(int a, int b);
}

struct Sum : ICombine
{
    static int combine(int a, int b) { return a + b; }
}

struct Greatest : ICombine
{
    static int combine(int a, int b) { return max(a, b); }
}

groupshared int scratch[64];

int reduce<C : ICombine, let COUNT : uint>(uint lane)
{
    scratch[lane] = values[lane];
    GroupMemoryBarrierWithGroupSync();
    for (var reach = COUNT / 2; reach > 0; reach /= 2)
    {
        if (lane < reach)
            scratch[lane] = C.combine(scratch[lane], scratch[lane + reach]);
        GroupMemoryBarrierWithGroupSync();
    }
    let result = scratch[0];
    // The next reduction must not overwrite the result before every thread has read it.
    GroupMemoryBarrierWithGroupSync();
    return result;
}

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint lane: SV_GroupIndex)
{
    let sum = reduce<Sum, 64>(lane);
    let greatest = reduce<Greatest, 64>(lane);
    if (lane == 0)
    {
        results[0] = sum;
        results[1] = greatest;
    }
}
