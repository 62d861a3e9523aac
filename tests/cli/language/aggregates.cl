#include "check.h"

typedef struct point {
    int x, y;
} point;

typedef struct {
    char tag;
    point corners[2];
    union {
        uint word;
        struct {
            ushort low, high;
        };
    };
    bool flag;
    float3 colour;
} shape;

struct __attribute__((packed)) tight {
    char first;
    long second;
};

struct spaced {
    char first;
    char second __attribute__((aligned(8)));
} __attribute__((aligned(32)));

#pragma pack(push, 2)
struct paired {
    char first;
    int second;
};
#pragma pack(pop)

struct node {
    constant struct node *next;
    constant char *name;
};

constant shape square = {'s', 1, 2, {3}, .high = 2, .colour = (float3)(1, 2, 3)};
constant int sparse[] = {[4] = 5, 6, [1] = 2};
constant short grid[2][3] = {{1, 2, 3}, 4, 5, [0] = {7}};
constant char greeting[8] = "hi" "\0!";
extern constant struct node ring[2];
constant struct node ring[] = {{ring + 1, "one"}, {&ring[0], &greeting[1]}};
constant int count = sizeof sparse / sizeof *sparse;

constant point origins[] = {{7, 8}, 9, 10};
constant point copies[] = {(point){3, 4}, origins[0]};
constant int picked = origins[1].y + 1;

point flipped(point p)
{
    int x = p.x;
    p.x = p.y;
    p.y = x;
    return p;
}

shape copy_of(constant shape *source)
{
    return *source;
}

int sum(const int values[], int length)
{
    const int weights[] = {1, 10, 100};
    int total = 0;
    for (const int *at = values; at != values + length; at++)
        total += *at * weights[at - values];
    return total;
}

TEST
{
    CHECK(sizeof(shape) == 48 && __alignof__(shape) == 16 && __builtin_offsetof(shape, high) == 22);
    CHECK(__builtin_offsetof(shape, corners[1].y) == 16);
    CHECK(sizeof(struct tight) == 9 && sizeof(struct spaced) == 32 && sizeof(struct paired) == 6);

    constant shape *fixed = &square + zero;
    CHECK(fixed->tag == 's' && fixed->corners[0].y == 2 && fixed->corners[1].x == 3);
    CHECK(fixed->corners[1].y == 0 && fixed->word == 0x20000 && fixed->colour.z == 3);
    CHECK(count == 6 && sparse[zero] == 0 && sparse[zero + 1] == 2 && (zero + 5)[sparse] == 6);
    CHECK(grid[zero][0] == 7 && grid[zero][1] == 0 && grid[1][zero + 1] == 5);
    CHECK(greeting[zero + 3] == '!' && greeting[zero + 7] == 0);
    CHECK(ring[zero].next->next->name[2] == 'e' && *ring[zero].next->name == 'i');
    CHECK(copies[zero].y == 4 && copies[zero + 1].x == 7 && picked == 11 && copies[1].y == 8);
    CHECK(grid[0][1] == 0 && grid[1][0] == 4 && sparse[1] == 2 && square.low == 0);
    CHECK(__func__[zero + 1] == 'e');

    shape s = {.corners[1].y = 4 + zero, 0x10002, true, .tag = 1};
    CHECK(s.tag == 1 && s.corners[0].x == 0 && s.corners[1].y == 4 && s.low == 2 && s.flag);
    point a = {1 + zero, 2}, b = flipped(a), list[3] = {b, a, 5};
    CHECK(a.x == 1 && b.x == 2 && list[0].y == 1 && list[2].x == 5 && list[2].y == 0);
    a = flipped(a);
    b = (point){b.y, b.x};
    CHECK(a.x == 2 && a.y == 1 && b.x == 1 && b.y == 2);
    CHECK((zero ? a : b).x == 1 && (zero, a).x == 2 && (list[0] = list[1] = a).y == 1);
    CHECK(copy_of(fixed).corners[zero + 1].x == 3);
    struct tight tight[2] = {{1, -2}, {3, 1l << 40}};
    CHECK(tight[zero + 1].second == 1l << 40 && tight[zero].second == -2);

    int sized[count], table[] = {3, 1, 4, 1, 5};
    char text[] = {"abc"};
    CHECK(sizeof sized == 24 && table[zero + 2] == 4 && sizeof text == 4 && text[zero + 2] == 'c');
    CHECK(sum(table, 3) == 413 && (int[]){1, 2, 3}[zero + 1] == 2);
    for (int i = 0; i < 3; i++) {
        int fresh[40] = {1};
        fresh[zero + 39] += fresh[zero]++;
        CHECK(fresh[39] == 1);
    }

    int matrix[2][3] = {1, 2, 3, 4, 5, 6}, (*row)[3] = matrix, *cell = *++row, **handle = &cell;
    CHECK(**handle == 4 && cell[-1] == 3 && *(cell - (zero + 2u)) == 2 && row - matrix == 1);
    CHECK(matrix[0] - cell == -3 && cell > matrix[0] && &list[2] - list == 2);
    CHECK(cell[(bool)(zero + 9)] == 5 && *(cell + (zero < 1)) == 5 && *(cell - (bool)!zero) == 3);
    local point shared[2];
    local point *first = shared, *none = 0;
    CHECK(first && !none && none == NULL && first != none && (bool)&a && !(int *)0);
    first[1] = a;
    CHECK(shared[zero + 1].x == 2);
    DONE;
}
