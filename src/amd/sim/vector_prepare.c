/* Works out a vector ALU instruction's operations, and checks the hazards that lie within one. */
#include "amd/sim/vector.h"

#define RESULT_IS_HIGH 8 /* in opsel */

/* Cycles that an instruction holds the SIMD, from AMD's published rates. */
enum {
    CYCLES_QUARTER_RATE = 4,
    CYCLES_DOUBLE = 32,
};

/* The instruction that a packed one does to each half. */
static AmdOp unpacked_op(AmdOp op)
{
    static const uint16_t pairs[][2] = {
        {AMD_V_PK_ADD_I16, AMD_V_ADD_NC_I16},      {AMD_V_PK_ADD_U16, AMD_V_ADD_NC_U16},
        {AMD_V_PK_SUB_I16, AMD_V_SUB_NC_I16},      {AMD_V_PK_SUB_U16, AMD_V_SUB_NC_U16},
        {AMD_V_PK_MAD_I16, AMD_V_MAD_I16},         {AMD_V_PK_MAD_U16, AMD_V_MAD_U16},
        {AMD_V_PK_MIN_I16, AMD_V_MIN_I16},         {AMD_V_PK_MIN_U16, AMD_V_MIN_U16},
        {AMD_V_PK_MAX_I16, AMD_V_MAX_I16},         {AMD_V_PK_MAX_U16, AMD_V_MAX_U16},
        {AMD_V_PK_LSHLREV_B16, AMD_V_LSHLREV_B16}, {AMD_V_PK_LSHRREV_B16, AMD_V_LSHRREV_B16},
        {AMD_V_PK_ASHRREV_I16, AMD_V_ASHRREV_I16}, {AMD_V_PK_MUL_LO_U16, AMD_V_MUL_LO_U16},
        {AMD_V_PK_ADD_F16, AMD_V_ADD_F16},         {AMD_V_PK_MUL_F16, AMD_V_MUL_F16},
        {AMD_V_PK_MIN_F16, AMD_V_MIN_F16},         {AMD_V_PK_MAX_F16, AMD_V_MAX_F16},
        {AMD_V_PK_FMA_F16, AMD_V_FMA_F16},         {AMD_V_PK_FMAC_F16, AMD_V_FMA_F16},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][0] == op)
            return pairs[i][1];
    return AMD_NO_OP;
}

static bool is_mixed(AmdOp op)
{
    return op == AMD_V_FMA_MIX_F32 || op == AMD_V_FMA_MIXLO_F16 || op == AMD_V_FMA_MIXHI_F16;
}

/* Rewrites the instruction as the plain ones that it stands for, and says how many. */
static unsigned split(AmdInst parts[2])
{
    AmdInst *first = &parts[0], *second = &parts[1];
    AmdOp half_op = unpacked_op(first->op);
    if (first->encoding == AMD_VOPD)
        return 2;
    if (first->op == AMD_V_SWAP_B32 || first->op == AMD_V_SWAP_B16) {
        first->op = first->op == AMD_V_SWAP_B32 ? AMD_V_MOV_B32 : AMD_V_MOV_B16;
        *second = *first;
        SWAP(AmdOperand, second->dst[0], second->src[0]);
        second->opsel = (first->opsel & 1 ? RESULT_IS_HIGH : 0) | !!(first->opsel & RESULT_IS_HIGH);
        return 2;
    }
    if (first->op == AMD_V_FMA_MIXHI_F16)
        first->opsel |= RESULT_IS_HIGH;
    if (!half_op)
        return 1;
    unsigned high_sources = first->encoding == AMD_VOP3P ? first->opsel_hi : 7;
    first->op = half_op;
    *second = *first;
    second->opsel = high_sources | RESULT_IS_HIGH;
    second->neg = first->neg_hi;
    return 2;
}

static void add_source(StepBuilder *builder, VectorOperation *operation, const AmdInst *inst,
                       unsigned index, ValueType type)
{
    bool widens = is_mixed(inst->op) && (inst->opsel_hi >> index & 1);
    type = widens ? TYPE_F16 : type;
    unsigned bits = type_bits(type), words = bits == 64 ? 2 : 1;
    bool is_high = bits == 16 && (inst->opsel >> index & 1);
    WordSource sources[2];
    step_source(builder, inst, index < 3 ? inst->src[index] : AMD_VCC, type,
                bits > 16 ? BOTH_HALVES
                : is_high ? HIGH_HALF
                          : LOW_HALF,
                sources);
    VectorInput *input = NULL;
    for (unsigned i = 0; i < words; i++) {
        input = &operation->inputs[operation->input_count++];
        *input = (VectorInput){.source = sources[i],
                               .slot = 2 * index + i,
                               .type = type,
                               .shift = is_high ? 16 : 0,
                               .widens = widens};
    }
    uint32_t sign = bits == 16 ? 0x8000 : 0x80000000;
    input->clear = inst->abs >> index & 1 ? sign : 0;
    input->flip = inst->neg >> index & 1 ? sign : 0;
    if (type == TYPE_PAIR)
        input->flip = (input->flip >> 16) | (inst->neg_hi >> index & 1 ? sign : 0);
    operation->is_modified |= is_high || widens || input->clear || input->flip;
    operation->uses_floats |= type >= TYPE_F16;
}

