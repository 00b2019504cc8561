// Casts a ray per pixel at a few spheres, and a second one towards the light for shadows.
float intersect(float4 sphere, float3 origin, float3 ray)
{
    float3 to_centre = sphere.xyz - origin;
    float along = dot(to_centre, ray);
    float gap = along * along - dot(to_centre, to_centre) + sphere.w * sphere.w;
    if (gap <= 0.0f || along <= 0.0f)
        return INFINITY;
    return along - sqrt(gap);
}

__kernel void ray_spheres(__constant float4 *spheres, __global float *image, int count)
{
    const float3 light = (float3)(0.48f, 0.6f, -0.64f);
    int x = get_global_id(0), y = get_global_id(1), side = get_global_size(0);
    float3 ray = normalize((float3)((float)x / side - 0.5f, (float)y / side - 0.5f, 1.0f));
    float nearest = INFINITY, shade = 0.0f;
    int hit = -1;
    for (int s = 0; s < count; s++) {
        float t = intersect(spheres[s], 0.0f, ray);
        if (t < nearest) {
            nearest = t;
            hit = s;
        }
    }
    if (hit >= 0) {
        float3 point = nearest * ray;
        shade = 0.1f + fmax(dot((point - spheres[hit].xyz) / spheres[hit].w, light), 0.0f);
        for (int s = 0; s < count; s++) {
            if (s != hit && intersect(spheres[s], point, light) < INFINITY) {
                shade = 0.1f;
                break;
            }
        }
    }
    image[y * side + x] = shade;
}
