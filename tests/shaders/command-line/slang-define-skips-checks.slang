//TEST:COMPARE_COMPUTE(filecheck-buffer=CHECK):-vk -output-using-type -DK=1
//TEST_INPUT:ubuffer(data=[0], stride=4):out,name=o
#ifndef K
#define K 1
#endif
RWStructuredBuffer<int> o;
[numthreads(1, 1, 1)]
void computeMain() { o[0] = K; }
// CHECK: 99
