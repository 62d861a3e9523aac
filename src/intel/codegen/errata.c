/* The faults of the hardware that software must work round, as Intel's compiler does.
 *
 * Gen9: the scoreboard doesn't cover the control register, so an instruction that writes it must
 * switch threads. And a thread may not end while a flag's last write is unread.
 *
 * Xe-LP: an instruction may reuse a source that the last one fetched, though lanes that were off
 * then have come on since. A csel that moves part of r0 onto itself clears what was fetched, before
 * each branch that can turn lanes off. */
#include "intel/codegen/insertion.h"
#include "intel/codegen/scoreboard.h"

#define FLAG_REGISTERS (INTEL_FLAG_COUNT / 2)

static unsigned flag_register_of(const IntelOperand *operand)
{
    bool is_flag = operand->file == INTEL_ARF && (operand->reg & ~15u) == INTEL_FLAG;
    return is_flag ? 1u << operand->reg % 16 : 0;
}

/* The flag registers that some path may leave unread: those that are so at any branch, or at the
 * kernel's end, which its functions follow. */
static unsigned find_unread_flags(const IntelCode *code)
{
    unsigned unread = 0, at_exits = 0;
    ARRAY_FOREACH (const IntelCodeInst, item, &code->insts) {
        const IntelInst *inst = &item->inst;
        unsigned own = 1u << inst->flag / 2;
        unread &= ~((inst->predicate ? own : 0) | flag_register_of(inst->src));
        unread |=
            (inst->condition && inst->op != INTEL_SEL ? own : 0) | flag_register_of(&inst->dst);
        at_exits |= intel_is_branch(inst) || inst->flags & INTEL_EOT ? unread : 0;
    }
    return at_exits;
}

static void work_round_gen9(IntelCode *code, Insertions *insertions)
{
    ARRAY_FOREACH (IntelCodeInst, item, &code->insts)
        if (item->inst.dst.file == INTEL_ARF && item->inst.dst.reg == INTEL_CR)
            item->inst.flags |= INTEL_SWITCH_THREAD;
    unsigned unread = find_unread_flags(code);
    uint32_t end = code->insts.count - 1;
    while (!(code->insts.items[end].inst.flags & INTEL_EOT))
        end--;
    for (unsigned reg = 0; reg < FLAG_REGISTERS; reg++) {
        IntelInst read = {
            .op = INTEL_MOV,
            .lanes = 1,
            .flags = INTEL_NO_MASK,
            .dst = {.file = INTEL_ARF, .reg = INTEL_NULL, .horizontal = 1},
            .src = {{.file = INTEL_ARF, .reg = (uint8_t)(INTEL_FLAG + reg), .width = 1}}};
        if (unread >> reg & 1)
            ARRAY_PUSH(code->arena, insertions, (Insertion){end, read});
    }
}

static void work_round_xe_lp(const IntelCode *code, Insertions *insertions)
{
    const IntelOperand words = {
        .file = INTEL_GRF, .type = INTEL_W, .vertical = 4, .width = 4, .horizontal = 1};
    const IntelInst clear = {.op = INTEL_CSEL,
                             .lanes = 4,
                             .condition = INTEL_EQ,
                             .flags = INTEL_NO_MASK,
                             .dst = {.file = INTEL_GRF, .type = INTEL_W, .horizontal = 1},
                             .src = {words, words, words}};
    for (uint32_t i = 0; i < code->insts.count; i++) {
        unsigned op = code->insts.items[i].inst.op;
        if (op == INTEL_IF || op == INTEL_BREAK || op == INTEL_WHILE)
            ARRAY_PUSH(code->arena, insertions, (Insertion){i, clear});
    }
}

void intel_resolve_dependencies(IntelCode *code, bool force)
{
    Insertions insertions = {0};
    if (code->chip->generation == INTEL_GEN9)
        work_round_gen9(code, &insertions);
    else
        work_round_xe_lp(code, &insertions);
    intel_insert(code, &insertions);
    if (!code->chip->has_scoreboard)
        intel_set_scoreboard(code, force);
}
