// Moves charged particles through uniform fields (the Boris scheme) and bounces them off a box.
typedef struct {
    float x, y, z, charge;
    float vx, vy, vz, mass;
} particle;

void bounce(float *position, float *velocity)
{
    if (*position < 0.0f || *position > 1.0f) {
        *position = *position < 0.0f ? -*position : 2.0f - *position;
        *velocity = -*velocity;
    }
}

__kernel void particle_push(__global particle *particles, __constant float4 *fields, float dt,
                            ulong count)
{
    for (size_t i = get_global_id(0); i < count; i += get_global_size(0)) {
        particle p = particles[i];
        float kick = 0.5f * dt * p.charge / p.mass;
        float3 e = kick * fields[0].xyz, b = kick * fields[1].xyz;
        float3 v = (float3)(p.vx, p.vy, p.vz) + e;
        v += cross(v + cross(v, b), 2.0f * b / (1.0f + dot(b, b))) + e;
        p.vx = v.x, p.vy = v.y, p.vz = v.z;
        p.x += dt * v.x, p.y += dt * v.y, p.z += dt * v.z;
        bounce(&p.x, &p.vx);
        bounce(&p.y, &p.vy);
        bounce(&p.z, &p.vz);
        particles[i] = p;
    }
}
