// C = A B for a CPU, as Goto and van de Geijn arrange it. Both matrices are first packed into
// panels, in the order that the innermost loop reads them. That loop keeps ROWS x COLUMNS of C in
// vector registers, while a panel of A stays in the first cache and a block of B in the second.
//
// The host defines LANES (doubles in a register), ROWS, VECTORS, TILE_ROWS and TILE_COLUMNS.
typedef double vector __attribute__((ext_vector_type(LANES)));
typedef vector unaligned_vector __attribute__((aligned(8)));
enum { COLUMNS = VECTORS * LANES, DEPTH = 256 };

// One work-item is a whole thread's worth of work here.
#define ALONE __attribute__((reqd_work_group_size(1, 1, 1)))

// The last panel repeats the last row; what that adds to C is never stored.
kernel ALONE void pack_a(global double *panels, global const double *a, uint order)
{
    size_t top = get_group_id(0) * ROWS;
    for (size_t k = 0; k < order; k++) {
#pragma unroll
        for (size_t i = 0; i < ROWS; i++)
            panels[top * order + k * ROWS + i] = a[min(top + i, order - 1UL) * order + k];
    }
}

// A work-item packs ROWS rows of B.
kernel ALONE void pack_b(global double *panels, global const double *b, uint order)
{
    size_t top = get_group_id(0) * ROWS, bottom = min(top + ROWS, (size_t)order);
    for (size_t left = 0; left < order; left += COLUMNS) {
        for (size_t k = top; k < bottom; k++) {
            global double *to = panels + left * order + k * COLUMNS;
            global const double *from = b + k * order + left;
            if (left + COLUMNS <= order) {
                for (size_t j = 0; j < VECTORS; j++)
                    ((global vector *)to)[j] = ((global const unaligned_vector *)from)[j];
            } else {
                for (size_t j = 0; j < COLUMNS; j++)
                    to[j] = left + j < order ? from[j] : 0;
            }
        }
    }
}

// Stores the product of `depth` steps of two panels in `c`, or adds it to what `c` holds. Where it
// would stick out of the matrix, `c` is null and it goes to `edge`.
void multiply_panels(double *edge, global double *c, size_t pitch, global const double *a,
                     global const vector *b, size_t depth, bool adds)
{
    vector sums[ROWS][VECTORS] = {0};
#pragma unroll 2
    for (size_t k = 0; k < depth; k++, a += ROWS, b += VECTORS) {
#pragma unroll
        for (size_t i = 0; i < ROWS * VECTORS; i++)
            sums[i / VECTORS][i % VECTORS] += a[i / VECTORS] * b[i % VECTORS];
    }
#pragma unroll
    for (size_t i = 0; i < ROWS * VECTORS; i++) {
        vector sum = sums[i / VECTORS][i % VECTORS];
        if (c) {
            global unaligned_vector *row = (global unaligned_vector *)(c + i / VECTORS * pitch);
            row[i % VECTORS] = adds ? row[i % VECTORS] + sum : sum;
        } else {
            ((unaligned_vector *)edge)[i] = sum;
        }
    }
}

kernel ALONE void multiply(global double *c, global const double *a_panels,
                           global const double *b_panels, uint order)
{
    size_t first_left = get_group_id(0) * TILE_COLUMNS, first_top = get_group_id(1) * TILE_ROWS;
    size_t right = min(first_left + TILE_COLUMNS, (size_t)order);
    size_t bottom = min(first_top + TILE_ROWS, (size_t)order);
    for (size_t k = 0; k < order; k += DEPTH) {
        for (size_t top = first_top; top < bottom; top += ROWS) {
            for (size_t left = first_left; left < right; left += COLUMNS) {
                global double *to = c + top * order + left;
                bool is_whole = top + ROWS <= order && left + COLUMNS <= order;
                double edge[ROWS * COLUMNS];
                multiply_panels(edge, is_whole ? to : 0, order, a_panels + top * order + k * ROWS,
                                (global const vector *)(b_panels + left * order + k * COLUMNS),
                                min(order - k, (size_t)DEPTH), k > 0);
                for (size_t i = 0; !is_whole && i < ROWS && top + i < order; i++) {
                    for (size_t j = 0; j < COLUMNS && left + j < order; j++)
                        to[i * order + j] = edge[i * COLUMNS + j] + (k ? to[i * order + j] : 0);
                }
            }
        }
    }
}
