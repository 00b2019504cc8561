// Lennard-Jones forces from a column-major neighbour list, with a cut-off.
__kernel void lennard_jones(__global const float4 *position, __global const int *neighbours,
                            __global float4 *force, float cutoff_squared, int per_atom, int atoms)
{
    uint i = get_global_id(0);
    float4 here = position[i];
    float3 total = 0.0f;
    for (int n = 0; n < per_atom; n++) {
        float3 d = here.xyz - position[neighbours[n * atoms + i]].xyz;
        float r2 = dot(d, d);
        if (r2 < cutoff_squared) {
            float inverse2 = 1.0f / r2;
            float inverse6 = inverse2 * inverse2 * inverse2;
            total += d * (inverse2 * inverse6 * (48.0f * inverse6 - 24.0f));
        }
    }
    force[i] = (float4)(total, 0.0f);
}
