#include "amd/sim/step.h"

#include "amd/sim/timing.h"
#include "amd/sim/wait_states.h"
#include "base/float_bits.h"

#include <inttypes.h>

unsigned type_bits(ValueType type)
{
    switch (type) {
    case TYPE_NONE:
        return 0;
    case TYPE_U16:
    case TYPE_I16:
    case TYPE_X16:
    case TYPE_F16:
        return 16;
    case TYPE_U64:
    case TYPE_I64:
    case TYPE_X64:
    case TYPE_F64:
        return 64;
    default:
        return 32;
    }
}

static void check_registers_exist(Wave *wave, AmdOperand first, unsigned count)
{
    unsigned last = first + count - 1, allocated = wave->group->machine->vgpr_count;
    if (first >= AMD_VGPR0) {
        if (last - AMD_VGPR0 >= allocated)
            wave_fault(wave, ANY_LANE,
                       "v%u is beyond the %u vector registers that the descriptor allocates",
                       last - AMD_VGPR0, allocated);
    } else if (first % MIN(count, 4)) {
        wave_fault(wave, ANY_LANE, "the scalar registers from s%u are not aligned", first);
    } else if (wave->group->machine->model.is_gcn && first < AMD_VCC && last >= AMD_XNACK_MASK) {
        wave_fault(wave, ANY_LANE, "xnack_mask is no register that a kernel may use");
    } else if (last > AMD_VCC_HI && (first < AMD_M0 || last > AMD_EXEC_HI)) {
        wave_fault(wave, ANY_LANE, "scalar operand %u is no register that a kernel may use", last);
    }
}

void step_use(StepBuilder *builder, AmdOperand first, unsigned count, unsigned halves, UseKind kind)
{
    if (first == AMD_NULL || first == AMD_NO_OPERAND || !count)
        return;
    check_registers_exist(builder->wave, first, count);
    JOB_ASSERT(builder->arena->job, builder->step->use_count + count <= MAX_USES);
    for (unsigned i = 0; i < count; i++)
        builder->uses[builder->step->use_count++] = (RegisterUse){first + i, halves, kind};
}

static uint64_t inline_float(AmdOperand operand, ValueType type)
{
    /* The last is the hardware's 1/(2 pi). */
    static const double values[] = {0.5, -0.5, 1, -1, 2, -2, 4, -4, 0x1.45f306dc9c882p-3};
    double value = values[operand - AMD_INLINE_FIRST_FLOAT];
    if (type == TYPE_F16 || type == TYPE_X16 || type == TYPE_PAIR)
        return half_to_bits(value);
    return type_bits(type) == 64 ? double_to_bits(value) : float_to_bits((float)value);
}

static uint64_t constant_value(Wave *wave, const AmdInst *inst, AmdOperand operand, ValueType type)
{
    enum {
        LAST_POSITIVE = AMD_INLINE_ZERO + 64
    };
    if (operand == AMD_NULL)
        return 0;
    if (operand <= AMD_INLINE_LAST_INTEGER)
        return (uint64_t)(operand <= LAST_POSITIVE ? operand - AMD_INLINE_ZERO
                                                   : LAST_POSITIVE - operand);
    if (operand >= AMD_INLINE_FIRST_FLOAT && operand <= AMD_INLINE_LAST_FLOAT)
        return inline_float(operand, type);
    if (operand >= AMD_SHARED_BASE && operand <= AMD_PRIVATE_LIMIT) {
        uint64_t aperture = operand < AMD_PRIVATE_BASE ? SHARED_APERTURE : PRIVATE_APERTURE;
        bool is_limit = operand == AMD_SHARED_LIMIT || operand == AMD_PRIVATE_LIMIT;
        return aperture << 32 | (is_limit ? UINT32_MAX : 0);
    }
    if (operand != AMD_LITERAL)
        wave_fault(wave, ANY_LANE, "operand code %u is reserved", operand);
    if (type == TYPE_F64 || type == TYPE_X64)
        return (uint64_t)inst->literal << 32;
    return type == TYPE_I64 ? (uint64_t)sign_extend(inst->literal, 32) : inst->literal;
}

void step_source(StepBuilder *builder, const AmdInst *inst, AmdOperand operand, ValueType type,
                 unsigned halves, WordSource words[2])
{
    unsigned count = type_bits(type) == 64 ? 2 : 1;
    words[0] = words[1] = (WordSource){.operand = AMD_NULL};
    if (operand == AMD_SCC) {
        words[0].operand = AMD_SCC;
    } else if (operand == ALWAYS_POISON) {
        words[0].operand = words[1].operand = ALWAYS_POISON;
    } else if (amd_is_vgpr(operand) || amd_is_scalar_register(operand)) {
        step_use(builder, operand, count, halves, USE_READ);
        for (unsigned i = 0; i < count; i++)
            words[i].operand = operand + i;
    } else {
        uint64_t value = constant_value(builder->wave, inst, operand, type);
        for (unsigned i = 0; i < count; i++)
            words[i].constant = (uint32_t)(value >> (32 * i));
    }
}

