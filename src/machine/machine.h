/* Machine IR: a vendor's instructions on values that have no register yet.
 *
 * Every value is one register wide. What needs more, such as an address or a vector load, is a
 * window: operands that must sit in adjacent registers. So each part lives and dies on its own, and
 * a register file is never too fragmented for its demand.
 *
 * The blocks carry two CFGs. A lane follows the logical one, and per-lane values live along it. The
 * wave follows the physical one, through both arms of a divergent if, and uniform values live along
 * that. Neither has a critical edge. Blocks are in reverse postorder with each loop's blocks
 * adjacent. The execution mask changes only at the end of a block with several successors, or in a
 * block that no logical edge touches.
 *
 * Selection makes SSA. After spilling a value may have several definitions, but they all give it
 * the same bits, so no pass has to repair SSA. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "ir/ir.h"

typedef uint32_t MachValue;   /* 0 is none */
typedef uint32_t MachBlockId; /* the entry is 0 */

#define MACH_MAX_CLASSES 5
#define MACH_NO_CLASS UINT8_MAX
#define MACH_NO_REG UINT16_MAX

typedef enum MachCfg {
    MACH_LOGICAL,
    MACH_PHYSICAL,
    MACH_CFG_COUNT
} MachCfg;

typedef struct MachClass {
    const char *name;  /* the prefix of its registers: "v" */
    const char *title; /* for people: "VGPRs"; null for a class that they need not know of */
    uint16_t count;    /* of registers; 0 for spill storage, which grows to fit */
    uint16_t limit;    /* registers from here up serve only operands that ask for them */
    uint16_t least; /* what any one instruction fits in; setting registers aside leaves so many, */
    uint16_t most;  /* even beyond the first limit, as long as the total stays within this */
    uint8_t max_align; /* a window is aligned to its size, rounded up to a power of two, or this */
    uint8_t cfg;       /* MachCfg */
    uint8_t spills_to; /* a later class, or MACH_NO_CLASS */
    uint8_t
        copy_temporaries; /* registers to keep back, once it spills, for copies within storage */
    uint8_t host;         /* storage that is packed into the registers of this later class, */
    uint8_t per_host;     /* so many to each; 0 if it isn't */
    bool is_stacked;      /* a caller's lie above its callees', where no call clobbers them */
    bool alternates;      /* neighbouring results had best be in an odd and an even register */
    uint16_t range_first, range_end; /* where a MACH_RANGED window must lie */
} MachClass;

typedef enum MachOperandKind {
    MACH_ABSENT,
    MACH_VALUE,
    MACH_CONSTANT, /* `value` is its bits */
    MACH_SPECIAL,  /* `value` is the vendor's code for something that isn't allocated */
    MACH_UNDEF,    /* only as the source of a phi or a copy */
} MachOperandKind;

typedef enum MachConstraint {
    MACH_FOLLOWS = 1 << 0, /* in the register after the operand before it */
    MACH_FIXED = 1 << 1,   /* a window that starts at `reg`. Dead ones make a call's clobber set */
    MACH_RANGED = 1 << 2,  /* a window inside the class's range */
    MACH_TIED = 1 << 3,    /* a use in the register of the first definition */
    MACH_LATE_KILL = 1 << 4, /* a use that no definition may overlap */
    MACH_REUSE = 1 << 5,     /* a wish: if this use dies, the first definition takes its register */
    MACH_PREFERS = 1 << 6,   /* a wish: this definition goes to `reg` */
    MACH_IMPLICIT = 1 << 7,  /* has no field in the encoding */
} MachConstraint;

#define MACH_WINDOWED (MACH_FOLLOWS | MACH_FIXED | MACH_RANGED)

typedef struct MachOperand {
    uint32_t value;
    uint16_t reg;
    uint8_t constraints; /* MachConstraint */
    uint8_t kind : 3;    /* MachOperandKind */
    /* Set by liveness. */
    uint8_t kill : 1;       /* the value is dead after this instruction; on each of its operands */
    uint8_t first_kill : 1; /* on one use of it, so that it counts once */
    uint8_t held : 1;       /* killed, but its register isn't free for the definitions */
} MachOperand;

