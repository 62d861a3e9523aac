/* The interpreter's parts. Private to this folder.
 *
 * A kernel and its callees are first translated to one list of steps over one file of registers.
 * Nothing recurses, so each value, return address and private variable has one fixed place in a
 * work-item. A work-item runs alone until it ends or needs others: at a barrier, a fence, an atomic
 * exchange or a subgroup operation. */
#pragma once

#include "ir/cfg.h"
#include "ir/interpret.h"

/* What undefined values and memory hold: no small number, valid address or round float. */
#define GARBAGE_BYTE 0xcd
#define GARBAGE UINT64_C(0xcdcdcdcdcdcdcdcd)

/* A variable or a buffer. */
typedef struct Region {
    const char *name;
    uint64_t address, size;
    uint8_t *bytes; /* in wide memory */
    size_t offset;  /* in a work-item's private or the group's local memory */
    bool read_only;
} Region;

/* Private or local memory. Each variable has pages of its own, and an empty one either side. */
typedef struct NarrowMemory {
    ARRAY(Region) regions;
    U32Array by_page;
    size_t size;
} NarrowMemory;

typedef struct Memory {
    Arena *arena;
    NarrowMemory narrow[IR_SPACE_LOCAL + 1];
    ARRAY(Region) wide; /* the launch's buffers, and then ours, spaced as launch.h says */
    uint8_t *local_bytes;
} Memory;

void memory_add_buffers(Memory *memory, const Launch *launch);

/* `contents` is copied, and must be null for private and local memory. */
Region memory_add(Memory *memory, IrSpace space, const char *name, uint64_t size,
                  const void *contents);

uint64_t memory_to_generic(IrSpace space, uint64_t address);
uint64_t memory_from_generic(IrSpace space, uint64_t address);

/* An operation on registers. Copies are zexts. Several components lie in adjacent registers. */
typedef struct Step {
    uint8_t op, type, source, width;
    uint32_t result, args[IR_INLINE_ARGS];
    union {
        uint32_t index; /* as in the instruction; in a terminator, the size of the block */
        IrAccess access;
    };
} Step;

typedef struct Routine {
    const IrFunction *original;
    IrFunction *function; /* a copy with sorted blocks, and the same values */
    IrLoops loops;
    uint32_t *block_start; /* each block's first step */
    uint32_t link;         /* the register of the step to return to; the results follow it */
    uint32_t counters;     /* the first register of those that count each loop's iterations */
    uint32_t *registers;   /* by value; 0 if it has none yet */
    Region *slots;
    bool is_finished;
} Routine;

/* Where a step came from. */
typedef struct Origin {
    const Routine *routine;
    IrValue value;
} Origin;

typedef struct Program {
    Arena *arena;
    Memory *memory;
    const IrModule *module;
    ARRAY(Step) steps;
    ARRAY(Origin) origins;
    ARRAY(uint64_t) registers; /* as a work-item starts. The first are the system values */
    Routine *routines;         /* by function */
    uint64_t *global_addresses;
    Routine kernel;
} Program;

void program_translate(Program *program, const IrFunction *kernel);

typedef struct WorkItem {
    uint64_t *registers;
    uint8_t *private_bytes;
    uint32_t next; /* step */
    uint64_t executed;
} WorkItem;

typedef struct Interpreter {
    Job *job;
    Launch *launch;
    uint64_t instruction_limit;
    Memory memory;
    Program program;
    Buffer unwanted; /* what is printed if the launch has nowhere for it */
} Interpreter;

/* Names the kernel, the work-item and the instruction of its next step. */
_Noreturn void interpreter_fault(const Interpreter *interpreter, const WorkItem *item,
                                 const char *format, ...) PRINTF_LIKE(3, 4);

/* The bytes that a load, store or atomic step reaches. Faults if it may not. */
uint8_t *memory_reach(const Interpreter *interpreter, const WorkItem *item, const Step *step);

/* Runs up to a step that needs other work-items, or to the end, and then returns false. */
bool work_item_run(Interpreter *interpreter, WorkItem *item);
