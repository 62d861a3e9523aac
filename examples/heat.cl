// One step of heat flow in a box, by the seven-point stencil. A work-item walks up one column and
// keeps the cells below and above in registers. The faces stay as they are.
//
//   cruller run heat.cl --global 4,4 --arg nx=4 --arg ny=4 --arg nz=4 --arg rate=0.1
//       --arg before=random:64 --arg after=zeros:64 --print after

#define AT(x, y, z) ((x) + nx * ((y) + ny * (z)))

kernel void heat(int nx, int ny, int nz, float rate, global const float *before, global float *after)
{
    const int x = get_global_id(0), y = get_global_id(1);
    if (x < 1 || x >= nx - 1 || y < 1 || y >= ny - 1)
        return;

    float below = before[AT(x, y, 0)], here = before[AT(x, y, 1)];
    for (int z = 1; z < nz - 1; z++) {
        const float above = before[AT(x, y, z + 1)];
        const float around = before[AT(x - 1, y, z)] + before[AT(x + 1, y, z)] +
                             before[AT(x, y - 1, z)] + before[AT(x, y + 1, z)] + below + above;
        after[AT(x, y, z)] = here + rate * (around - 6 * here);
        below = here;
        here = above;
    }
}
