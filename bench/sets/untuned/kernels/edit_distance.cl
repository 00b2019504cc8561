// The Levenshtein distance from a query to each word, with the table's row in private memory.
#define LONGEST 32

__kernel void edit_distance(__global const uchar *words, __global const uchar *lengths,
                            __constant uchar *query, __global int *distance, int query_length,
                            int count)
{
    int word = get_global_id(0);
    if (word >= count)
        return;
    int row[LONGEST + 1];
    for (int j = 0; j <= query_length; j++)
        row[j] = j;
    for (int i = 1; i <= lengths[word]; i++) {
        uchar letter = words[word * LONGEST + i - 1];
        int diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= query_length; j++) {
            int best = min(min(row[j], row[j - 1]) + 1, diagonal + (letter != query[j - 1]));
            diagonal = row[j];
            row[j] = best;
        }
    }
    distance[word] = row[query_length];
}
