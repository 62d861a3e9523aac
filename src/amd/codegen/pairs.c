#include "amd/codegen/pairs.h"

#include "base/bitset.h"
#include "base/map.h"

#define SHAPE_DEPTH 3

typedef struct Finder {
    const IrFunction *function;
    const Divergence *divergence;
    Arena *arena;
    Pairing *pairs;
    Map seen;          /* the latest value of each key_of() */
    uint64_t *refused; /* header phis whose loop doesn't keep them paired */
} Finder;

static uint64_t key_of(IrOp op, IrValue a, IrValue b, IrValue c)
{
    if (ir_op_is(op, IR_COMMUTATIVE) && a > b)
        SWAP(IrValue, a, b);
    return map_pair(hash_u64(map_pair(a, b)), hash_u64(map_pair(c, op))) | 1;
}

static uint64_t operation_key(HalfOperation operation, const IrValue *args)
{
    return key_of(operation.op, args[0], args[1], args[2]) ^ (uint64_t)operation.overflow << 1;
}

static void note(Finder *self, uint64_t key, IrValue value)
{
    *map_slot(self->arena, &self->seen, key) = value;
}

static bool is_per_lane(const Finder *self, IrValue value)
{
    return is_divergent(self->divergence, value);
}

static bool try_pair(Finder *self, IrValue earlier, IrValue later, bool later_is_high)
{
    const IrInst *first = ir_inst(self->function, earlier),
                 *second = ir_inst(self->function, later);
    if (!earlier || earlier == later || first->block != second->block || first->op != second->op ||
        self->pairs[earlier].partner || self->pairs[later].partner)
        return false;
    self->pairs[earlier] = (Pairing){later, !later_is_high, false};
    self->pairs[later] = (Pairing){earlier, later_is_high, true};
    return true;
}

/* Half number `index` of a load or of a word. */
static void visit_half(Finder *self, IrValue value, IrValue whole, uint32_t index)
{
    IrOp op = (IrOp)ir_inst(self->function, value)->op;
    try_pair(self, map_get(&self->seen, key_of(op, whole, index ^ 1, 0)), value, index & 1);
    note(self, key_of(op, whole, index, 0), value);
}

static void visit_truncation(Finder *self, IrValue value, IrValue word)
{
    const IrInst *shift = ir_inst(self->function, word);
    bool is_high = shift->op == IR_LSHR && ir_is_const(self->function, shift->args[1]) &&
                   ir_inst(self->function, shift->args[1])->bits == 16;
    visit_half(self, value, is_high ? shift->args[0] : word, is_high);
}

/* Tries each choice of operands to exchange for their partners; an addend's says the most. */
static void visit_operation(Finder *self, IrValue value, HalfOperation operation)
{
    IrValue args[IR_INLINE_ARGS] = {0};
    unsigned paired = 0;
    for (unsigned i = 0; i < operation.arg_count; i++) {
        args[i] = amd_strip_negation(self->function, operation.args[i], &(bool){false});
        paired |= (self->pairs[args[i]].partner != 0) << i;
    }
    for (unsigned choice = paired; choice; choice = (choice - 1) & paired) {
        IrValue others[IR_INLINE_ARGS];
        for (unsigned i = 0; i < IR_INLINE_ARGS; i++)
            others[i] = choice >> i & 1 ? self->pairs[args[i]].partner : args[i];
        IrValue leader = args[choice & 4 ? 2 : trailing_zeros(choice)];
        IrValue other = map_get(&self->seen, operation_key(operation, others));
        if (try_pair(self, other, value, self->pairs[leader].is_high))
            break;
    }
    note(self, operation_key(operation, args), value);
}

static void visit_meeting(Finder *self, IrValue value, const IrInst *phi)
{
    for (unsigned pred = 0; pred < phi->arg_count; pred++) {
        Pairing input = self->pairs[phi->args[pred]];
        if (input.partner)
            try_pair(self, map_get(&self->seen, key_of(IR_PHI, input.partner, pred, 0)), value,
                     input.is_high);
        note(self, key_of(IR_PHI, phi->args[pred], pred, 0), value);
    }
}

/* A hash of the operations that make a value, which is the same for each component of a vector. */
static uint32_t shape_of(const IrFunction *function, IrValue value, unsigned depth)
{
    const IrInst *inst = ir_inst(function, value);
    uint32_t operands = 0;
    HalfOperation operation = depth ? amd_half_operation(function, value) : (HalfOperation){0};
    for (unsigned i = 0; i < operation.arg_count; i++)
        operands += shape_of(function, operation.args[i], depth - 1);
    return hash_u64(map_pair(operands, inst->op == IR_EXTRACT ? IR_LOAD : inst->op));
}

static bool is_header(const IrFunction *function, IrBlockId block)
{
    const U32Array *preds = &ir_block(function, block)->preds;
    return preds->count == 2 && preds->items[1] > block;
}

static void visit_block(Finder *self, IrBlockId block)
{
    IR_FOREACH_INST (value, self->function, block) {
        const IrInst *inst = ir_inst(self->function, value);
        if (inst->type != IR_B16)
            continue;
        if (inst->op == IR_EXTRACT)
            visit_half(self, value, inst->args[0], inst->index);
        else if (inst->op == IR_TRUNC)
            visit_truncation(self, value, inst->args[0]);
        if (!is_per_lane(self, value))
            continue;
        HalfOperation operation = amd_half_operation(self->function, value);
        if (operation.op) {
            visit_operation(self, value, operation);
        } else if (inst->op == IR_PHI && !is_header(self->function, block)) {
            visit_meeting(self, value, inst);
        } else if (inst->op == IR_PHI && !bitset_has(self->refused, value)) {
            uint64_t key = map_pair(block, shape_of(self->function, inst->args[1], SHAPE_DEPTH));
            try_pair(self, map_get(&self->seen, key), value, true);
            note(self, key, value);
        }
    }
}

/* Returns whether there were any. */
static bool refuse_parted_phis(Finder *self)
{
    bool any = false;
    IR_FOREACH_BLOCK (block, self->function) {
        if (!is_header(self->function, block))
            continue;
        IR_FOREACH_PHI (phi, self->function, block) {
            Pairing own = self->pairs[phi],
                    next = self->pairs[ir_inst(self->function, phi)->args[1]];
            if (own.partner && next.partner != ir_inst(self->function, own.partner)->args[1]) {
                bitset_add(self->refused, phi);
                any = true;
            }
        }
    }
    return any;
}

static void find(Finder *self)
{
    self->pairs = ARENA_ZEROED(self->arena, Pairing, self->function->insts.count);
    self->seen = (Map){0};
    IR_FOREACH_BLOCK (block, self->function)
        visit_block(self, block);
}

const Pairing *amd_find_pairs(const IrFunction *function, const Divergence *divergence,
                              Arena *arena)
{
    Finder self = {function, divergence, arena,
                   .refused = bitset_create(arena, function->insts.count)};
    find(&self);
    if (refuse_parted_phis(&self))
        find(&self);
    return self.pairs;
}