typedef enum MachOp {
    MACH_LOGICAL_PHI = MACH_LOGICAL, /* a use for each predecessor in that CFG */
    MACH_PHYSICAL_PHI = MACH_PHYSICAL,
    MACH_ENTRY, /* defines what the hardware leaves in registers */
    MACH_COPY,  /* between any two classes, or from a constant: a spill and a reload are copies */
    MACH_MOVES, /* a parallel copy that assignment makes; each value keeps its name */
    MACH_EDGE,  /* the same at a block's end, where a source may also become its phi */
    MACH_CALL,  /* these two are described in calls.h */
    MACH_RETURN,
    MACH_FIRST_VENDOR_OP
} MachOp;

typedef enum MachInstFlag {
    MACH_KEEP = 1 << 0,        /* has an effect besides its definitions */
    MACH_PINNED = 1 << 1,      /* nothing is scheduled across it */
    MACH_GLUED = 1 << 2,       /* stays right after the instruction before it */
    MACH_CONSTRAINED = 1 << 3, /* set by mach_legalise(): has a window, a tie or a late kill */
    MACH_RELOAD = 1 << 4,      /* set by the spiller: defines its value again */
    MACH_LOAD = 1 << 7, /* reads memory, even if `reads` says that no earlier store matters */
} MachInstFlag;

/* A conditional branch ends its block, and goes to the first physical successor or the second. A
 * jump is no instruction. */
typedef struct MachInst {
    MachOperand *operands; /* definitions, then uses */
    uint16_t op;           /* MachOp, or the vendor's */
    uint16_t def_count, use_count;
    uint8_t flags;   /* MachInstFlag */
    uint8_t latency; /* of a load: how many instructions earlier it is worth issuing */
    SourceLoc loc;
    int32_t immediate;     /* the vendor's */
    uint16_t modifiers;    /* the vendor's */
    uint8_t reads, writes; /* a bit for each kind of memory that stores can change */
} MachInst;

typedef ARRAY(MachInst) MachInstList;

typedef struct MachDemand {
    uint32_t of[MACH_MAX_CLASSES];
} MachDemand;

/* Structured code has no wider fork or join. */
typedef struct MachEdges {
    MachBlockId items[2];
    uint32_t count;
} MachEdges;

typedef struct MachBlock {
    MachInstList phis, insts;
    MachEdges preds[MACH_CFG_COUNT], succs[MACH_CFG_COUNT];
    /* Set by liveness. */
    U32Array live_in[MACH_CFG_COUNT]; /* without the phis */
    MachDemand peak;
} MachBlock;

typedef struct MachFunction MachFunction;

typedef struct MachTarget {
    MachClass classes[MACH_MAX_CLASSES];
    unsigned class_count;
    /* How many registers the function may use at no more cost than `demand` of them. */
    uint32_t (*budget)(const MachFunction *function, unsigned class_id, uint32_t demand);
    /* How many instructions later an ALU result can be read with no stall. Null if the hardware
     * hides that. */
    unsigned (*result_delay)(const MachInst *inst);
    const char *(*op_name)(unsigned op);
    void (*print_special)(Buffer *out, uint32_t code);
} MachTarget;

struct MachFunction {
    Arena *arena;
    const char *name;
    SourceLoc loc;
    MachTarget target; /* a copy, as the limits are this function's own */
    const void *vendor;
    MachFunction *const *routines; /* all of the kernel's, callees first; null if it has none */
    bool is_routine;
    uint32_t height;       /* how deep its calls nest */
    MachDemand stack_base; /* for a stacked class, what its callees take */
    ARRAY(MachBlock) blocks;
    ARRAY(uint8_t) class_of; /* for each value */
    ARRAY(IrName) names;     /* likewise, if they are kept; see names.h */
    MachDemand peak;         /* set by liveness */
    MachDemand spilled;      /* values of each class that were stored */
    MachDemand set_aside; /* registers taken off the limit, to host storage or serve its copies */
    MachDemand used;      /* set by assignment: registers up to the highest taken under the limit */
    bool assigned;
    bool has_tickets; /* in place of its instructions' locations; see trace.h */
};

