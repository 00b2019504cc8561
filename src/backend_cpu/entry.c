#include "backend.h"

const accel_backend *accel_backend_entry(const accel_backend_host *host)
{
    return cpu_backend(host);
}
