#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
// Holds each operation against a loop, at any subgroup size and with some lanes switched off.
layout(local_size_x = 64) in;
layout(binding = 0) buffer Result { int failed, checks; };

#define CHECK(condition) atomicAdd(checks, 1); if (!(condition)) failed = __LINE__

bool takes_part(uint lane) { return lane % 3 != 0 && lane != 5; }
int value(uint lane) { return int(lane * 37 % 23) - 11; }

void main()
{
    uint lane = gl_SubgroupInvocationID, count = 0, before = 0, last = 0;
    int own = value(lane), sum = 0, earlier = 0, least = 0x7fffffff, cluster = -99;
    CHECK(subgroupShuffleXor(own, 3) == value(lane ^ 3));
    CHECK(subgroupQuadSwapVertical(own) == value(lane ^ 2));
    CHECK(subgroupQuadBroadcast(float(own), 1) == value(lane / 4 * 4 + 1));
    CHECK(subgroupBallotBitCount(gl_SubgroupGeMask) == gl_SubgroupSize - lane);
    CHECK(subgroupInverseBallot(gl_SubgroupEqMask) && !subgroupInverseBallot(gl_SubgroupGtMask));
    for (uint other = 0; other < gl_SubgroupSize; other++) {
        if (!takes_part(other))
            continue;
        count++, sum += value(other), last = other;
        if (other < lane)
            before++, earlier += value(other), least = min(least, value(other));
        if (other / 4 == lane / 4)
            cluster = max(cluster, value(other));
    }
    if (!takes_part(lane))
        return;
    uvec4 here = subgroupBallot(true);
    int total = subgroupAdd(own), smallest = subgroupExclusiveMin(own);
    vec2 scanned = subgroupInclusiveAdd(vec2(own, 1));
    int largest = subgroupClusteredMax(own, 4), first = subgroupBroadcastFirst(own);
    bvec4 votes = bvec4(subgroupAll(lane > 0), subgroupAny(lane == 3), subgroupAllEqual(own),
                        subgroupXor(true));
    bool elected = subgroupElect();
    CHECK(total == sum && smallest == least && scanned == vec2(earlier + own, before + 1));
    CHECK(largest == cluster && first == value(1) && elected == (lane == 1));
    CHECK(votes == bvec4(true, false, false, count % 2 == 1));
    CHECK(subgroupBallotExclusiveBitCount(here) == before && subgroupBallotFindMSB(here) == last);
}
