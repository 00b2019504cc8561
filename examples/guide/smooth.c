/* Usage: smooth KERNEL-FILE ROWS
 * The program of docs/guide.md. Each work-item of the kernel makes ROWS rows of the result. */
#include <accel.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 2048, FRAMES = 20 };

static void check(accel_status status)
{
    if (status == ACCEL_OK)
        return;
    fprintf(stderr, "smooth: %s\n", accel_last_error());
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    long rows = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (rows < 1 || N % rows) {
        fprintf(stderr, "Usage: smooth KERNEL-FILE ROWS, where ROWS divides %d\n", N);
        return 2;
    }
    static int image[N * N];
    for (int i = 0; i < N * N; i++)
        image[i] = i % 251;

    accel_device *device;
    accel_program *program;
    accel_kernel *smooth;
    accel_buffer *in, *out;
    check(accel_device_open(NULL, &device));
    check(accel_program_build(device, &(accel_program_desc){.path = argv[1]}, &program));
    check(accel_kernel_create(program, "smooth", &smooth));
    check(accel_buffer_create(device, &(accel_buffer_desc){.size = sizeof image, .data = image},
                              &in));
    check(accel_buffer_create(device, &(accel_buffer_desc){.size = sizeof image}, &out));

    accel_region_begin("frames");
    const accel_range range = {.dims = 2, .items = {N, N / rows}};
    for (int frame = 0; frame < FRAMES; frame++)
        check(accel_kernel_launch(smooth, NULL, &range, ACCEL_ARGS(in, out, N)));
    check(accel_device_wait(device));
    accel_region_end();

    check(accel_buffer_read(out, NULL, 0, sizeof image, image));
    printf("the last sum is %d\n", image[N * N - 1]);
    accel_buffer_release(in);
    accel_buffer_release(out);
    accel_kernel_release(smooth);
    accel_program_release(program);
    accel_device_release(device);
    return EXIT_SUCCESS;
}
