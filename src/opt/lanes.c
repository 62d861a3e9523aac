#include "opt/lanes.h"

enum {
    MAX_VISITED = 40
};

static bool is_per_lane_source(const IrFunction *function, const IrInst *inst)
{
    switch (inst->op) {
    case IR_PARAM:
        return !function->kernel;
    case IR_SYSTEM:
        return inst->index < IR_GROUP_ID || inst->index == IR_SUBGROUP_LANE;
    case IR_LOAD:
        return inst->access.space == IR_SPACE_PRIVATE;
    default:
        return ir_op_is(inst->op, IR_EFFECT);
    }
}

bool seems_uniform(const IrFunction *function, IrValue value)
{
    IrValue found[MAX_VISITED] = {value};
    for (unsigned visited = 0, count = 1; visited < count; visited++) {
        const IrInst *inst = ir_inst(function, found[visited]);
        if (is_per_lane_source(function, inst))
            return false;
        IR_FOREACH_ARG (arg, inst) {
            unsigned at = 0;
            while (at < count && found[at] != *arg)
                at++;
            if (at == MAX_VISITED)
                return false;
            found[at] = *arg;
            count += at == count;
        }
    }
    return true;
}
