// The assignment step of k-means: the nearest centre of each point.
//
//   cruller run kmeans.cl --global 3 --arg n=3 --arg k=2 --arg dimensions=2
//       --arg points=0,1,9,9,2,0 --arg centres=0,0,8,8 --arg nearest=zeros:3 --print nearest

kernel void kmeans(int n, int k, int dimensions, global const float *points,
                   global const float *centres, global int *nearest)
{
    const int point = get_global_id(0);
    if (point >= n)
        return;

    float least = INFINITY;
    int best = 0;
    for (int centre = 0; centre < k; centre++) {
        float distance = 0;
        for (int i = 0; i < dimensions; i++) {
            const float apart = points[point * dimensions + i] - centres[centre * dimensions + i];
            distance += apart * apart;
        }
        if (distance < least) {
            least = distance;
            best = centre;
        }
    }
    nearest[point] = best;
}
