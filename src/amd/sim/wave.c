/* Faults of a wave. */
#include "amd/sim/step.h"

void vectors_fill_with_poison(Vector *vectors, size_t count)
{
    for (Vector *vector = vectors; vector < vectors + count; vector++) {
        vector->poisoned = ALL_LANES;
        vector->computed = 0;
        for (unsigned lane = 0; lane < BANK_LANES; lane++)
            vector->value.lane[lane] = SIM_JUNK;
        memset(&vector->poison, 0xff, sizeof vector->poison);
    }
}

static const char *instruction_text(Arena *arena, const CodeObject *object, uint32_t address)
{
    Buffer text = {.arena = arena};
    AmdInst inst[2];
    uint32_t word;
    if (code_object_decode(object, address, object->code.end, inst)) {
        amd_print(&text, object->chip, inst, NULL);
    } else {
        memcpy(&word, object->image + address, sizeof word);
        buffer_printf(&text, ".long 0x%08x", word);
    }
    ARRAY_FOREACH (const LoadedFunction, function, &object->functions)
        if (address >= function->begin && address < function->end)
            buffer_printf(&text, "    ; %s+0x%x", function->name, address - function->begin);
    return buffer_string(&text);
}

void wave_fault(Wave *wave, unsigned lane, const char *format, ...)
{
    SimWorker *worker = wave->group->worker;
    Buffer cause = {.arena = worker->arena};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&cause, format, args);
    va_end(args);

    if (lane != ANY_LANE)
        lane += wave_first_lane(wave);
    if (lane == ANY_LANE || !(wave->launched >> lane & 1)) {
        uint64_t active = wave_whole_exec(wave) & wave->launched;
        lane = active ? trailing_zeros(active) : 0;
    }
    uint32_t address = wave->step->address;
    sim_fault(worker, wave->index * wave_size(wave) + lane, address,
              instruction_text(worker->arena, wave->group->machine->object, address),
              buffer_string(&cause));
}

void wave_fault_on_poison(Wave *wave, unsigned lane, const char *what, AmdOperand operand)
{
    wave_fault(wave, lane,
               "%s in %s is poison: it depends on an uninitialised register or variable", what,
               wave_register_name(wave, operand));
}

const char *wave_register_name(const Wave *wave, AmdOperand operand)
{
    Arena *arena = wave->group->worker->arena;
    if (wave->group->machine->model.is_gcn && operand / 2 == AMD_FLAT_SCRATCH / 2)
        return operand == AMD_FLAT_SCRATCH ? "flat_scratch_lo" : "flat_scratch_hi";
    switch (operand) {
    case AMD_VCC:
        return "vcc_lo";
    case AMD_VCC_HI:
        return "vcc_hi";
    case AMD_M0:
        return "m0";
    case AMD_EXEC:
        return "exec_lo";
    case AMD_EXEC_HI:
        return "exec_hi";
    case AMD_SCC:
        return "scc";
    default:
        return arena_printf(arena, "%c%u", operand >= AMD_VGPR0 ? 'v' : 's', operand % AMD_VGPR0);
    }
}
