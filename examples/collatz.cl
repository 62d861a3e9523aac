// How many steps of 3n + 1 take each number to 1. Lanes leave the loop at different times, which
// makes this a good one for the views:
//
//   cruller collatz.cl --emit=divergence
//   cruller collatz.cl --emit=liveness
//   cruller run collatz.cl --global 32 --arg first=1 --arg steps=zeros:32 --print steps

kernel void collatz(ulong first, global uint *steps)
{
    uint count = 0;
    for (ulong n = first + get_global_id(0); n > 1; count++)
        n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    steps[get_global_id(0)] = count;
}
