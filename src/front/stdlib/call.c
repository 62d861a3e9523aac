/* Hands a call to the group that expands it, and calls the library for what is too long. */
#include "front/stdlib/call.h"

#include "base/buffer.h"

#define MAX_COMPONENT_ARGS 3
#define MAX_MULTIPLIED_POWER 4 /* three roundings are within even half's limit */

struct StdLibrary {
    IrModule *module;
    const Options *options;
    Map declared; /* a function and a type, to its index in the module plus one */
};

StdLibrary *std_library_create(IrModule *module, const Options *options)
{
    StdLibrary *library = ARENA_NEW(module->arena, StdLibrary);
    library->module = module;
    library->options = options;
    return library;
}

uint32_t std_library_adopt(StdLibrary *library, const StdLibrary *other, uint32_t index)
{
    const MapEntry *entry = other->declared.entries;
    while (entry->value != index + 1)
        entry++;
    uint32_t *known = map_slot(library->module->arena, &library->declared, entry->key);
    if (!*known) {
        IrFunction *declaration = other->module->functions.items[index];
        declaration->module = library->module;
        *known = ir_add_function(library->module, declaration) + 1;
    }
    return *known - 1;
}

static bool is_unsafe(const Options *options)
{
    return options->unsafe_math || options->fast_relaxed_math;
}

unsigned std_float_flags(const Options *options, IrOp op, IrType type)
{
    if (!ir_op_is(op, IR_FLOAT))
        return 0;
    unsigned flags = 0;
    if (options->fast_relaxed_math || (options->unsafe_math && options->finite_math))
        flags |= IR_FAST;
    bool contracts = op == IR_FADD || op == IR_FSUB || op == IR_FMUL;
    if (contracts && (options->mad_enable || is_unsafe(options)))
        flags |= IR_CONTRACT;
    bool divides = op == IR_FDIV || op == IR_FSQRT;
    if (divides && type == IR_B32 && !options->correctly_rounded_divide_sqrt)
        flags |= IR_INEXACT;
    return flags;
}

/* The last parameter, if the function leaves a second result there. */
static const StdType *output_param(const StdOverload *overload)
{
    const StdType *last = &overload->params[overload->param_count - 1];
    return last->is_pointer ? last : NULL;
}

static uint32_t declare(const StdCall *call, StdFunction function)
{
    IrModule *module = call->library->module;
    IrType type = std_ir_type(call->kind);
    uint32_t *known = map_slot(module->arena, &call->library->declared, map_pair(function, type));
    if (*known)
        return *known - 1;

    const char *name = arena_printf(module->arena, STD_LIBRARY_PREFIX "%s_f%u",
                                    std_functions[function].name, ir_type_bits(type));
    IrFunction *declaration = ir_function_create(module->arena->job, module, name);
    for (unsigned i = 0; i < call->overload->param_count; i++) {
        if (!call->overload->params[i].is_pointer)
            ir_add_param(declaration, std_ir_type(call->overload->params[i].scalar));
    }
    declaration->return_type = type;
    declaration->return_width = output_param(call->overload) || function == STD_sincos ? 2 : 1;
    *known = ir_add_function(module, declaration) + 1;
    return *known - 1;
}

/* Sine and cosine both come from sincos, so that calls with one angle share its reduction. */
IrValue std_call_library(const StdCall *call, StdFunction function, const IrValue *x,
                         IrValue *second)
{
    if (function == STD_rsqrt && call->kind == SCALAR_F64)
        return ir_unary(call->builder, IR_NATIVE_RSQRT, x[0]);
    bool is_half_of_pair = function == STD_sin || function == STD_cos;
    IrInst proto = {.op = IR_CALL,
                    .flags = IR_INVARIANT,
                    .index = declare(call, is_half_of_pair ? STD_sincos : function)};
    const IrFunction *callee = call->library->module->functions.items[proto.index];
    proto.type = callee->return_type;
    proto.width = callee->return_width;
    proto.arg_count = callee->params.count;
    IrValue results[2] = {0};
    IrValue whole = ir_emit(call->builder, &proto, x);
    IrInst extract = {.op = IR_EXTRACT, .type = proto.type, .arg_count = 1};
    for (; extract.index < proto.width; extract.index++)
        results[extract.index] =
            proto.width == 1 ? whole : ir_emit(call->builder, &extract, &whole);
    const StdType *output = output_param(call->overload);
    if (output)
        *second = std_convert(call->builder, results[1], call->kind, output->scalar);
    return results[function == STD_cos];
}

