/* An index of bytes that the ifs round it show not to be negative is extended with zeros. Then it
 * is an offset of 32 bits, which an access can add by itself. All users of the extension stand
 * under the same ifs, so it changes in place. */
#include "opt/passes.h"

#include "ir/known_bits.h"
#include "opt/edit.h"

enum {
    MAX_ORDERINGS = 12,
    MAX_CLIMB = 4,
    MAX_DEPTH = 4,
    MAX_STEPS = 40,
};

/* lesser < greater, or <=, as signed numbers. */
typedef struct Ordering {
    IrValue lesser, greater;
    bool is_strict;
} Ordering;

typedef struct Guards {
    const IrFunction *function;
    unsigned count, steps;
    Ordering orderings[MAX_ORDERINGS];
} Guards;

static void note_condition(Guards *guards, IrValue condition, bool truth, unsigned depth)
{
    const IrInst *test = ir_inst(guards->function, condition);
    if (test->op == (truth ? IR_AND : IR_OR) && depth) {
        note_condition(guards, test->args[0], truth, depth - 1);
        note_condition(guards, test->args[1], truth, depth - 1);
    } else if ((test->op == IR_SLT || test->op == IR_SLE) && guards->count < MAX_ORDERINGS) {
        guards->orderings[guards->count++] =
            (Ordering){test->args[!truth], test->args[truth], (test->op == IR_SLT) == truth};
    }
}

static Guards guards_of(const IrFunction *function, const IrDominance *dominance, IrBlockId block)
{
    Guards guards = {.function = function};
    for (unsigned i = 0; i < MAX_CLIMB && block != IR_ENTRY_BLOCK; i++) {
        IrBlockId above = dominance->parent[block];
        const IrBlockId *succs = ir_block(function, above)->succs;
        if (succs[1] && ir_block(function, block)->preds.count == 1)
            note_condition(&guards, ir_terminator(function, above)->args[0], succs[0] == block,
                           MAX_DEPTH);
        block = above;
    }
    return guards;
}

/* For a b32. */
static bool is_at_least(Guards *guards, IrValue value, int64_t least)
{
    const IrFunction *function = guards->function;
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_CONST)
        return (int32_t)inst->bits >= least;
    if (++guards->steps > MAX_STEPS)
        return false;
    for (const Ordering *known = guards->orderings; known < guards->orderings + guards->count;
         known++)
        if (known->greater == value && is_at_least(guards, known->lesser, least - known->is_strict))
            return true;
    bool is_exact = inst->flags & IR_NO_SIGNED_WRAP;
    if (is_exact && inst->op == IR_ADD && ir_is_const(function, inst->args[1]))
        return is_at_least(guards, inst->args[0],
                           least - (int32_t)ir_inst(function, inst->args[1])->bits);
    if (is_exact && least <= 0 && (inst->op == IR_ADD || inst->op == IR_MUL))
        return is_at_least(guards, inst->args[0], 0) && is_at_least(guards, inst->args[1], 0);
    return least <= 0 && ir_fits_unsigned(function, value, 31);
}

static bool adds_signed_index(const IrFunction *function, const IrInst *inst)
{
    const IrInst *offset = ir_inst(function, inst->op == IR_PTRADD ? inst->args[1] : 0);
    return offset->op == IR_SEXT && offset->block != IR_ENTRY_BLOCK &&
           ir_type_of(function, offset->args[0]) == IR_B32;
}

bool opt_use_guarded_signs(IrFunction *function)
{
    if (!has_inst(function, adds_signed_index))
        return false;
    Arena *scratch = arena_create(ir_job(function));
    IrDominance dominance = ir_dominance(function, scratch);
    bool changed = false;
    IR_FOREACH_BLOCK (block, function) {
        ARRAY_FOREACH (const IrValue, value, &ir_block(function, block)->insts) {
            if (!adds_signed_index(function, ir_inst(function, *value)))
                continue;
            IrInst *offset = ir_inst(function, ir_inst(function, *value)->args[1]);
            Guards guards = guards_of(function, &dominance, offset->block);
            if (guards.count && is_at_least(&guards, offset->args[0], 0)) {
                offset->op = IR_ZEXT;
                changed = true;
            }
        }
    }
    arena_destroy(scratch);
    return changed;
}