static bool prepare(StepBuilder *builder)
{
    const AmdInst *inst = builder->inst;
    if (inst->encoding == AMD_SMEM)
        return prepare_scalar_load(builder);
    if (inst->encoding <= AMD_SOPP)
        return prepare_scalar(builder) || prepare_control(builder) || prepare_scalar_float(builder);
    builder->step->is_valu = amd_is_valu(inst);
    builder->step->result_delay = builder->step->is_valu ? RESULT_DELAY : 0;
    return prepare_cross_lane(builder) ||
           (builder->step->is_valu ? prepare_vector(builder) : prepare_memory(builder));
}

/* The decoder refuses a wide multiply-add whose result overlaps a source. With the result moved
 * away it takes one, and the fault can then name the hazard. */
static unsigned decode_overlapping(const CodeObject *object, uint32_t address, AmdInst inst[2])
{
    uint32_t words[AMD_MAX_INST_WORDS];
    size_t count = MIN((object->code.end - address) / 4, COUNT_OF(words));
    memcpy(words, object->image + address, count * 4);
    uint8_t result = (uint8_t)words[0];
    for (uint32_t elsewhere = 0; elsewhere < 256; elsewhere += 64) {
        words[0] = (words[0] & ~UINT32_C(0xff)) | elsewhere;
        unsigned size = 4 * amd_decode(object->chip, words, count, inst);
        if (size && (inst->op == AMD_V_MAD_U64_U32 || inst->op == AMD_V_MAD_I64_I32)) {
            inst->dst[0] = AMD_VGPR0 + result;
            return size;
        }
    }
    return 0;
}

/* A move from beyond the last register gives poison, as compilers speculate such reads. */
static void index_registers(Wave *wave, AmdInst *inst, uint32_t indexing)
{
    AmdOperand *operands[] = {&inst->src[0], &inst->src[1], &inst->src[2], &inst->dst[0]};
    unsigned chosen = indexing >> INDEXED_OPERANDS_SHIFT;
    /* An accumulator is one register, and goes by the result's bit. */
    if (inst->op == AMD_V_MAC_F32 || inst->op == AMD_V_MAC_F16 || inst->op == AMD_V_FMAC_F32)
        chosen = (chosen & ~4u) | (chosen & 8) >> 1;
    for (unsigned i = 0; i < INDEXED_OPERANDS_BITS; i++) {
        if (!(chosen >> i & 1) || !amd_is_vgpr(*operands[i]))
            continue;
        *operands[i] += indexing & low_mask(INDEX_BITS);
        if (*operands[i] < AMD_VGPR0 + wave->group->machine->vgpr_count)
            continue;
        if (i || inst->op != AMD_V_MOV_B32 || inst->flags)
            wave_fault(wave, ANY_LANE,
                       "M0 selects a register beyond those that the descriptor allocates");
        *operands[i] = ALWAYS_POISON;
    }
}

/* `indexing` is M0's two fields, or 0. */
static Step *make_step(Wave *wave, uint32_t address, uint32_t indexing)
{
    const Machine *machine = wave->group->machine;
    const CodeObject *object = machine->object;
    StepBuilder builder = {
        .wave = wave, .model = &machine->model, .arena = wave->group->worker->arena};
    Step *step = builder.step = ARENA_NEW(builder.arena, Step);
    step->address = address;
    step->cycles = 1;
    /* It is about to run, so it takes the blame from here on. */
    wave->step = step;
    step->size = code_object_decode(object, address, object->code.end, builder.inst);
    if (!step->size)
        step->size = decode_overlapping(object, address, builder.inst);
    if (!step->size)
        wave_fault(wave, ANY_LANE, "unknown instruction, or one with illegal operands");
    index_registers(wave, builder.inst, indexing);
    step->inst = builder.inst[0];
    if (!prepare(&builder))
        wave_fault(wave, ANY_LANE,
                   "unknown instruction: the simulator does not model this form of %s",
                   amd_mnemonic(object->chip, step->inst.op));
    step->uses = arena_copy(builder.arena, builder.uses, step->use_count * sizeof *step->uses);
    step->cycles *= machine->model.issue_cycles;
    if (machine->model.is_gcn)
        wait_states_prepare(machine, step);
    return step;
}

static Step *find_step(Wave *wave, uint32_t address, uint32_t indexing)
{
    Group *group = wave->group;
    uint64_t key = (uint64_t)indexing << 32 | address;
    uint32_t number = map_get(&group->step_at_address, key);
    if (!number) {
        Arena *arena = group->worker->arena;
        Step *step = make_step(wave, address, indexing);
        ARRAY_PUSH(arena, &group->steps, step);
        number = *map_slot(arena, &group->step_at_address, key) = group->steps.count;
    }
    return group->steps.items[number - 1];
}

Step *step_at(Wave *wave, uint64_t address)
{
    AddressRange code = wave->group->machine->object->code;
    if (address < code.begin || address >= code.end || code.end - address < 4 || address % 4)
        wave_fault(wave, ANY_LANE, "control passes to 0x%" PRIx64 ", where there is no code",
                   address);
    return find_step(wave, (uint32_t)address, 0);
}

Step *step_indexed(Wave *wave, const Step *step)
{
    uint32_t fields =
        low_mask(INDEXED_OPERANDS_BITS) << INDEXED_OPERANDS_SHIFT | low_mask(INDEX_BITS);
    if (wave->sgprs[AMD_M0].poison & fields)
        wave_fault_on_poison(wave, ANY_LANE, "the register index", AMD_M0);
    return find_step(wave, step->address, wave->sgprs[AMD_M0].value & fields);
}
