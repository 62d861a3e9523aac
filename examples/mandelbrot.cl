// How many steps each point takes to leave the circle of radius 2, up to a limit.
//
//   cruller run mandelbrot.cl --global 8,4 --arg left=-2 --arg top=-1 --arg pitch=0.4
//       --arg limit=50 --arg steps=zeros:32 --print steps

kernel void mandelbrot(float left, float top, float pitch, int limit, global int *steps)
{
    const size_t column = get_global_id(0), row = get_global_id(1);
    const float cx = fma(column, pitch, left), cy = fma(row, pitch, top);
    float x = 0, y = 0;
    int count = 0;
    while (count < limit && fma(x, x, y * y) <= 4) {
        const float next_x = fma(x, x, fma(-y, y, cx));
        y = fma(2 * x, y, cy);
        x = next_x;
        count++;
    }
    steps[row * get_global_size(0) + column] = count;
}
