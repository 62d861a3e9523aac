#include "toy.h"

static unsigned result_delay(const MachInst *inst)
{
    return 2u + inst->use_count;
}

static uint32_t budget(const MachFunction *function, unsigned class_id, uint32_t demand)
{
    /* The tightest that leaves room for one instruction's windows. */
    return function->target.classes[class_id].count == TOY_FILE_SIZE ? MAX(demand, 20u) : demand;
}

static const char *op_name(unsigned op)
{
    return op == TOY_OP ? "op" : "?";
}

static MachClass register_class(const char *name, unsigned limit, MachCfg cfg, unsigned spills_to)
{
    return (MachClass){.name = name,
                       .count = TOY_FILE_SIZE,
                       .limit = (uint16_t)limit,
                       .most = (uint16_t)limit,
                       .max_align = cfg == MACH_PHYSICAL ? 4 : 1,
                       .cfg = cfg,
                       .spills_to = (uint8_t)spills_to,
                       .range_first = 8,
                       .range_end = 16};
}

void toy_start(Toy *toy, unsigned limit)
{
    *toy = (Toy){.options = {.optimise = true, .verify = true}};
    job_init(&toy->job);
    Arena *arena = arena_create(&toy->job);
    MachTarget target = {
        .classes = {{.name = "f",
                     .count = 2,
                     .limit = 2,
                     .most = 2,
                     .cfg = MACH_PHYSICAL,
                     .spills_to = TOY_UNIFORM},
                    register_class("u", limit, MACH_PHYSICAL, TOY_PACKED),
                    {.name = "packed", .cfg = MACH_PHYSICAL, .host = TOY_LANE, .per_host = 255},
                    register_class("r", limit, MACH_LOGICAL, TOY_MEMORY),
                    {.name = "mem", .cfg = MACH_LOGICAL}},
        .class_count = TOY_CLASS_COUNT,
        .budget = budget,
        .result_delay = result_delay,
        .op_name = op_name};
    toy->passes = passes_create(arena, &toy->options);
    toy->function = mach_function_create(arena, &target, "toy");
    toy->block = mach_add_block(toy->function);
}

void toy_finish(Toy *toy)
{
    job_release(&toy->job);
}

MachInst *toy_inst(Toy *toy, unsigned def_count, unsigned use_count)
{
    MachInst inst = mach_inst(toy->function, TOY_OP, def_count, use_count);
    MachInstList *list = &mach_block(toy->function, toy->block)->insts;
    inst.flags = MACH_KEEP;
    ARRAY_PUSH(toy->function->arena, list, inst);
    return &ARRAY_LAST(list);
}

MachOperand toy_define(Toy *toy, unsigned class_id)
{
    MachOperand value = mach_new_value(toy->function, class_id);
    toy_inst(toy, 1, 0)->operands[0] = value;
    return value;
}

MachInst *toy_use(Toy *toy, MachOperand value)
{
    MachInst *inst = toy_inst(toy, 0, 1);
    inst->operands[0] = value;
    return inst;
}

MachBlockId toy_block(Toy *toy, MachBlockId logical_pred, MachBlockId physical_pred)
{
    toy->block = mach_add_block(toy->function);
    if (logical_pred != TOY_NONE)
        mach_add_edge(toy->function, MACH_LOGICAL, logical_pred, toy->block);
    if (physical_pred != TOY_NONE)
        mach_add_edge(toy->function, MACH_PHYSICAL, physical_pred, toy->block);
    return toy->block;
}

ToyIf toy_if(Toy *toy)
{
    ToyIf shape = {.branch = toy->block};
    toy_block(toy, shape.branch, shape.branch);
    return shape;
}

static MachBlockId change_mask(Toy *toy, MachBlockId skipper)
{
    MachBlockId arm_end = toy->block, skip = toy_block(toy, TOY_NONE, skipper);
    toy_block(toy, TOY_NONE, arm_end);
    mach_add_edge(toy->function, MACH_PHYSICAL, skip, toy->block);
    return toy->block;
}

void toy_else(Toy *toy, ToyIf *shape)
{
    shape->first_end = toy->block;
    shape->flip = change_mask(toy, shape->branch);
    toy_block(toy, shape->branch, shape->flip);
}

void toy_end_if(Toy *toy, ToyIf *shape)
{
    shape->second_end = toy->block;
    toy_block(toy, shape->first_end, change_mask(toy, shape->flip));
    mach_add_edge(toy->function, MACH_LOGICAL, shape->second_end, toy->block);
}

typedef struct Run {
    Toy *toy;
    void (*pass)(MachFunction *);
} Run;

static void run(Job *job, void *data)
{
    const Run *what = data;
    (void)job;
    if (what->pass) {
        what->pass(what->toy->function);
    } else {
        mach_measure(what->toy->function, &what->toy->passes);
        mach_allocate(what->toy->function, &(KernelRequest){.passes = &what->toy->passes});
    }
}

bool toy_run(Toy *toy, void (*pass)(MachFunction *))
{
    return job_run(&toy->job, run, &(Run){toy, pass});
}

bool toy_allocate(Toy *toy)
{
    return toy_run(toy, NULL);
}

static void check(MachFunction *function)
{
    mach_check(function);
}

bool toy_check(Toy *toy)
{
    return toy_run(toy, check);
}
