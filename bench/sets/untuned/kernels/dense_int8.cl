// A fully connected layer on 8-bit weights and activations, four products at a time.
__kernel void dense_int8(__global const char4 *in, __global const char4 *weights,
                         __global const int *bias, __global char *out, uint quads, uint shift)
{
    size_t neuron = get_global_id(0), sample = get_global_id(1), neurons = get_global_size(0);
    int sum = bias[neuron];
    for (uint q = 0; q < quads; q++) {
        int4 products =
            convert_int4(in[sample * quads + q]) * convert_int4(weights[q * neurons + neuron]);
        sum += products.x + products.y + products.z + products.w;
    }
    out[sample * neurons + neuron] = convert_char_sat(sum >> shift);
}
