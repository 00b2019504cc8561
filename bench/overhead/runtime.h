/* What the overhead benchmark needs from a runtime. Each program links main.c with one of them.
 * A call that fails prints the reason and exits. */
#ifndef OVERHEAD_RUNTIME_H
#define OVERHEAD_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>

/* Has the kernels `empty` and `twice`, which both take (global int *x, int n). */
extern const char overhead_source[];

enum { OVERHEAD_ITEMS = 64, OVERHEAD_GRAPH_NODES = 1000, OVERHEAD_TRANSFER_BYTES = 1000000000 };

/* Opens the device, builds the named kernel and gives it a buffer of OVERHEAD_ITEMS ints. */
void runtime_open(const char *name, const int *values);
void runtime_close(void);

/* Passes the arguments anew and queues one group of OVERHEAD_ITEMS work-items. */
void runtime_launch(void);
void runtime_wait(void);
void runtime_read(int *values);

/* Makes an uninitialized buffer, fills its first `touched` bytes (if any) and waits, and releases
 * it. */
void runtime_cycle_buffer(size_t bytes, size_t touched);

/* Prints, through overhead_report(), any figures that only this runtime has. */
void runtime_report_more(void);

void overhead_report(const char *name, double value, const char *unit);

/* Reports a bare allocation, and transfers of OVERHEAD_TRANSFER_BYTES of pageable memory. */
void overhead_report_gpu_memory(void (*upload)(void *host), void (*download)(void *host));

/* The median time of a call of `step`, in microseconds, from batches of `batch` calls. */
double overhead_microseconds(void (*step)(void), int batch);

#endif
