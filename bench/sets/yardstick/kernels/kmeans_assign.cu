// The nearest centre of each point; the points are stored feature by feature.
extern "C" __global__ void kmeans_assign(const float *points, const float *centres, int *label,
                                         int n, int clusters, int features)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float best = 3.402823466e38f;
    int nearest = 0;
    for (int c = 0; c < clusters; c++) {
        float dist = 0.0f;
        for (int f = 0; f < features; f++) {
            float d = points[f * n + i] - centres[c * features + f];
            dist += d * d;
        }
        if (dist < best) {
            best = dist;
            nearest = c;
        }
    }
    label[i] = nearest;
}
