/* Making, comparing and naming types. */
#include "front/clc/ast.h"

#include "base/buffer.h"

static Type *create(Types *types, Type proto)
{
    Type *type = ARENA_UNINIT(types->arena, Type, 1);
    *type = proto;
    type->plain = type;
    if (type->base && type->kind != TYPE_VECTOR)
        type->depth = type->base->depth + 1;
    return type;
}

static Type *create_value(Types *types, TypeKind kind, ScalarKind scalar, unsigned components,
                          Type *base)
{
    uint32_t size = scalar_bytes(scalar) * (components == 3 ? 4 : components);
    return create(types, (Type){.kind = kind,
                                .scalar = scalar,
                                .components = components,
                                .is_complete = true,
                                .size = size,
                                .align = size,
                                .base = base});
}

void types_init(Types *types, Arena *arena)
{
    *types = (Types){.arena = arena};
    /* As in GNU C, arithmetic on a pointer to void counts bytes. */
    types->arithmetic[SCALAR_NONE][1] =
        create(types, (Type){.kind = TYPE_VOID, .size = 1, .align = 1});
    for (ScalarKind kind = SCALAR_BOOL; kind < SCALAR_KIND_COUNT; kind++)
        types->arithmetic[kind][1] = create_value(types, TYPE_SCALAR, kind, 1, NULL);
    types->event = create_value(types, TYPE_EVENT, STD_EVENT_SCALAR, 1, NULL);
}

Type *type_vector(Types *types, ScalarKind kind, unsigned components)
{
    Type **known = &types->arithmetic[kind][components];
    if (!*known)
        *known = create_value(types, TYPE_VECTOR, kind, components, type_scalar(types, kind));
    return *known;
}

Type *type_pointer_to(Types *types, Type *pointee)
{
    if (pointee->pointer)
        return pointee->pointer;
    Type *settled = type_qualified(types, pointee, QUALIFIER_SPACE, pointee->space);
    if (!settled->pointer) {
        ScalarKind address = ir_pointer_type(settled->space) == IR_B32 ? SCALAR_U32 : SCALAR_U64;
        settled->pointer = create_value(types, TYPE_POINTER, address, 1, settled);
    }
    pointee->pointer = settled->pointer;
    return pointee->pointer;
}

Type *type_array(Types *types, Type *element, uint32_t length, bool is_complete)
{
    return create(types, (Type){.kind = TYPE_ARRAY,
                                .qualifiers = element->qualifiers,
                                .space = element->space,
                                .is_complete = is_complete,
                                .size = element->size * length,
                                .align = element->align,
                                .length = length,
                                .base = element});
}

Type *type_function(Types *types, Type *result, Symbol **params, uint32_t count)
{
    return create(
        types,
        (Type){.kind = TYPE_FUNCTION, .length = count, .base = result->plain, .params = params});
}

Type *type_record(Types *types, Identifier *tag, bool is_union)
{
    Record *record = ARENA_NEW(types->arena, Record);
    record->tag = tag;
    record->is_union = is_union;
    return create(types, (Type){.kind = TYPE_RECORD, .record = record});
}

void type_complete_record(Type *type, uint32_t size, uint32_t align, unsigned depth)
{
    for (; type; type = type->next_variant) {
        type->is_complete = true;
        type->size = size;
        type->depth = depth;
        if (!type->align)
            type->align = align;
    }
}

static Type *variant(Types *types, Type *type, unsigned qualifiers, IrSpace space, uint32_t align)
{
    Type *last = NULL;
    for (Type *known = type->plain; known; known = known->next_variant) {
        if (known->qualifiers == qualifiers && known->space == space && known->align == align)
            return known;
        last = known;
    }
    Type *made = ARENA_UNINIT(types->arena, Type, 1);
    *made = *type;
    made->qualifiers = qualifiers;
    made->space = space;
    made->align = align;
    made->pointer = made->next_variant = NULL;
    last->next_variant = made;
    if (type->kind == TYPE_ARRAY) {
        job_check_stack(types->arena->job, NO_LOC, "array types");
        made->base = type_qualified(types, type->base, qualifiers, space);
    }
    return made;
}

Type *type_qualified(Types *types, Type *type, unsigned qualifiers, IrSpace space)
{
    return variant(types, type, type->qualifiers | qualifiers,
                   qualifiers & QUALIFIER_SPACE ? space : (IrSpace)type->space, type->align);
}

Type *type_aligned(Types *types, Type *type, uint32_t align)
{
    return variant(types, type, type->qualifiers, type->space, align);
}

bool types_have_same_params(const Types *types, const Type *a, const Type *b)
{
    job_check_stack(types->arena->job, NO_LOC, "function types");
    if (a->length != b->length)
        return false;
    for (uint32_t i = 0; i < a->length; i++) {
        if (!types_compatible(types, a->params[i]->type, b->params[i]->type))
            return false;
    }
    return true;
}

bool types_compatible(const Types *types, const Type *a, const Type *b)
{
    for (; a->plain != b->plain; a = a->base, b = b->base) {
        if (a->kind != b->kind)
            return false;
        switch (a->kind) {
        case TYPE_POINTER:
            if (a->base->qualifiers != b->base->qualifiers || a->base->space != b->base->space)
                return false;
            break;
        case TYPE_ARRAY:
            if (a->is_complete && b->is_complete && a->length != b->length)
                return false;
            break;
        case TYPE_FUNCTION:
            if (!types_have_same_params(types, a, b))
                return false;
            break;
        default:
            return false;
        }
    }
    return true;
}

const char *space_text(IrSpace space)
{
    static const char names[IR_SPACE_COUNT][9] = {"private",  "local",    "global",
                                                  "constant", "argument", "generic"};
    return names[space];
}

static void print_qualifiers(Buffer *out, const Type *type)
{
    if (type->qualifiers & QUALIFIER_CONST)
        buffer_puts(out, "const ");
    if (type->qualifiers & QUALIFIER_VOLATILE)
        buffer_puts(out, "volatile ");
    if (type->qualifiers & QUALIFIER_SPACE)
        buffer_printf(out, "%s ", space_text(type->space));
}

static void print_name(Buffer *out, const Type *type)
{
    if (type->kind == TYPE_RECORD) {
        const Record *record = type->record;
        buffer_printf(out, "%s %s", record->is_union ? "union" : "struct",
                      record->tag ? record->tag->chars : "(unnamed)");
        return;
    }
    buffer_puts(out, type->kind == TYPE_EVENT ? "event_t" : scalar_name(type->scalar));
    if (type->kind == TYPE_VECTOR)
        buffer_printf(out, "%u", type->components);
}

static void print_type(Buffer *out, const Type *type)
{
    job_check_stack(out->arena->job, NO_LOC, "types");
    switch (type->kind) {
    case TYPE_POINTER:
        print_type(out, type->base);
        buffer_puts(out, " *");
        print_qualifiers(out, type);
        if (out->bytes[out->size - 1] == ' ')
            out->size--;
        break;
    case TYPE_ARRAY:
        print_type(out, type_without_arrays(type));
        for (; type->kind == TYPE_ARRAY; type = type->base) {
            if (type->is_complete)
                buffer_printf(out, "[%u]", type->length);
            else
                buffer_puts(out, "[]");
        }
        break;
    case TYPE_FUNCTION:
        print_type(out, type->base);
        buffer_puts(out, " (...)");
        break;
    default:
        print_qualifiers(out, type);
        print_name(out, type);
    }
}

const char *type_text(const Types *types, const Type *type)
{
    Buffer out = {.arena = types->arena};
    print_type(&out, type);
    return buffer_string(&out);
}
