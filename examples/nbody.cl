// Gravity between all pairs. A body is its position, with its mass in w. The host defines
// SOFTENING, a length that keeps close encounters gentle and a body's pull on itself zero.

float3 pull(float4 self, float4 other)
{
    float3 d = other.xyz - self.xyz;
    float inverse = rsqrt(d.x * d.x + (d.y * d.y + (d.z * d.z + SOFTENING * SOFTENING)));
    return d * (other.w * inverse * inverse * inverse);
}

kernel void naive(global float4 *accelerations, global const float4 *bodies, uint count)
{
    uint i = get_global_id(0);
    if (i >= count)
        return;
    float4 self = bodies[i];
    float3 sum = 0;
    for (uint j = 0; j < count; j++)
        sum += pull(self, bodies[j]);
    accelerations[i] = (float4)(sum, 0);
}

// A group fetches each tile of bodies once, for all its work-items. Past the end, mass is zero.
kernel void tiled(global float4 *accelerations, global const float4 *bodies, uint count,
                  local float4 *tile)
{
    uint i = get_global_id(0), own = get_local_id(0), size = get_local_size(0);
    float4 self = bodies[min(i, count - 1)];
    float3 sum = 0;
    for (uint first = 0; first < count; first += size) {
        tile[own] = first + own < count ? bodies[first + own] : (float4)0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint j = 0; j < size; j++)
            sum += pull(self, tile[j]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i < count)
        accelerations[i] = (float4)(sum, 0);
}

// Accelerates for the time `kick`, and then coasts for the time `drift`.
kernel void advance(global float4 *bodies, global float4 *velocities,
                    global const float4 *accelerations, float kick, float drift)
{
    size_t i = get_global_id(0);
    velocities[i] += kick * accelerations[i];
    bodies[i] += drift * velocities[i];
}

// A body's kinetic energy, and its half of the potential energy of each pair that it is in.
kernel void energy(global float *energies, global const float4 *bodies,
                   global const float4 *velocities, uint count)
{
    uint i = get_global_id(0);
    float4 self = bodies[i];
    float potential = 0, lost = 0;
    for (uint j = 0; j < count; j++) {
        float3 d = bodies[j].xyz - self.xyz;
        // Kahan's sum, so that its own rounding does not pass for drift.
        float term = (j == i ? 0 : bodies[j].w * rsqrt(dot(d, d) + SOFTENING * SOFTENING)) - lost;
        float next = potential + term;
        lost = next - potential - term;
        potential = next;
    }
    energies[i] = self.w * (dot(velocities[i], velocities[i]) - potential) / 2;
}
