#include "ir/globals.h"

#include "base/bitset.h"
#include "base/buffer.h"

static void reach(Arena *arena, uint64_t *reached, U32Array *work, uint32_t global)
{
    if (!bitset_has(reached, global)) {
        bitset_add(reached, global);
        ARRAY_PUSH(arena, work, global);
    }
}

U32Array ir_reachable_globals(Arena *arena, const IrModule *module, const U32Array *roots)
{
    uint64_t *reached = bitset_create(arena, module->globals.count);
    U32Array globals = {0};
    ARRAY_FOREACH (const uint32_t, root, roots)
        reach(arena, reached, &globals, *root);
    while (globals.count) {
        const IrGlobal *global = &module->globals.items[ARRAY_POP(&globals)];
        JOB_ASSERT(arena->job, global->space != IR_SPACE_LOCAL);
        ARRAY_FOREACH (const IrRelocation, relocation, &global->relocations)
            reach(arena, reached, &globals, relocation->global);
    }
    BITSET_FOREACH (global, reached, module->globals.count)
        ARRAY_PUSH(arena, &globals, global);
    return globals;
}

char *ir_global_symbol(Arena *arena, const IrModule *module, uint32_t global)
{
    const char *name = module->globals.items[global].name;
    return arena_printf(arena, "global.%u.%s", global, name ? name : "");
}
