// y = a * x + y, one work-item an element.
//
//   cruller run saxpy.cl --global 8 --arg n=8 --arg a=0.5 --arg x=range:8 --arg y=zeros:8 --print y

kernel void saxpy(uint n, float a, global const float *restrict x, global float *restrict y)
{
    uint i = get_global_id(0);
    if (i < n)
        y[i] = fma(a, x[i], y[i]);
}
