kernel void spin(volatile global int *x) { while (!*x) continue; }
