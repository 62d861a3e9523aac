/* Copies between any two places: SGPRs, VGPRs, the lanes that hold spilled SGPRs, and scratch.
 * What has no direct instruction goes through a register that is never allocated. */
#include "amd/codegen/lower.h"

#define SCRATCH_OFFSET_LIMIT 4096

typedef enum PlaceKind {
    PLACE_OPERAND, /* a register or a constant */
    PLACE_LANE,
    PLACE_SCRATCH,
} PlaceKind;

typedef struct Place {
    PlaceKind kind;
    AmdOperand operand;
    uint32_t number; /* a literal, or a slot */
} Place;

static Place in_register(AmdOperand operand)
{
    return (Place){PLACE_OPERAND, operand, 0};
}

static Place constant_place(uint32_t bits)
{
    return (Place){PLACE_OPERAND, amd_inline_constant(bits, 32, false), bits};
}

static Place place_of(const Lowering *lowering, MachOperand operand)
{
    if (operand.kind == MACH_CONSTANT)
        return constant_place(operand.value);
    AmdClass class_id = (AmdClass)mach_class_of(lowering->function, operand.value);
    if (class_id == AMD_CLASS_LANE || class_id == AMD_CLASS_SCRATCH)
        return (Place){class_id == AMD_CLASS_LANE ? PLACE_LANE : PLACE_SCRATCH, AMD_NO_OPERAND,
                       operand.reg};
    return in_register(lowering_register(lowering, operand));
}

static AmdInst *emit_move(Lowering *lowering, AmdOp op, AmdOperand to, Place from)
{
    AmdInst *inst = lowering_emit(lowering, op);
    inst->dst[0] = to;
    inst->src[0] = from.operand;
    if (to == lowering->scalar_temporary)
        lowering->far_offset = 0;
    if (from.operand == AMD_LITERAL)
        inst->literal = from.number;
    return inst;
}

static void emit_scratch(Lowering *lowering, AmdOp op, uint32_t slot, AmdOperand vgpr)
{
    slot += lowering->function->stack_base.of[AMD_CLASS_SCRATCH];
    uint32_t address = lowering->spill_base + slot * 4, near = address % SCRATCH_OFFSET_LIMIT;
    lowering->scratch_end = MAX(lowering->scratch_end, address + 4);
    /* A buffer's scalar offset counts the whole wave's bytes. */
    uint32_t far =
        (address - near) * (lowering->chip->has_buffer_scratch ? lowering->chip->wave_size : 1);
    if (far && far != lowering->far_offset) {
        emit_move(lowering, AMD_S_MOV_B32, lowering->scalar_temporary, constant_place(far));
        lowering->far_offset = far;
    }
    AmdInst *inst = lowering_emit(lowering, op);
    *(op == AMD_SCRATCH_LOAD_B32 ? &inst->dst[0] : &inst->src[1]) = vgpr;
    inst->src[2] = far ? lowering->scalar_temporary : AMD_NO_OPERAND;
    inst->immediate = (int32_t)near;
    lowering_reach_scratch(lowering, inst);
}

static AmdOperand host_of(const Lowering *lowering, uint32_t slot, AmdOperand *lane)
{
    unsigned lanes = lowering->function->target.classes[AMD_CLASS_LANE].per_host;
    slot += lowering->function->stack_base.of[AMD_CLASS_LANE];
    *lane = (AmdOperand)(AMD_INLINE_ZERO + slot % lanes);
    return (AmdOperand)(lowering->first_host + slot / lanes);
}

static Place read_lane(Lowering *lowering, AmdOperand to, uint32_t slot)
{
    AmdInst *inst = emit_move(lowering, AMD_V_READLANE_B32, to, in_register(AMD_NO_OPERAND));
    inst->src[0] = host_of(lowering, slot, &inst->src[1]);
    return in_register(to);
}

static void load(Lowering *lowering, AmdOperand to, Place from)
{
    if (from.kind == PLACE_SCRATCH) {
        emit_scratch(lowering, AMD_SCRATCH_LOAD_B32, from.number, to);
        return;
    }
    if (from.kind == PLACE_LANE)
        from = read_lane(lowering, amd_is_vgpr(to) ? lowering->scalar_temporary : to, from.number);
    if (from.operand != to)
        emit_move(lowering, amd_is_vgpr(to) ? AMD_V_MOV_B32 : AMD_S_MOV_B32, to, from);
}

static void move(Lowering *lowering, Place to, Place from)
{
    if (to.kind == PLACE_OPERAND) {
        load(lowering, to.operand, from);
    } else if (to.kind == PLACE_LANE) {
        if (from.kind == PLACE_LANE ||
            (from.operand == AMD_LITERAL && !lowering->chip->has_long_literals)) {
            load(lowering, lowering->scalar_temporary, from);
            from = in_register(lowering->scalar_temporary);
        }
        AmdInst *inst = emit_move(lowering, AMD_V_WRITELANE_B32, AMD_NO_OPERAND, from);
        inst->dst[0] = host_of(lowering, to.number, &inst->src[1]);
    } else {
        AmdOperand data = amd_is_vgpr(from.operand) ? from.operand : lowering->temporary;
        load(lowering, data, from);
        emit_scratch(lowering, AMD_SCRATCH_STORE_B32, to.number, data);
    }
}

/* Both places are uniform, or both per-lane: no copy leads from a per-lane one to a uniform one. */
static void exchange(Lowering *lowering, Place a, Place b)
{
    if (amd_is_vgpr(a.operand) && amd_is_vgpr(b.operand)) {
        emit_move(lowering, AMD_V_SWAP_B32, a.operand, b);
        return;
    }
    Place aside =
        in_register(a.kind == PLACE_LANE && b.kind == PLACE_LANE ? lowering->spare_pair
                                                                 : lowering->scalar_temporary);
    if (a.kind == PLACE_SCRATCH && b.kind == PLACE_SCRATCH)
        aside = (Place){PLACE_SCRATCH, AMD_NO_OPERAND,
                        lowering->function->target.classes[AMD_CLASS_SCRATCH].limit};
    else if (a.kind == PLACE_SCRATCH || b.kind == PLACE_SCRATCH)
        aside = in_register(lowering->temporary);
    move(lowering, aside, a);
    move(lowering, a, b);
    move(lowering, b, aside);
}

void lower_copies(Lowering *lowering, const MachInst *copy)
{
    copy_orderer_order(&lowering->orderer, copy);
    ARRAY_FOREACH (CopyStep, step, &lowering->orderer.steps) {
        lowering->loc = step->loc;
        (step->exchange ? exchange : move)(lowering, place_of(lowering, step->to),
                                           place_of(lowering, step->from));
    }
}
