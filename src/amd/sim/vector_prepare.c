/* Works out a vector ALU instruction's operations, and checks the hazards that lie within one. */
#include "amd/sim/timing.h"
#include "amd/sim/vector.h"

#define RESULT_IS_HIGH 8 /* in opsel */

#define QUARTER_RATE_ISSUES 4

/* The instruction that computes the same, once its operands have been found. */
static AmdOp general_op(AmdOp op)
{
    switch (op) {
    case AMD_V_FMAC_F16:
    case AMD_V_FMAMK_F16:
    case AMD_V_FMAAK_F16:
    case AMD_V_FMA_LEGACY_F16:
        return AMD_V_FMA_F16;
    case AMD_V_FMAC_F32:
    case AMD_V_FMAMK_F32:
    case AMD_V_FMAAK_F32:
        return AMD_V_FMA_F32;
    case AMD_V_MAC_F16:
    case AMD_V_MADMK_F16:
    case AMD_V_MADAK_F16:
    case AMD_V_MAD_LEGACY_F16:
        return AMD_V_MAD_F16;
    case AMD_V_MAC_F32:
    case AMD_V_MADMK_F32:
    case AMD_V_MADAK_F32:
        return AMD_V_MAD_F32;
    case AMD_V_FMAC_DX9_ZERO_F32:
        return AMD_V_FMA_DX9_ZERO_F32;
    case AMD_V_FMA_MIXHI_F16:
        return AMD_V_FMA_MIXLO_F16;
    case AMD_V_MAD_MIXHI_F16:
        return AMD_V_MAD_MIXLO_F16;
    case AMD_V_MAD_LEGACY_U16:
        return AMD_V_MAD_U16;
    case AMD_V_MAD_LEGACY_I16:
        return AMD_V_MAD_I16;
    case AMD_V_DIV_FIXUP_LEGACY_F16:
        return AMD_V_DIV_FIXUP_F16;
    default:
        return op;
    }
}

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
    return strstr(amd_ops[op].name, "_mix");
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
    if (first->op == AMD_V_FMA_MIXHI_F16 || first->op == AMD_V_MAD_MIXHI_F16)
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

/* `select` is SDWA's. */
static Part selected_part(unsigned select)
{
    bool is_signed = select & AMD_SELECT_SIGNED;
    select &= ~AMD_SELECT_SIGNED;
    if (select < AMD_SELECT_WORD0)
        return (Part){8 * select, 8, is_signed};
    return select == AMD_SELECT_DWORD ? (Part){0, 32, false}
                                      : (Part){16 * (select - AMD_SELECT_WORD0), 16, is_signed};
}

static Part source_part(const AmdInst *inst, unsigned index, unsigned bits)
{
    Part part = {bits == 16 && (inst->opsel >> index & 1) ? 16 : 0, MIN(bits, 32), false};
    if (!(inst->flags & AMD_SDWA) || index >= COUNT_OF(inst->sdwa.src_select))
        return part;
    Part selected = selected_part(inst->sdwa.src_select[index]);
    selected.bits = MIN(selected.bits, part.bits);
    return selected;
}

static void add_source(StepBuilder *builder, VectorOperation *operation, const AmdInst *inst,
                       unsigned index, ValueType type)
{
    bool widens = (inst->opsel_hi >> index & 1) && is_mixed(inst->op);
    type = widens ? TYPE_F16 : type;
    unsigned bits = type_bits(type), words = bits == 64 ? 2 : 1;
    Part part = source_part(inst, index, bits);
    WordSource sources[2];
    step_source(builder, inst, index < 3 ? inst->src[index] : AMD_VCC,
                type == TYPE_BIT && builder->wave->bank_count > 1 ? TYPE_U64 : type,
                halves_of(part_mask(part)), sources);
    VectorInput *input = NULL;
    for (unsigned i = 0; i < words; i++) {
        input = &operation->inputs[operation->input_count++];
        *input = (VectorInput){.source = sources[i],
                               .second_bank_mask = sources[1],
                               .slot = 2 * index + i,
                               .type = type,
                               .part = part,
                               .widens = widens};
    }
    uint32_t sign = bits == 16 ? 0x8000 : 0x80000000;
    input->clear = inst->abs >> index & 1 ? sign : 0;
    input->flip = inst->neg >> index & 1 ? sign : 0;
    if (type == TYPE_PAIR)
        input->flip = (input->flip >> 16) | (inst->neg_hi >> index & 1 ? sign : 0);
    operation->is_modified |=
        part.shift || part.bits < MIN(bits, 32) || widens || input->clear || input->flip;
    operation->uses_floats |= type >= TYPE_F16;
}

/* On GCN the 16-bit instructions that are older than op_sel clear the other half, but for the short
 * multiply-adds. Scalar floats do too. */
static bool clears_high_half(const StepBuilder *builder)
{
    AmdOp op = builder->step->inst.op;
    if (!builder->step->is_valu || strstr(amd_ops[op].name, "_legacy_"))
        return true;
    return builder->model->is_gcn && general_op(op) != AMD_V_MAD_F16 &&
           amd_shortest_encoding(builder->wave->group->machine->object->chip, op) < AMD_VOP3;
}

