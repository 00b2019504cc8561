/* What a self-checking kernel tells the test. Shared by the C and the CUDA side. */
#ifndef ACCEL_TESTS_CUDA_REPORT_H
#define ACCEL_TESTS_CUDA_REPORT_H

enum { REPORT_FAILURES = 64, REPORT_WORDS = 16, DYNAMIC_SHARED_BYTES = 1024 };

struct failure {
    unsigned long long line, thread, actual, expected;
};

struct report {
    unsigned checks, failures;
    struct failure first[REPORT_FAILURES];
    unsigned long long words[REPORT_WORDS]; /* zeroed, for the kernel's own use */
};

#endif
