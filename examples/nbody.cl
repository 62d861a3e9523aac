// One time step of gravity between all pairs of bodies. A body is x, y, z and mass. Each group
// stages the others in local memory, a tile at a time.
//
//   cruller run nbody.cl --global 4 --local 4 --arg dt=0.01 --arg softening=0.1
//       --arg bodies=random:16 --arg velocities=zeros:16 --arg moved=zeros:16 --arg tile=local:64
//       --print moved

kernel void nbody(float dt, float softening, global const float4 *bodies, global float4 *velocities,
                  global float4 *moved, local float4 *tile)
{
    const int self = get_global_id(0), item = get_local_id(0), size = get_local_size(0);
    const float4 body = bodies[self];
    float3 acceleration = 0;

    for (int start = 0; start < get_global_size(0); start += size) {
        tile[item] = bodies[start + item];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < size; i++) {
            const float3 apart = tile[i].xyz - body.xyz;
            const float inverse = rsqrt(dot(apart, apart) + softening);
            acceleration += tile[i].w * inverse * inverse * inverse * apart;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    const float3 velocity = velocities[self].xyz + dt * acceleration;
    velocities[self].xyz = velocity;
    moved[self] = (float4)(body.xyz + dt * velocity, body.w);
}
