#include "fuzz.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define BANNER "%%MatrixMarket matrix "
#define GENERAL BANNER "coordinate real general\n"
#define COUNT(array) (sizeof(array) / sizeof *(array))

static const struct sample {
    const char *text;
    size_t rows, columns, entries;
    double dense[9];
} samples[] = {
    {GENERAL "% a comment\n2 3 3\n2 3 -.5\n1 2 150\n2 1 0\n", 2, 3, 3, {0, 150, 0, 0, 0, -.5}},
    /* The same, as other systems and hands would save it. */
    {"\xef\xbb\xbf%%MATRIXMARKET Matrix\tCoordinate REAL General \r\n\r\n  % caf\xc3\xa9\r\n"
     " 2\t3  3\r\n2 3 -5.0D-01\r\n\t\r\n% between\r\n+1\t02\t1.5d+2 \r\n2 1 0.",
     2,
     3,
     3,
     {0, 150, 0, 0, 0, -.5}},
    {BANNER "coordinate real general\r1 1 1\r1 1 7\r", 1, 1, 1, {7}},
    {GENERAL "2 2 3\n2 2 1\n1 1 5\n2 2 3\n", 2, 2, 2, {5, 0, 0, 4}},
    {GENERAL "3 2 0\n", 3, 2, 0, {0}},
    {GENERAL "0 0 0", 0, 0, 0, {0}},
    {BANNER "coordinate integer symmetric\n2 2 2\n1 1 3\n2 1 -4\n", 2, 2, 3, {3, -4, -4, 0}},
    {BANNER "coordinate real hermitian\n2 2 1\n1 2 6\n", 2, 2, 2, {0, 6, 6, 0}},
    {BANNER "coordinate real skew-symmetric\n2 2 1\n2 1 4\n", 2, 2, 2, {0, -4, 4, 0}},
    {BANNER "coordinate pattern symmetric\n3 3 2\n3 1\n2 2\n", 3, 3, 3, {0, 0, 1, 0, 1, 0, 1}},
    {BANNER "array real general\n2 3\n1\n2\n3\n4\n5\n0\n", 2, 3, 6, {1, 3, 5, 2, 4, 0}},
    {BANNER "array integer symmetric\n2 2\n1\n2\n3\n", 2, 2, 4, {1, 2, 2, 3}},
    {BANNER "array real skew-symmetric\n3 3\n1\n2\n3\n", 3, 3, 9, {0, -1, -2, 1, 0, -3, 2, 3, 0}},
};

static void assert_refused(const char *text, size_t size, const char *complaint)
{
    struct sparse_matrix matrix;
    struct sparse_error error;
    assert_false(read_from_memory(text, size, &matrix, &error));
    if (!strstr(error.text, complaint))
        fail_msg("'%s' lacks '%s'", error.text, complaint);
}

static void each_kind_of_file_gives_its_matrix(void **state)
{
    (void)state;
    for (const struct sample *sample = samples; sample < samples + COUNT(samples); sample++) {
        struct sparse_matrix matrix;
        struct sparse_error error;
        if (!read_from_memory(sample->text, strlen(sample->text), &matrix, &error))
            fail_msg("%s in %s", error.text, sample->text);
        assert_int_equal(matrix.rows, sample->rows);
        assert_int_equal(matrix.columns, sample->columns);
        assert_int_equal(matrix.entries, sample->entries);
        double dense[COUNT(sample->dense)] = {0};
        for (size_t row = 0; row < matrix.rows; row++) {
            for (size_t i = matrix.starts[row]; i < matrix.starts[row + 1]; i++)
                dense[row * matrix.columns + matrix.indices[i]] = matrix.values[i];
        }
        assert_memory_equal(dense, sample->dense, sizeof dense);
        sparse_free(&matrix);
    }
}

