/* A small made-up target, so that the machine layer is tested apart from any vendor. */
#pragma once

#include "machine/passes.h"

enum {
    TOY_FLAG,
    TOY_UNIFORM,
    TOY_PACKED,
    TOY_LANE,
    TOY_MEMORY,
    TOY_CLASS_COUNT
};

#define TOY_OP MACH_FIRST_VENDOR_OP
#define TOY_FILE_SIZE 64

typedef struct Toy {
    Job job;
    Options options;
    Passes passes;
    MachFunction *function;
    MachBlockId block; /* where instructions go */
} Toy;

/* The uniform and per-lane classes each have `limit` registers. There are two flags. */
void toy_start(Toy *toy, unsigned limit);
void toy_finish(Toy *toy);

MachInst *toy_inst(Toy *toy, unsigned def_count, unsigned use_count);
MachOperand toy_define(Toy *toy, unsigned class_id);
MachInst *toy_use(Toy *toy, MachOperand value);

/* Adds a block, with an edge to it from each given one that isn't TOY_NONE, and goes on there. */
#define TOY_NONE UINT32_MAX
MachBlockId toy_block(Toy *toy, MachBlockId logical_pred, MachBlockId physical_pred);

/* The blocks of a divergent if: call these before the first arm, the second, and the join. */
typedef struct ToyIf {
    MachBlockId branch, first_end, flip, second_end;
} ToyIf;

ToyIf toy_if(Toy *toy);
void toy_else(Toy *toy, ToyIf *shape);
void toy_end_if(Toy *toy, ToyIf *shape);

/* Each returns whether it ran with no error. */
bool toy_run(Toy *toy, void (*pass)(MachFunction *));
bool toy_allocate(Toy *toy);
bool toy_check(Toy *toy);