/* The exponent of pow or pown, if it is a constant that multiplying does best; else 0. */
static unsigned small_exponent(const StdCall *call, IrValue exponent)
{
    StdFunction function = call->name.function;
    if ((function != STD_pow && function != STD_pown) ||
        !ir_is_const(call->builder->function, exponent))
        return 0;
    for (unsigned power = 1; power <= MAX_MULTIPLIED_POWER; power++) {
        if (exponent == (function == STD_pow ? std_float(call->builder, exponent, power)
                                             : std_int(call->builder, exponent, power)))
            return power;
    }
    return 0;
}

static IrValue emit_library_function(const StdCall *call, const IrValue *x, IrValue *second)
{
    if (call->detail && call->kind == SCALAR_F32 && is_unsafe(call->options))
        return std_native(call, call->detail, x);
    unsigned exponent = small_exponent(call, x[1]);
    if (!exponent)
        return std_call_library(call, call->name.function, x, second);
    IrValue product = x[0];
    while (--exponent)
        product = std_relaxed(call, IR_FMUL, product, x[0], 0);
    return product;
}

static IrValue emit_component(const StdCall *call, StdGroup group, const IrValue *x,
                              IrValue *second)
{
    switch (group) {
    case STD_GROUP_OPERATION:
        return std_relaxed(call, call->detail, x[0], x[1], x[2]);
    case STD_GROUP_INTEGER:
        return std_integer(call, x);
    case STD_GROUP_COMMON:
        return std_common(call, x);
    case STD_GROUP_MATH:
        return std_math(call, x, second);
    case STD_GROUP_NATIVE:
        return std_native(call, call->detail, x);
    case STD_GROUP_LIBRARY:
        return emit_library_function(call, x, second);
    case STD_GROUP_ALIAS:
        return std_call_library(call, call->detail, x, second);
    case STD_GROUP_TEST:
        return std_test(call, x);
    case STD_GROUP_SELECT:
        return std_select(call, x);
    default:
        return std_convert_as_named(call, x[0], call->kind, call->name.scalar);
    }
}

static void emit_components(const StdCall *call, StdGroup group, IrValue *result)
{
    const StdOverload *overload = call->overload;
    unsigned length = overload->result.components;
    unsigned inputs = overload->param_count - (output_param(overload) != NULL);
    IrValue seconds[IR_MAX_WIDTH];
    for (unsigned component = 0; component < length; component++) {
        IrValue x[MAX_COMPONENT_ARGS] = {0};
        for (unsigned i = 0; i < inputs; i++)
            x[i] = call->args[i][overload->params[i].components > 1 ? component : 0];
        result[component] = emit_component(call, group, x, &seconds[component]);
    }
    if (output_param(overload))
        ir_store(call->builder, std_pointer_arg(call, inputs), length, seconds);
}

void std_emit_call(StdLibrary *library, IrBuilder *builder, IrVariables *variables,
                   const StdOverload *overload, const IrValue *const *args, IrValue *result)
{
    StdNameParts name = std_name_parts(overload->name);
    const StdFunctionInfo *info = &std_functions[name.function];
    StdCall call = {.library = library,
                    .builder = builder,
                    .variables = variables,
                    .options = library->options,
                    .overload = overload,
                    .args = args,
                    .name = name,
                    .detail = info->detail,
                    .kind = overload->param_count ? overload->params[0].scalar : SCALAR_NONE};
    switch (info->group) {
    case STD_GROUP_GEOMETRIC:
        std_geometric(&call, result);
        break;
    case STD_GROUP_ANY_ALL:
        *result = std_any_all(&call);
        break;
    case STD_GROUP_SHUFFLE:
        std_shuffle(&call, result);
        break;
    case STD_GROUP_VLOAD:
        std_vload(&call, result);
        break;
    case STD_GROUP_VSTORE:
        std_vstore(&call);
        break;
    case STD_GROUP_ATOMIC:
        *result = std_atomic(&call);
        break;
    case STD_GROUP_ASYNC:
        std_async(&call, result);
        break;
    case STD_GROUP_WORK_ITEM:
        *result = std_work_item(&call);
        break;
    case STD_GROUP_BARRIER:
        std_barrier(&call);
        break;
    case STD_GROUP_SUBGROUP:
        *result = std_subgroup(&call);
        break;
    case STD_GROUP_REDUCE:
    case STD_GROUP_SCAN:
    case STD_GROUP_SCAN_BEFORE:
        *result = std_collective(&call, info->group);
        break;
    default:
        emit_components(&call, info->group, result);
    }
}