MachFunction *mach_function_create(Arena *arena, const MachTarget *target, const char *name);
MachBlockId mach_add_block(MachFunction *function);
void mach_add_edge(MachFunction *function, MachCfg cfg, MachBlockId from, MachBlockId to);

/* Where `pred` stands among the block's predecessors. */
uint32_t mach_pred_index(const MachBlock *block, MachCfg cfg, MachBlockId pred);

/* The last block of the loop that this one heads, or 0 if it heads none. */
MachBlockId mach_loop_end(const MachFunction *function, MachBlockId block);

/* The registers of a class that cost no more than its peak demand does, within its limit. */
uint32_t mach_budget(const MachFunction *function, unsigned class_id);

/* Each class's budget, less a few registers for assignment to place windows with. */
MachDemand mach_budget_with_margin(const MachFunction *function);

/* The registers of a class that cost nothing at all. */
uint32_t mach_free_registers(const MachFunction *function, unsigned class_id);

uint32_t mach_longest_block(const MachFunction *function);

/* Storage is as large as spilling has made its limit. */
static inline uint32_t mach_file_size(const MachClass *class)
{
    return class->count ? class->count : class->limit;
}

/* Numbers the registers of all classes in one sequence, and returns how many there are. */
uint32_t mach_number_registers(const MachFunction *function, uint32_t first[MACH_MAX_CLASSES]);

_Noreturn void mach_fail_registers(const MachFunction *function, const MachClass *class);

static inline MachOperand mach_value(MachValue value)
{
    return (MachOperand){.value = value, .kind = MACH_VALUE};
}

static inline MachOperand mach_constant(uint32_t bits)
{
    return (MachOperand){.value = bits, .kind = MACH_CONSTANT};
}

static inline MachOperand mach_special(uint32_t code)
{
    return (MachOperand){.value = code, .kind = MACH_SPECIAL};
}

static inline MachOperand mach_undef(void)
{
    return (MachOperand){.kind = MACH_UNDEF};
}

static inline MachOperand mach_with(MachOperand operand, unsigned constraints)
{
    operand.constraints |= constraints;
    return operand;
}

static inline MachOperand mach_at(MachOperand operand, MachConstraint how, unsigned reg)
{
    operand.reg = (uint16_t)reg;
    return mach_with(operand, how);
}

static inline bool mach_same(MachOperand a, MachOperand b)
{
    return a.kind == b.kind && a.value == b.value;
}

static inline MachOperand mach_new_value(MachFunction *function, unsigned class_id)
{
    ARRAY_PUSH(function->arena, &function->class_of, (uint8_t)class_id);
    return mach_value(function->class_of.count - 1);
}

static inline unsigned mach_class_of(const MachFunction *function, MachValue value)
{
    return function->class_of.items[value];
}

static inline MachCfg mach_cfg_of(const MachFunction *function, MachValue value)
{
    return (MachCfg)function->target.classes[mach_class_of(function, value)].cfg;
}

static inline MachBlock *mach_block(const MachFunction *function, MachBlockId block)
{
    return &function->blocks.items[block];
}

static inline MachOperand *mach_uses(const MachInst *inst)
{
    return inst->operands + inst->def_count;
}

/* An instruction whose operands the caller fills in. */
static inline MachInst mach_inst(MachFunction *function, unsigned op, unsigned def_count,
                                 unsigned use_count)
{
    return (MachInst){.operands = ARENA_UNINIT(function->arena, MachOperand, def_count + use_count),
                      .op = (uint16_t)op,
                      .def_count = (uint16_t)def_count,
                      .use_count = (uint16_t)use_count};
}

