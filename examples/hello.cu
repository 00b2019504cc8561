// Every thread of every block runs this function once.
__global__ void hello(unsigned *places)
{
    unsigned place = blockIdx.x * blockDim.x + threadIdx.x;
    printf("Hello from thread %u of block %u\n", threadIdx.x, blockIdx.x);
    places[place] = place + 1;
}
