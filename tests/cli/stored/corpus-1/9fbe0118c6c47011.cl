constant float weights[] = {1, 2, 3, 4};

kernel void NAME(global float *data, float by)
{
    if (!get_global_id(0))
        printf("by %g\n", by);
    data[get_global_id(0)] *= by * weights[get_global_id(0) % 4];
}
