/* Scans are with the reductions, one of which is written on them. */
#include "reduce.h"
