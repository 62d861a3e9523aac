/* What a kernel may take and return, and its signature as the host will see it. */
#include "front/clc/check/checker.h"

#include "base/buffer.h"

static _Noreturn void refuse(Checker *checker, const Symbol *param, const char *problem)
{
    CHECK_FAIL(checker, param->loc, "a kernel's parameter cannot %s", problem);
}

static void check_passed_by_value(Checker *checker, const Symbol *param, const Type *type)
{
    type = type_without_arrays(type);
    if (type->scalar == SCALAR_BOOL)
        refuse(checker, param, "be or contain a 'bool'");
    if (type->kind == TYPE_EVENT)
        refuse(checker, param, "be an 'event_t'");
    if (type->kind == TYPE_POINTER && !has_generic_space(checker))
        refuse(checker, param, "be a struct or union that contains a pointer");
    if (type->kind != TYPE_RECORD || type->record->suits_kernels)
        return;
    job_check_stack(checker->job, param->loc, "structs");
    ARRAY_FOREACH (const Field, field, &type->record->fields)
        check_passed_by_value(checker, param, field->type);
    type->record->suits_kernels = true;
}

static KernelArgKind pointer_kind(Checker *checker, const Symbol *param)
{
    const Type *pointee = param->type->base;
    if (pointee->kind == TYPE_POINTER && !has_generic_space(checker))
        refuse(checker, param, "be a pointer to a pointer");
    if (pointee->space == IR_SPACE_GLOBAL)
        return ARG_GLOBAL_POINTER;
    if (pointee->space == IR_SPACE_CONSTANT)
        return ARG_CONSTANT_POINTER;
    if (pointee->space != IR_SPACE_LOCAL)
        refuse(checker, param, "point to anything but global, constant or local memory");
    return ARG_LOCAL_POINTER;
}

/* As the source names it, through a typedef if it used one, and without qualifiers. */
static const char *declared_type_name(Checker *checker, const Symbol *param)
{
    const Symbol *alias = param->spelt_with;
    const Type *type = param->type;
    size_t stars = 0;
    for (; type->kind == TYPE_POINTER && !(alias && alias->type->plain == type->plain); stars++)
        type = type->base;
    Buffer name = {.arena = checker->arena};
    bool is_alias = alias && alias->type->plain == type->plain;
    buffer_puts(&name, is_alias ? alias->name->chars : checker_text(checker, type));
    buffer_fill(&name, '*', stars);
    return buffer_string(&name);
}

static KernelArg describe_argument(Checker *checker, const Symbol *param)
{
    const Type *type = param->type, *data = type;
    KernelArg arg = {.name = param->name ? param->name->chars : "",
                     .type_name = declared_type_name(checker, param),
                     .size = type->size,
                     .align = type->plain->align};
    if (type->kind == TYPE_POINTER) {
        data = type_without_arrays(type->base);
        arg.kind = pointer_kind(checker, param);
        arg.pointee_align = MAX(data->align, 1);
        arg.is_const = type_is_read_only(data);
        arg.is_volatile = data->qualifiers & QUALIFIER_VOLATILE;
        arg.is_restrict = type->qualifiers & QUALIFIER_RESTRICT;
    } else {
        if (param->is_size_type)
            refuse(checker, param, "be a 'size_t', 'ptrdiff_t', 'intptr_t' or 'uintptr_t'");
        check_passed_by_value(checker, param, type);
        arg.kind = type->kind == TYPE_RECORD ? ARG_STRUCT : ARG_VALUE;
    }
    arg.element = type_is_arithmetic(data) ? (ScalarKind)data->scalar : SCALAR_NONE;
    arg.components = MAX(data->components, 1);
    return arg;
}

void check_kernel(Checker *checker, Function *kernel, const Declaration *declaration)
{
    const Type *type = declaration->type;
    SourceLoc loc = declaration->loc;
    if (type->base->kind != TYPE_VOID)
        CHECK_FAIL(checker, loc, "a kernel must return void, not '%s'",
                   checker_text(checker, type->base));
    if (declaration->storage == STORAGE_STATIC)
        CHECK_FAIL(checker, loc, "a kernel cannot be static");
    if (kernel->is_overloadable)
        CHECK_FAIL(checker, loc, "a kernel cannot be overloadable");

    KernelSignature *signature = kernel->signature;
    signature->name = kernel->name->chars;
    if (kernel->is_defined)
        return;
    signature->args.count = 0;
    for (uint32_t i = 0; i < type->length; i++) {
        KernelArg arg = describe_argument(checker, type->params[i]);
        ARRAY_PUSH(checker->arena, &signature->args, arg);
    }
}
