// Every check that fails leaves its line number in `failed`. Any subgroup size from 4 to 32 will do.
//! expect failed = 0
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_rotate : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Result { int failed; };

#define CHECK(condition) if (!(condition)) failed = __LINE__

void main() {
    uint lane = gl_SubgroupInvocationID, size = gl_SubgroupSize;
    uint all = 0xffffffffu >> (32 - size);

    CHECK(gl_SubgroupEqMask == uvec4(1u << lane, 0, 0, 0) && gl_SubgroupLtMask.x == (1u << lane) - 1);
    CHECK((gl_SubgroupLeMask ^ gl_SubgroupGtMask) == uvec4(all, 0, 0, 0));
    CHECK(gl_SubgroupGeMask == (gl_SubgroupGtMask | gl_SubgroupEqMask));

    uvec4 odd = subgroupBallot(lane % 2 == 1);
    CHECK(subgroupBallotBitCount(odd) == size / 2 && subgroupBallotBitCount(uvec4(~0u)) == size);
    CHECK(subgroupBallotExclusiveBitCount(odd) == lane / 2);
    CHECK(subgroupBallotInclusiveBitCount(odd) == (lane + 1) / 2);
    CHECK(subgroupBallotFindLSB(odd) == 1 && subgroupBallotFindMSB(odd) == size - 1);
    CHECK(subgroupInverseBallot(odd) == (lane % 2 == 1) && subgroupBallotBitExtract(odd, 3));

    CHECK(subgroupAllEqual(uvec2(size, 1)));
    CHECK(!subgroupAllEqual(uvec2(size, lane)));
    CHECK(subgroupInclusiveMax(lane % 3) == min(lane, 2));
    CHECK(subgroupClusteredAdd(lane, 4) == (lane & ~3u) * 4 + 6);
    CHECK(subgroupRotate(lane, 3) == (lane + 3) % size);
    CHECK(subgroupClusteredRotate(lane, 1, 2) == (lane ^ 1));
    if (lane % 4 != 0) {
        CHECK(subgroupClusteredAdd(1, 4) == 3);
    }
}
