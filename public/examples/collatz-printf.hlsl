// Counts Collatz steps, and prints the long ones. Neighbouring threads loop for very
// different times: turn on the heat map to see how few lanes stay active.
//! buffer steps 128
//! run main 2
//! show steps plot
//! expect steps[26] = 111

RWStructuredBuffer<uint> steps;

[numthreads(64, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
    uint n = id + 1;
    uint count = 0;
    while (n != 1) {
        if (n % 2 == 0)
            n /= 2;
        else
            n = 3 * n + 1;
        count++;
    }
    if (count > 112)
        printf("%u takes %u steps", id + 1, count);
    steps[id] = count;
}
