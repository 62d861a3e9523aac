/* The llvm.amdgcn.* intrinsics by which a work-item finds its place and meets the others. They
 * become the IR's own operations, so they serve on every target. */
#include "front/llvm/reader.h"

typedef enum Kind {
    SYSTEM_VALUE,
    LAUNCH_POINTER,
    MARKER,
} Kind;

static const struct {
    Word name;
    uint8_t kind, detail;
} intrinsics[] = {
    {"workitem.id.x", SYSTEM_VALUE, IR_LOCAL_ID},
    {"workitem.id.y", SYSTEM_VALUE, IR_LOCAL_ID + 1},
    {"workitem.id.z", SYSTEM_VALUE, IR_LOCAL_ID + 2},
    {"workgroup.id.x", SYSTEM_VALUE, IR_GROUP_ID},
    {"workgroup.id.y", SYSTEM_VALUE, IR_GROUP_ID + 1},
    {"workgroup.id.z", SYSTEM_VALUE, IR_GROUP_ID + 2},
    {"wavefrontsize", SYSTEM_VALUE, IR_SUBGROUP_WIDTH},
    {"dispatch.ptr", LAUNCH_POINTER, VIEW_DISPATCH_PACKET},
    {"implicitarg.ptr", LAUNCH_POINTER, VIEW_IMPLICIT_ARGUMENTS},
    {"s.barrier", MARKER, IR_BARRIER},
    {"wave.barrier", MARKER, IR_FENCE},
};

Value llvm_call_amdgcn(Reader *reader, const Call *call)
{
    static const char prefix[] = "llvm.amdgcn.";
    int found = FIND_INTRINSIC(call, prefix, intrinsics);
    if (found < 0 || call->callee.length != strlen(prefix) + strlen(intrinsics[found].name))
        llvm_unknown_intrinsic(reader, call);
    unsigned detail = intrinsics[found].detail;
    switch (intrinsics[found].kind) {
    case SYSTEM_VALUE:
        llvm_check_call(reader, call, llvm_is_integer(call->result, 32));
        return llvm_scalar(reader, call->result, ir_system(&reader->builder, detail));
    case LAUNCH_POINTER:
        return llvm_zero(reader, llvm_pointer_type(reader, IR_SPACE_CONSTANT, detail));
    default:
        ir_marker(&reader->builder, detail, IR_FENCE_LOCAL);
        return llvm_nothing(reader);
    }
}

/* Beside the IrSystemValues. */
enum {
    GRID_SIZE = IR_SYSTEM_VALUE_COUNT,
    REMAINDER = GRID_SIZE + 3
};

/* HSA's dispatch packet, and the implicit arguments of code object version 5. */
static const struct {
    uint8_t view, offset, bytes, count, value;
} fields[] = {
    {VIEW_DISPATCH_PACKET, 2, 2, 1, IR_WORK_DIMENSIONS},
    {VIEW_DISPATCH_PACKET, 4, 2, 3, IR_LOCAL_SIZE},
    {VIEW_DISPATCH_PACKET, 12, 4, 3, GRID_SIZE},
    {VIEW_IMPLICIT_ARGUMENTS, 0, 4, 3, IR_GROUP_COUNT},
    {VIEW_IMPLICIT_ARGUMENTS, 12, 2, 3, IR_LOCAL_SIZE},
    {VIEW_IMPLICIT_ARGUMENTS, 18, 2, 3, REMAINDER},
    {VIEW_IMPLICIT_ARGUMENTS, 40, 8, 3, IR_GLOBAL_OFFSET},
    {VIEW_IMPLICIT_ARGUMENTS, 64, 2, 1, IR_WORK_DIMENSIONS},
};

static IrValue field_value(IrBuilder *builder, unsigned value, unsigned dimension)
{
    if (value == REMAINDER)
        return ir_const(builder->function, IR_B32, 0);
    if (value != GRID_SIZE)
        return ir_system(builder, value + dimension);
    IrValue groups = ir_system(builder, IR_GROUP_COUNT + dimension);
    return ir_binary(builder, IR_MUL, groups, ir_system(builder, IR_LOCAL_SIZE + dimension));
}

Value llvm_load_launch_field(Reader *reader, Value pointer, const Type *type)
{
    uint64_t offset;
    bool is_known = llvm_is_constant(reader, *pointer.scalars, &offset);
    for (size_t i = 0; is_known && i < COUNT_OF(fields); i++) {
        uint64_t within = offset - fields[i].offset, dimension = within / fields[i].bytes;
        if (fields[i].view == pointer.type->view && llvm_is_integer(type, 8U * fields[i].bytes) &&
            dimension < fields[i].count && within % fields[i].bytes == 0)
            return llvm_narrow(reader, type,
                               field_value(&reader->builder, fields[i].value, (unsigned)dimension));
    }
    FAIL(reader, "of the dispatch packet and the implicit arguments, only whole sizes, counts and "
                 "offsets at known places can be read");
}
