/* Streams, gates and events, as accel_backend.h describes them. A stream is a queue. */
#ifndef ACCEL_CPU_STREAM_H
#define ACCEL_CPU_STREAM_H

#include <accel_backend.h>

accel_status stream_create(void *device, void **stream);
void stream_destroy(void *stream);
accel_status stream_wait(void *stream);

accel_status gate_close(void *stream, void **gate);
void gate_open(void *gate);

accel_status event_record(void *stream, bool timed, void **out);
void event_release(void *handle);
accel_status event_query(void *handle, bool *done);
accel_status event_wait(void *handle);
accel_status event_join(void *stream, void *handle);
accel_status event_elapsed(void *start, void *end, double *seconds);

#endif
