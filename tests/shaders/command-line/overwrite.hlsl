RWStructuredBuffer<uint> o;
[numthreads(1, 1, 1)] void main() { o[0] = 1; }
