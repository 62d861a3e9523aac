// The Fourier transform of each row of 128 complex numbers, by Stockham's method in local memory.
//
//   cruller run fft.cl --global 64 --arg rows=range:256 --print rows

#define SIZE 128

kernel __attribute__((reqd_work_group_size(SIZE / 2, 1, 1)))
void fft(global float2 *rows)
{
    local float2 row[SIZE];
    const uint item = get_local_id(0);
    rows += get_group_id(0) * SIZE;
    float2 a = rows[item], b = rows[item + SIZE / 2];

    for (uint span = 1; span < SIZE; span *= 2) {
        const uint k = item % span, place = 2 * (item - k) + k;
        const float angle = -M_PI_F * k / span;
        const float c = cos(angle), s = sin(angle);
        const float2 turned = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
        row[place] = a + turned;
        row[place + span] = a - turned;
        barrier(CLK_LOCAL_MEM_FENCE);
        a = row[item];
        b = row[item + SIZE / 2];
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    rows[item] = a;
    rows[item + SIZE / 2] = b;
}
