/* What the tests of both instruction sets share: an arena for each case, and outside tools. */
#pragma once

#include "base/buffer.h"
#include "unit/test.h"

#define ARENA_TEST(test) cmocka_unit_test_setup_teardown(test, create_arena, release_arena)
int create_arena(void **state);
int release_arena(void **state);

/* Below `limit`, and the same sequence on each run. */
uint32_t random_below(uint64_t *seed, uint32_t limit);

/* Feeds `input` to a shell command, which must succeed, and returns what it prints. */
char *run_tool(Arena *arena, const char *command, const char *input);