static void add_results(StepBuilder *builder, VectorOperation *operation, const AmdInst *inst,
                        ValueType type)
{
    operation->result_type = type;
    operation->result = type ? inst->dst[0] : AMD_NO_OPERAND;
    operation->mask_result = type ? inst->dst[1] : inst->dst[0];
    if (!strncmp(amd_ops[inst->op].name, "v_cmpx", 6))
        operation->mask_result = AMD_EXEC;
    if (operation->mask_result == AMD_NULL)
        operation->mask_result = AMD_NO_OPERAND;
    operation->result_words = (type_bits(type) + 16) / 32;
    operation->is_narrow = type_bits(type) == 16;
    operation->result_shift = operation->is_narrow && (inst->opsel & RESULT_IS_HIGH) ? 16 : 0;
    step_use(builder, operation->result, operation->result_words, vector_result_halves(operation),
             USE_WRITE);
    step_use(builder, operation->mask_result, 1, BOTH_HALVES, USE_WRITE);
    if (type >= TYPE_F16) {
        operation->omod = inst->omod;
        operation->is_modified |= inst->omod || operation->context.clamps;
        operation->uses_floats = true;
    }
}

/* The hardware writes the low word of the result before it has read all of its sources. Clang
 * lets it land on the addend's high word where it wants only the low word of the sum, so that case
 * gives poison and no fault. */
static void check_overlap(const StepBuilder *builder, VectorOperation *operation)
{
    for (unsigned i = 0; i < operation->input_count; i++) {
        AmdOperand source = operation->inputs[i].source.operand;
        if (source == operation->result && operation->inputs[i].slot % 2)
            operation->inputs[i].source.operand = ALWAYS_POISON;
        else if (source == operation->result || source == operation->result + 1)
            wave_fault(builder->wave, ANY_LANE, "hazard: the result of %s overlaps its source %s",
                       amd_ops[operation->context.op].name,
                       wave_register_name(builder->wave, source));
    }
}

static unsigned issue_cycles(VectorSemantics semantics)
{
    if (semantics.result == TYPE_F64 || semantics.sources[0] == TYPE_F64)
        return CYCLES_DOUBLE;
    bool is_wide = type_bits(semantics.result) == 64 || type_bits(semantics.sources[0]) == 64;
    return semantics.kind >= KIND_QUARTER_RATE ? CYCLES_QUARTER_RATE : is_wide ? 2 : 1;
}

static bool prepare_operation(StepBuilder *builder, VectorOperation *operation, AmdInst inst)
{
    VectorSemantics semantics;
    LaneContext *context = &operation->context;
    *context = (LaneContext){.op = inst.op,
                             .clamps = inst.flags & AMD_CLAMP,
                             .perturb_seed = builder->wave->group->machine->launch->perturb_seed};
    operation->compute = vector_integer_op(context, &semantics);
    if (!operation->compute)
        operation->compute = vector_float_op(context, &semantics);
    if (!operation->compute)
        operation->compute = vector_compare_op(context, &semantics);
    if (!operation->compute)
        return false;
    if (semantics.sources[0] == TYPE_PAIR && inst.encoding == AMD_VOP3P &&
        (inst.opsel || (inst.opsel_hi & 3) != 3))
        return false;
    if (inst.op == AMD_V_DOT4_I32_IU8 || inst.op == AMD_V_DOT8_I32_IU4)
        SWAP(uint8_t, context->signed_sources, inst.neg);

    for (unsigned i = 0; i < 3; i++)
        if (semantics.sources[i])
            add_source(builder, operation, &inst, i, semantics.sources[i]);
    if (inst.op == AMD_V_DIV_FMAS_F32 || inst.op == AMD_V_DIV_FMAS_F64)
        add_source(builder, operation, &(AmdInst){0}, SLOT_VCC / 2, TYPE_BIT);
    add_results(builder, operation, &inst, semantics.result);
    if (inst.op == AMD_V_MAD_U64_U32 || inst.op == AMD_V_MAD_I64_I32)
        check_overlap(builder, operation);
    /* A vector of three shorts is padded with a fourth, which packed arithmetic works on too. */
    operation->moves_poison = semantics.kind == KIND_MOVE || unpacked_op(builder->step->inst.op);
    operation->is_transcendental = semantics.kind == KIND_TRANSCENDENTAL;
    builder->step->cycles = issue_cycles(semantics);
    return true;
}

static bool is_simple(const VectorOperation *operation)
{
    for (unsigned i = 0; i < operation->input_count; i++)
        if (operation->inputs[i].type == TYPE_BIT)
            return false;
    return operation->result_words == 1 && operation->mask_result == AMD_NO_OPERAND &&
           !operation->is_narrow && !operation->is_modified && !operation->is_transcendental;
}

bool prepare_vector(StepBuilder *builder)
{
    unsigned count = split(builder->inst);
    VectorDetails *details =
        arena_zalloc(builder->arena, sizeof *details + count * sizeof *details->operations);
    details->count = count;
    bool simple = !(builder->inst->flags & (AMD_DPP16 | AMD_DPP8));
    for (unsigned i = 0; i < count; i++) {
        if (!prepare_operation(builder, &details->operations[i], builder->inst[i]))
            return false;
        simple &= is_simple(&details->operations[i]);
    }
    builder->step->details = details;
    builder->step->run = simple ? run_simple_vector : run_vector;
    return true;
}
