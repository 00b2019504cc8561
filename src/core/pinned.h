#ifndef ACCEL_CORE_PINNED_H
#define ACCEL_CORE_PINNED_H

#include <accel.h>

/* Ordinary memory, aligned for any vector. NULL if there is no room. */
void *host_allocate(size_t size);

/* Notes that `device` will copy to or from `host`, and gives the pinned memory that holds it, if
 * any. The result is borrowed from the user, who must still hold it. */
accel_status pinned_note_use(const void *host, accel_device *device, accel_pinned **out);

#endif
