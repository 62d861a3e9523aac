/* Memory that is put back is used again, and never by two owners at once. */
#include "unit/test.h"

#include "base/pages.h"

enum {
    UNIT = 4096
};

static void neighbours_are_joined_in_any_order(void **state)
{
    (void)state;
    static const uint8_t orders[][3] = {{0, 1, 2}, {2, 1, 0}, {0, 2, 1}, {1, 2, 0}};
    Pages pages = {0};
    char *start = pages_take(&pages, (size_t)3 * UNIT);
    for (size_t order = 0; order < COUNT_OF(orders); order++) {
        for (size_t part = 0; part < 3; part++)
            pages_put_back(&pages, start + (size_t)orders[order][part] * UNIT, UNIT);
        assert_ptr_equal(pages_take(&pages, (size_t)3 * UNIT), start);
    }
    pages_release(&pages);
}

static void blocks_never_overlap_and_memory_stays_bounded(void **state)
{
    (void)state;
    struct {
        uint8_t *bytes;
        size_t size;
    } blocks[32] = {0};
    const size_t most_units = 40;
    Pages pages = {0};
    for (uint64_t step = 1; step < 4000; step++) {
        uint32_t random = hash_u64(step * step), owner = random % COUNT_OF(blocks);
        for (size_t at = 0; at < blocks[owner].size; at += UNIT)
            assert_int_equal(blocks[owner].bytes[at], owner);
        if (blocks[owner].size)
            pages_put_back(&pages, blocks[owner].bytes, blocks[owner].size);
        blocks[owner].size = (1 + (random >> 8) % most_units) * UNIT;
        blocks[owner].bytes = pages_take(&pages, blocks[owner].size);
        memset(blocks[owner].bytes, (int)owner, blocks[owner].size);
    }
    assert_in_range(pages.taken, 1, 2 * COUNT_OF(blocks) * most_units * UNIT);
    pages_release(&pages);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(neighbours_are_joined_in_any_order),
        cmocka_unit_test(blocks_never_overlap_and_memory_stays_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