/* Valid until the block gets another. */
static inline MachInst *mach_append(MachFunction *function, MachBlockId block, MachInst inst)
{
    MachInstList *list = &mach_block(function, block)->insts;
    ARRAY_PUSH(function->arena, list, inst);
    return &ARRAY_LAST(list);
}

MachInst mach_copy(MachFunction *function, MachOperand to, MachOperand from, SourceLoc loc);

/* A phi of the block's two predecessors in that CFG. Valid until the block gets another. */
MachInst *mach_add_phi(MachFunction *function, MachBlockId block, MachCfg cfg, MachOperand def,
                       MachOperand first, MachOperand second);

/* How many operands from `first` on, and before `end`, make one window. */
static inline unsigned mach_window_size(const MachOperand *first, const MachOperand *end)
{
    unsigned size = 1;
    while (first + size < end && (first[size].constraints & MACH_FOLLOWS))
        size++;
    return size;
}

static inline bool mach_is_in_window(const MachOperand *operand, const MachOperand *end)
{
    return (operand->constraints & MACH_WINDOWED) ||
           (operand + 1 < end && (operand[1].constraints & MACH_FOLLOWS));
}

static inline unsigned mach_window_align(const MachClass *class, unsigned size)
{
    return size == 1 ? 1 : MIN(2u << log2_floor(size - 1), (unsigned)class->max_align);
}

static inline void mach_raise(MachDemand *peak, const MachDemand *demand)
{
    for (unsigned class_id = 0; class_id < MACH_MAX_CLASSES; class_id++)
        peak->of[class_id] = MAX(peak->of[class_id], demand->of[class_id]);
}

#define MACH_FOREACH_BLOCK(block, function) \
    for (MachBlockId block = 0; block < (function)->blocks.count; block++)
#define MACH_FOREACH_INST(inst, block) ARRAY_FOREACH (MachInst, inst, &(block)->insts)
#define MACH_FOREACH_PHI(phi, block) ARRAY_FOREACH (MachInst, phi, &(block)->phis)

static inline MachOperand *mach_next_value(MachOperand *operand, const MachOperand *end)
{
    while (operand != end && operand->kind != MACH_VALUE)
        operand++;
    return operand;
}

/* These visit only the operands that are values. */
#define MACH_FOREACH_VALUE(operand, first, count)                            \
    for (MachOperand *operand = (first), *operand##_end = operand + (count); \
         (operand = mach_next_value(operand, operand##_end)) != operand##_end; operand++)
#define MACH_FOREACH_DEF(def, inst) MACH_FOREACH_VALUE (def, (inst)->operands, (inst)->def_count)
#define MACH_FOREACH_USE(use, inst) MACH_FOREACH_VALUE (use, mach_uses(inst), (inst)->use_count)

/* The phis that read from a block's end, by its edge in one CFG. */
typedef struct MachEdgePhis {
    MachInst *next, *end;
    MachInst *phi; /* the one whose source was last returned */
    uint32_t pred_index;
    MachCfg cfg;
} MachEdgePhis;

MachEdgePhis mach_edge_phis(const MachFunction *function, MachBlockId from, MachCfg cfg);

/* The next phi's operand for this edge, of any kind; null after the last. */
static inline MachOperand *mach_next_phi_source(MachEdgePhis *phis)
{
    while (phis->next != phis->end) {
        phis->phi = phis->next++;
        if (phis->phi->op == phis->cfg)
            return &mach_uses(phis->phi)[phis->pred_index];
    }
    return NULL;
}

/* Visits the sources that are values. `break` doesn't leave it. */
#define MACH_FOREACH_PHI_SOURCE(source, function, from, cfg)               \
    for (MachEdgePhis source##_phis = mach_edge_phis(function, from, cfg); \
         source##_phis.next != source##_phis.end;)                         \
        for (MachOperand *source = mach_next_phi_source(&source##_phis);   \
             source && source->kind == MACH_VALUE; source = NULL)
