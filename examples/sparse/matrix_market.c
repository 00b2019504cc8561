/* Memory follows what a file holds, never what it claims: entries are gathered as they are read,
 * and the rows are allocated only once all are there. */
#include "sparse.h"

#include <err.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 1024, MOST_WORDS = 5 };
/* How many more rows or columns than entries a matrix may have. */
enum { MOST_EMPTY = 1 << 24 };

enum format { COORDINATE, ARRAY };
enum field { REAL, DOUBLE, INTEGER, PATTERN, COMPLEX };
enum symmetry { GENERAL, SYMMETRIC, SKEW, HERMITIAN };

struct entry {
    uint32_t row, column;
    double value;
};

struct reader {
    FILE *file;
    struct sparse_error *error;

    size_t line_number, word_count; /* no words at the end of the file */
    char line[LONGEST_LINE + 1], *words[MOST_WORDS];

    int format, field, symmetry;
    size_t rows, columns, promised, size_line;
    bool has_lower, has_upper;
    struct entry *entries;
    size_t count, capacity;
};

__attribute__((format(printf, 2, 3))) static bool fail(struct reader *reader, const char *format,
                                                       ...)
{
    char *text = reader->error->text;
    size_t used = (size_t)sprintf(text, "line %zu: ", reader->line_number);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, sizeof reader->error->text - used, format, arguments);
    va_end(arguments);
    /* What is quoted from the file must not command the terminal. */
    for (; *text; text++) {
        if (*text < ' ' || *text > '~')
            *text = '?';
    }
    return false;
}

/* Reads up to LF, CRLF or CR. Only a comment may be longer than LONGEST_LINE. */
static bool read_line(struct reader *reader)
{
    size_t length = 0;
    int byte;
    reader->line_number++;
    while ((byte = getc_unlocked(reader->file)) != EOF && byte != '\n' && byte != '\r') {
        if (byte == 0)
            return fail(reader, "a zero byte: this is not ASCII or UTF-8 text");
        bool is_space = byte == ' ' || byte == '\t';
        if (is_space && (length == 0 || reader->line[length - 1] == ' '))
            continue;
        if (length < LONGEST_LINE)
            reader->line[length++] = (char)(is_space ? ' ' : byte);
        else if (reader->line[0] != '%')
            return fail(reader, "longer than %d characters", LONGEST_LINE);
    }
    if (byte == '\r' && (byte = getc_unlocked(reader->file)) != '\n')
        ungetc(byte, reader->file);
    reader->line[length] = 0;
    return !ferror(reader->file) || fail(reader, "cannot read: %s", strerror(errno));
}

/* Splits the next line that is not blank into words. */
static bool read_words(struct reader *reader, bool skip_comments)
{
    for (reader->word_count = 0; !reader->word_count && !feof(reader->file);) {
        if (!read_line(reader))
            return false;
        char *rest = reader->line;
        if (reader->line_number == 1 && !strncmp(rest, "\xef\xbb\xbf", 3))
            rest += 3;
        if (skip_comments && *rest == '%')
            continue;
        for (char *word; (word = strtok_r(rest, " ", &rest)); reader->word_count++) {
            if (reader->word_count < MOST_WORDS)
                reader->words[reader->word_count] = word;
        }
    }
    return true;
}

static bool choose(struct reader *reader, const char *word, const char *what,
                   const char *const *choices, int *out)
{
    for (*out = 0; choices[*out]; ++*out) {
        if (!strcasecmp(word, choices[*out]))
            return true;
    }
    return fail(reader, "'%.40s' is not a known %s", word, what);
}

static bool read_banner(struct reader *reader)
{
    static const char *const formats[] = {"coordinate", "array", NULL};
    static const char *const fields[] = {"real", "double", "integer", "pattern", "complex", NULL};
    static const char *const symmetries[] = {"general", "symmetric", "skew-symmetric", "hermitian",
                                             NULL};
    char **words = reader->words;
    if (!read_words(reader, false))
        return false;
    if (!reader->word_count || strcasecmp(words[0], "%%MatrixMarket") != 0)
        return fail(reader, "a Matrix Market file starts with %%%%MatrixMarket");
    if (reader->word_count != 5 || strcasecmp(words[1], "matrix") != 0)
        return fail(reader, "expected %%%%MatrixMarket matrix FORMAT FIELD SYMMETRY");
    if (!choose(reader, words[2], "format", formats, &reader->format) ||
        !choose(reader, words[3], "field", fields, &reader->field) ||
        !choose(reader, words[4], "symmetry", symmetries, &reader->symmetry))
        return false;
    if (reader->field == COMPLEX)
        return fail(reader, "the matrix is complex, and only real ones are supported");
    if (reader->field == PATTERN && (reader->format == ARRAY || reader->symmetry == SKEW))
        return fail(reader, "a pattern matrix cannot be an array or skew-symmetric");
    return true;
}

