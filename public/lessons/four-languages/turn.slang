//! buffer points 4 = 1, 2, 3, 4, 5, 6, 7, 8
//! run main 1
//! expect points = -2, 1, -4, 3, -6, 5, -8, 7

RWStructuredBuffer<float2> points;

extension float2
{
    property float2 turned
    {
        get { return mul(float2x2(0, -1, 1, 0), this); }
    }
}

[shader("compute")]
[numthreads(4, 1, 1)]
void main(uint3 id: SV_DispatchThreadID)
{
    points[id.x] = points[id.x].turned;
}
