// c = a + b, a - b and a b, for square matrices stored by rows. A work-item makes one element.

kernel void add(global int *c, global const int *a, global const int *b, uint order)
{
    size_t column = get_global_id(0), row = get_global_id(1), i = row * order + column;
    if (column < order && row < order)
        c[i] = a[i] + b[i];
}

kernel void subtract(global int *c, global const int *a, global const int *b, uint order)
{
    size_t column = get_global_id(0), row = get_global_id(1), i = row * order + column;
    if (column < order && row < order)
        c[i] = a[i] - b[i];
}

kernel void multiply(global int *c, global const int *a, global const int *b, uint order)
{
    size_t column = get_global_id(0), row = get_global_id(1);
    if (column >= order || row >= order)
        return;
    int sum = 0;
    for (size_t k = 0; k < order; k++)
        sum += a[row * order + k] * b[k * order + column];
    c[row * order + column] = sum;
}