static bool parse_count(struct reader *reader, const char *word, const char *what, size_t least,
                        size_t most, size_t *out)
{
    const char *digits = word + (*word == '+');
    *out = strtoull(digits, NULL, 10);
    if (!*digits || digits[strspn(digits, "0123456789")] || *out < least || *out > most)
        return fail(reader, "the %s is '%.40s', not a whole number from %zu to %zu", what, word,
                    least, most);
    return true;
}

static bool parse_value(struct reader *reader, const char *word, double *out)
{
    bool is_integer = reader->field == INTEGER;
    char text[LONGEST_LINE + 1], *end;
    snprintf(text, sizeof text, "%s", word);
    char *fortran_exponent = strpbrk(text, "dD");
    if (fortran_exponent)
        *fortran_exponent = 'e';
    *out = strtod(text, &end);
    if (*end || text[strspn(text, is_integer ? "+-0123456789" : "+-0123456789.eE")])
        return fail(reader, "'%.40s' is not %s", word, is_integer ? "an integer" : "a real number");
    return isfinite(*out) || fail(reader, "'%.40s' is out of range for a double", word);
}

static bool expect_words(struct reader *reader, size_t count, const char *what)
{
    return reader->word_count == count ||
           fail(reader, "expected %s, but found %zu word%s", what, reader->word_count,
                reader->word_count == 1 ? "" : "s");
}

static bool read_size(struct reader *reader)
{
    bool is_array = reader->format == ARRAY;
    if (!read_words(reader, true))
        return false;
    if (!reader->word_count)
        return fail(reader, "the file ends before the size of the matrix");
    reader->size_line = reader->line_number;
    if (!expect_words(reader, 3 - is_array, is_array ? "ROWS COLUMNS" : "ROWS COLUMNS ENTRIES") ||
        !parse_count(reader, reader->words[0], "row count", 0, SPARSE_LIMIT, &reader->rows) ||
        !parse_count(reader, reader->words[1], "column count", 0, SPARSE_LIMIT, &reader->columns))
        return false;
    size_t rows = reader->rows, columns = reader->columns;
    if (reader->symmetry != GENERAL && rows != columns)
        return fail(reader, "a symmetric matrix must be square, not %zu by %zu", rows, columns);
    if (!is_array)
        return parse_count(reader, reader->words[2], "entry count", 0, SPARSE_LIMIT,
                           &reader->promised);
    if (rows * columns > SPARSE_LIMIT)
        return fail(reader, "%zu by %zu is more than %d entries", rows, columns, SPARSE_LIMIT);
    reader->promised = reader->symmetry == GENERAL ? rows * columns
                       : reader->symmetry == SKEW  ? rows * (rows - 1) / 2
                                                   : rows * (rows + 1) / 2;
    return true;
}

static bool append(struct reader *reader, size_t row, size_t column, double value)
{
    if (reader->count == SPARSE_LIMIT)
        return fail(reader, "more than %d entries, with both triangles", SPARSE_LIMIT);
    if (reader->count == reader->capacity) {
        reader->capacity = 2 * reader->capacity + 64;
        struct entry *grown = reallocarray(reader->entries, reader->capacity, sizeof *grown);
        if (!grown)
            return fail(reader, "out of memory");
        reader->entries = grown;
    }
    reader->entries[reader->count++] = (struct entry){(uint32_t)row, (uint32_t)column, value};
    return true;
}

static bool add(struct reader *reader, size_t row, size_t column, double value)
{
    if (reader->symmetry == SKEW && row == column && value != 0)
        return fail(reader, "the diagonal of a skew-symmetric matrix must be zero");
    /* A file that lists both triangles would have every entry doubled. */
    reader->has_lower |= row > column;
    reader->has_upper |= row < column;
    if (reader->symmetry != GENERAL && reader->has_lower && reader->has_upper)
        return fail(reader, "entries on both sides of the diagonal: call the matrix general, or "
                            "give one triangle");
    if (!append(reader, row, column, value))
        return false;
    size_t mirror_row = column, mirror_column = row;
    return reader->symmetry == GENERAL || row == column ||
           append(reader, mirror_row, mirror_column, reader->symmetry == SKEW ? -value : value);
}

static bool read_entry_line(struct reader *reader, size_t done)
{
    if (!read_words(reader, true))
        return false;
    return reader->word_count ||
           fail(reader, "the file ends after %zu of its %zu entries", done, reader->promised);
}

