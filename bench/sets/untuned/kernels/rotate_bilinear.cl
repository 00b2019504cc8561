// Rotates an image about its centre, with bilinear sampling and zero outside it.
float texel(__global const float *image, int2 at, int2 size)
{
    if (any(at < 0) || any(at >= size))
        return 0.0f;
    return image[mad24(at.y, size.x, at.x)];
}

__kernel void rotate_bilinear(__global const float *in, __global float *out, float angle,
                              int width, int height)
{
    int2 size = (int2)(width, height);
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float2 centre = 0.5f * convert_float2(size);
    float2 d = convert_float2(at) - centre;
    float c = cos(angle), s = sin(angle);
    float2 from = centre + (float2)(c * d.x - s * d.y, s * d.x + c * d.y);
    float2 corner = floor(from), t = from - corner;
    int2 p = convert_int2(corner);
    float top = mix(texel(in, p, size), texel(in, p + (int2)(1, 0), size), t.x);
    float bottom = mix(texel(in, p + (int2)(0, 1), size), texel(in, p + 1, size), t.x);
    out[at.y * width + at.x] = mix(top, bottom, t.y);
}
