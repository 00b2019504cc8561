#ifndef ACCEL_CORE_GRAPH_H
#define ACCEL_CORE_GRAPH_H

#include "core/stream.h"

/* Adds the work to the stream's graph. False if the stream turns out not to be recording. */
bool graph_record(accel_stream *stream, const struct work *work, accel_status *status);

#endif