static void a_bad_file_is_refused_with_its_line_and_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "line 1: a Matrix Market file starts with %%MatrixMarket"},
        {"%%MatrixMarket vector array real general\n", "line 1: expected %%MatrixMarket matrix"},
        {BANNER "coordinate complex general\n1 1 1\n1 1 1 1\n", "line 1: the matrix is complex"},
        {BANNER "coordinate real \033[2J\n", "line 1: '?[2J' is not a known symmetry"},
        {BANNER "array pattern general\n", "line 1: a pattern matrix cannot"},
        {GENERAL "% only this\n", "the file ends before the size"},
        {GENERAL "2 2\n", "line 2: expected ROWS COLUMNS ENTRIES, but found 2 words"},
        {GENERAL "-2 2 1\n", "line 2: the row count is '-2'"},
        {GENERAL "2 2 99999999999999999999\n", "line 2: the entry count is"},
        {GENERAL "2 2 2\n1 1 1", "line 3: the file ends after 1 of its 2 entries"},
        {GENERAL "2 2 1\n1 1", "line 3: expected ROW COLUMN VALUE"},
        {GENERAL "2 2 1\n1 1 1 1\n", "line 3: expected ROW COLUMN VALUE, but found 4"},
        {GENERAL "2 2 1\n1 1 1\n2 2 1\n", "line 4: more than the 1 entries that line 2 gives"},
        {GENERAL "2 2 1\n\n0 1 1\n", "line 4: the row is '0', not a whole number from 1 to 2"},
        {GENERAL "2 2 1\n1 3 1\n", "line 3: the column is '3'"},
        {GENERAL "2 2 1\n1 1 1,5\n", "line 3: '1,5' is not a real number"},
        {GENERAL "2 2 1\n1 1 nan\n", "line 3: 'nan' is not a real number"},
        {GENERAL "2 2 1\n1 1 1e", "line 3: '1e' is not a real number"},
        {GENERAL "2 2 1\n1 1 1e999\n", "line 3: '1e999' is out of range"},
        {GENERAL "2 2 2\n2 1 1e308\n2 1 1e308\n", "row 2, column 1 add up to more"},
        {BANNER "coordinate integer general\n1 1 1\n1 1 .5\n", "line 3: '.5' is not an integer"},
        {BANNER "coordinate real symmetric\n2 3 0\n", "line 2: a symmetric matrix must be square"},
        {BANNER "coordinate real symmetric\n2 2 2\n2 1 1\n1 2 1\n",
         "line 4: entries on both sides"},
        {BANNER "coordinate real skew-symmetric\n2 2 1\n1 1 1\n", "line 3: the diagonal"},
        /* Sizes that it would take gigabytes to believe. */
        {GENERAL "2000000000 2000000000 2000000000\n1 1 1\n", "after 1 of its 2000000000"},
        {GENERAL "2000000000 1 1\n1 1 1\n", "line 2: 2000000000 by 1 with 1 entries leaves"},
        {BANNER "array real general\n40000 40000\n1\n", "after 1 of its 1600000000"},
        {BANNER "array real general\n50000 50000\n1\n", "line 2: 50000 by 50000 is more than"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refused(cases[i][0], strlen(cases[i][0]), cases[i][1]);
    assert_refused("\xff\xfe%\0%\0", 6, "line 1: a zero byte");
}

static void only_a_comment_may_be_very_long(void **state)
{
    (void)state;
    char text[8000];
    sprintf(text, "%s%%%03000d\n1 1 1\n1 1 %03000d\n", GENERAL, 0, 1);
    assert_refused(text, strlen(text), "line 4: longer than 1024");
}

static void mutated_files_are_read_or_refused(void **state)
{
    (void)state;
    static const char alphabet[] = "0011223456789 \t\r\n\n%.-+eD\xff";
    unsigned short seed[3] = {1, 2, 3};
    size_t accepted = 0;
    for (size_t round = 0; round < 50000; round++) {
        uint8_t text[512];
        const char *original = samples[round % COUNT(samples)].text;
        size_t size = strlen(original);
        memcpy(text, original, size + 1);
        for (long edits = 1 + nrand48(seed) % 3; edits > 0; edits--) {
            size_t at = (size_t)nrand48(seed) % size, skip = (size_t)nrand48(seed) % 3;
            /* Inserts, replaces or deletes. */
            if (at + skip <= size) {
                memmove(text + at + 1, text + at + skip, size - at - skip);
                size += 1 - skip;
            }
            text[at] = (uint8_t)alphabet[(size_t)nrand48(seed) % sizeof alphabet];
        }
        accepted += fuzz_one(text, size);
    }
    assert_in_range(accepted, 500, 25000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_file_gives_its_matrix),
        cmocka_unit_test(a_bad_file_is_refused_with_its_line_and_cause),
        cmocka_unit_test(only_a_comment_may_be_very_long),
        cmocka_unit_test(mutated_files_are_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