static void place_result(const StepBuilder *builder, VectorOperation *operation,
                         const AmdInst *inst, unsigned bits)
{
    Part part = {bits == 16 && (inst->opsel & RESULT_IS_HIGH) ? 16 : 0, bits == 16 ? 16 : 32,
                 false};
    bool pads = bits == 16 && !part.shift && clears_high_half(builder);
    if ((inst->flags & AMD_SDWA) && bits) {
        Part selected = selected_part(inst->sdwa.dst_select);
        pads = selected.bits == 32 || inst->sdwa.dst_unused != AMD_UNUSED_PRESERVE;
        part = (Part){selected.shift, MIN(selected.bits, part.bits),
                      selected.bits < 32 && inst->sdwa.dst_unused == AMD_UNUSED_SEXT};
    }
    if (pads && part.bits < 32) {
        operation->padded = part;
        operation->is_modified = true;
        part = (Part){0, 32, false};
    }
    operation->is_narrow = part.bits < 32;
    operation->result_shift = part.shift;
    operation->result_bits = part_mask(part);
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
    place_result(builder, operation, inst, type_bits(type));
    step_use(builder, operation->result, operation->result_words, halves_of(operation->result_bits),
             USE_WRITE);
    step_use(builder, operation->mask_result, builder->wave->bank_count, BOTH_HALVES, USE_WRITE);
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

/* How long it holds the SIMD, in instructions of the full rate; from AMD's published rates. */
static unsigned issues(const ChipModel *model, VectorSemantics semantics)
{
    if (semantics.result == TYPE_F64 || semantics.sources[0] == TYPE_F64)
        return MAX(model->double_issues,
                   semantics.kind == KIND_TRANSCENDENTAL ? QUARTER_RATE_ISSUES : 0);
    bool is_wide = type_bits(semantics.result) == 64 || type_bits(semantics.sources[0]) == 64;
    return semantics.kind >= KIND_QUARTER_RATE ? QUARTER_RATE_ISSUES : is_wide ? 2 : 1;
}

static bool prepare_operation(StepBuilder *builder, VectorOperation *operation, AmdInst inst)
{
    VectorSemantics semantics;
    LaneContext *context = &operation->context;
    *context = (LaneContext){.op = general_op(inst.op),
                             .clamps = inst.flags & AMD_CLAMP,
                             .perturb_seed = builder->wave->group->machine->launch->perturb_seed};
    operation->compute = vector_integer_op(context, &semantics);
    if (!operation->compute)
        operation->compute = vector_float_op(context, &semantics);
    if (!operation->compute)
        operation->compute = vector_compare_op(context, &semantics);
    if (!operation->compute)
        return false;
    if (inst.encoding == AMD_VOP3P && strstr(amd_ops[inst.op].name, "_dot2") &&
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
    if ((inst.op == AMD_V_MAD_U64_U32 || inst.op == AMD_V_MAD_I64_I32) &&
        (builder->model->errata & ERRATUM_WIDE_MAD_OVERLAP))
        check_overlap(builder, operation);
    /* A vector of three shorts is padded with a fourth, which packed arithmetic works on too. */
    operation->moves_poison = semantics.kind == KIND_MOVE || unpacked_op(builder->step->inst.op);
    operation->is_transcendental = semantics.kind == KIND_TRANSCENDENTAL;
    builder->step->cycles = issues(builder->model, semantics);
    if (operation->is_transcendental || builder->step->cycles > QUARTER_RATE_ISSUES)
        builder->step->result_delay = SLOW_RESULT_DELAY;
    return true;
}

static bool is_simple(const VectorOperation *operation)
{
    for (unsigned i = 0; i < operation->input_count; i++)
        if (operation->inputs[i].type == TYPE_BIT)
            return false;
    AmdOp op = operation->context.op;
    bool counts_lanes = op == AMD_V_MBCNT_LO_U32_B32 || op == AMD_V_MBCNT_HI_U32_B32;
    return operation->result_words == 1 && operation->mask_result == AMD_NO_OPERAND &&
           !operation->is_narrow && !operation->is_modified && !operation->is_transcendental &&
           !counts_lanes;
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

/* A scalar float instruction computes what the vector one of the same name does. */
bool prepare_scalar_float(StepBuilder *builder)
{
    AmdInst inst = builder->inst[0];
    const char *name = amd_ops[inst.op].name;
    if (!strstr(name, "_f16") && !strstr(name, "_f32"))
        return false;
    if (inst.op == AMD_S_CVT_HI_F32_F16) {
        name = amd_ops[AMD_S_CVT_F32_F16].name;
        inst.opsel = 1;
    }
    for (inst.op = AMD_NO_OP + 1; inst.op < AMD_OP_COUNT; inst.op++)
        if (amd_ops[inst.op].name[0] == 'v' && !strcmp(amd_ops[inst.op].name + 1, name + 1))
            break;
    VectorOperation *operation = builder->step->details =
        ARENA_NEW(builder->arena, VectorOperation);
    builder->step->run = run_scalar_float;
    return inst.op < AMD_OP_COUNT && prepare_operation(builder, operation, inst);
}