static bool read_coordinates(struct reader *reader)
{
    bool has_value = reader->field != PATTERN;
    for (size_t done = 0; done < reader->promised; done++) {
        size_t row, column;
        double value = 1;
        if (!read_entry_line(reader, done) ||
            !expect_words(reader, 2 + has_value, has_value ? "ROW COLUMN VALUE" : "ROW COLUMN") ||
            !parse_count(reader, reader->words[0], "row", 1, reader->rows, &row) ||
            !parse_count(reader, reader->words[1], "column", 1, reader->columns, &column) ||
            (has_value && !parse_value(reader, reader->words[2], &value)) ||
            !add(reader, row - 1, column - 1, value))
            return false;
    }
    return true;
}

/* Column by column; from the diagonal down if symmetric, and without it if skew-symmetric. */
static bool read_array(struct reader *reader)
{
    size_t done = 0;
    for (size_t column = 0; reader->rows && column < reader->columns; column++) {
        for (size_t row = reader->symmetry == GENERAL ? 0 : column; row < reader->rows; row++) {
            double value = 0;
            bool is_given = reader->symmetry != SKEW || row != column;
            if (is_given &&
                (!read_entry_line(reader, done++) || !expect_words(reader, 1, "VALUE") ||
                 !parse_value(reader, reader->words[0], &value)))
                return false;
            if (!add(reader, row, column, value))
                return false;
        }
    }
    return true;
}

static bool read_end(struct reader *reader)
{
    if (!read_words(reader, true))
        return false;
    if (reader->word_count)
        return fail(reader, "more than the %zu entries that line %zu gives", reader->promised,
                    reader->size_line);
    reader->line_number = reader->size_line;
    if (reader->rows > reader->count + MOST_EMPTY || reader->columns > reader->count + MOST_EMPTY)
        return fail(reader, "%zu by %zu with %zu entries leaves more than %d rows or columns empty",
                    reader->rows, reader->columns, reader->count, MOST_EMPTY);
    return true;
}

/* By value too, so that duplicates add up to the same bits in whatever order a file has them. */
static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    if (a->row != b->row)
        return a->row < b->row ? -1 : 1;
    if (a->column != b->column)
        return a->column < b->column ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

static bool compress(struct reader *reader, struct sparse_matrix *matrix)
{
    *matrix = (struct sparse_matrix){
        .rows = reader->rows,
        .columns = reader->columns,
        .starts = calloc(reader->rows + 1, sizeof *matrix->starts),
        .indices = calloc(reader->count + 1, sizeof *matrix->indices),
        .values = calloc(reader->count + 1, sizeof *matrix->values),
    };
    if (!matrix->starts || !matrix->indices || !matrix->values)
        return fail(reader, "out of memory");
    if (reader->count)
        qsort(reader->entries, reader->count, sizeof *reader->entries, compare_entries);
    for (size_t i = 0; i < reader->count; i++) {
        const struct entry *entry = &reader->entries[i];
        if (i == 0 || entry->row != entry[-1].row || entry->column != entry[-1].column) {
            matrix->indices[matrix->entries++] = entry->column;
            matrix->starts[entry->row + 1]++;
        }
        matrix->values[matrix->entries - 1] += entry->value;
        if (!isfinite(matrix->values[matrix->entries - 1]))
            return fail(reader,
                        "the entries at row %u, column %u add up to more than a double holds",
                        entry->row + 1, entry->column + 1);
    }
    for (size_t row = 0; row < matrix->rows; row++)
        matrix->starts[row + 1] += matrix->starts[row];
    return true;
}

bool sparse_read(FILE *file, struct sparse_matrix *out, struct sparse_error *error)
{
    struct reader reader = {.file = file, .error = error};
    *out = (struct sparse_matrix){0};
    bool is_read = read_banner(&reader) && read_size(&reader) &&
                   (reader.format == ARRAY ? read_array(&reader) : read_coordinates(&reader)) &&
                   read_end(&reader) && compress(&reader, out);
    free(reader.entries);
    if (!is_read)
        sparse_free(out);
    return is_read;
}

struct sparse_matrix sparse_load(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        err(EXIT_FAILURE, "cannot open %s", path);
    struct sparse_matrix matrix;
    struct sparse_error error;
    if (!sparse_read(file, &matrix, &error))
        errx(EXIT_FAILURE, "%s: %s", path, error.text);
    fclose(file);
    return matrix;
}

void sparse_free(struct sparse_matrix *matrix)
{
    free(matrix->starts);
    free(matrix->indices);
    free(matrix->values);
    *matrix = (struct sparse_matrix){0};
}
