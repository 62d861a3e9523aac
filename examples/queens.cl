// Counts the ways to place n queens, n at most 16, by backtracking with a stack in private memory.
// A work-item's two ids are the columns of the first two queens.
//
//   cruller run queens.cl --global 6,6 --arg n=6 --arg solutions=zeros:1 --print solutions

typedef struct {
    uint columns, rising, falling; // the squares of this row that are attacked
    uint untried;
} Row;

Row place(Row row, uint queen, uint board)
{
    Row next = {row.columns | queen, (row.rising | queen) << 1, (row.falling | queen) >> 1, 0};
    next.untried = board & ~(next.columns | next.rising | next.falling);
    return next;
}

kernel void queens(int n, global uint *solutions)
{
    const uint board = (1u << n) - 1;
    const Row empty = {0, 0, 0, board};
    const Row second = place(empty, 1u << get_global_id(0), board);
    if (!(second.untried >> get_global_id(1) & 1))
        return;

    Row stack[16];
    stack[2] = place(second, 1u << get_global_id(1), board);
    uint count = 0;
    for (int depth = 2; depth >= 2;) {
        const uint untried = stack[depth].untried, queen = untried & -untried;
        if (!untried) {
            depth--;
            continue;
        }
        stack[depth].untried ^= queen;
        if (depth == n - 1) {
            count++;
        } else {
            stack[depth + 1] = place(stack[depth], queen, board);
            depth++;
        }
    }
    atomic_add(solutions, count);
}
