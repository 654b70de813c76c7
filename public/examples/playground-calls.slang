// Set up as in the Slang Playground: attributes size the resources and order the calls.
import playground;

[playground::RAND(256)]
RWStructuredBuffer<float> noise;

[playground::ZEROS(256)]
RWStructuredBuffer<float> smoothed;

[shader("compute")]
[numthreads(64, 1, 1)]
[playground::CALL(256, 1, 1)]
void smooth(uint3 id: SV_DispatchThreadID)
{
    var sum = 0.0;
    for (uint offset = 0; offset < 16; offset++)
        sum += noise[(id.x + offset) % 256];
    smoothed[id.x] = sum / 16;
}
