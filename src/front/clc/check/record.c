/* Structs and unions: their fields and their layout. */
#include "front/clc/check/checker.h"

static void add_names(Checker *checker, Record *record, const Field *field)
{
    if (!field->name) {
        job_check_stack(checker->job, field->loc, "structs");
        ARRAY_FOREACH (const Field, inner, &field->type->record->fields)
            add_names(checker, record, inner);
        return;
    }
    uint32_t *index = map_slot(checker->arena, &record->names, (uintptr_t)field->name);
    if (*index)
        CHECK_FAIL(checker, field->loc, "duplicate member '%s'", field->name->chars);
    *index = record->fields.count;
}

void check_field(Checker *checker, Record *record, const Declaration *declaration)
{
    Type *type = declaration->type;
    SourceLoc loc = declaration->loc;
    const Type *element = type_without_arrays(type);
    if (record->fields.count && !ARRAY_LAST(&record->fields).type->is_complete)
        CHECK_FAIL(checker, ARRAY_LAST(&record->fields).loc,
                   "only the last member may be an array without a size");
    if (!element->is_complete || element->kind == TYPE_EVENT)
        CHECK_FAIL(checker, loc, "a member cannot have %stype '%s'",
                   element->is_complete ? "" : "incomplete ", checker_text(checker, type));
    if (type->qualifiers & QUALIFIER_SPACE)
        CHECK_FAIL(checker, loc, "a member cannot have an address space");
    if (type_is_read_only(type) ||
        (element->kind == TYPE_RECORD && element->record->has_const_field))
        record->has_const_field = true;

    Field field = {.name = declaration->name,
                   .type = type,
                   .loc = loc,
                   .requested_align = declaration->attributes.align,
                   .is_packed = declaration->attributes.is_packed};
    ARRAY_PUSH(checker->arena, &record->fields, field);
    add_names(checker, record, &field);
}

void check_record_layout(Checker *checker, Type *type, const Attributes *attributes, uint32_t pack,
                         SourceLoc loc)
{
    uint64_t size = 0;
    unsigned depth = 1;
    uint32_t record_align = MAX(attributes->align, 1);
    ARRAY_FOREACH (Field, field, &type->record->fields) {
        uint32_t align = field->is_packed || attributes->is_packed ? 1 : field->type->align;
        align = MAX(align, field->requested_align);
        if (pack)
            align = MIN(align, pack);
        uint64_t offset = type->record->is_union ? 0 : align_up(size, align);
        field->offset = (uint32_t)offset;
        size = MAX(size, offset + field->type->size);
        record_align = MAX(record_align, align);
        depth = MAX(depth, field->type->depth + 1U);
    }
    job_check_depth(checker->job, loc, depth, "types");
    size = align_up(size, record_align);
    if (size > MAX_OBJECT_SIZE)
        CHECK_FAIL(checker, loc, "'%s' is too large: an object must be under 2 GiB",
                   checker_text(checker, type));
    type_complete_record(type, (uint32_t)size, record_align, depth);
}

const Field *check_find_field(Checker *checker, const Type *type, const Identifier *name,
                              SourceLoc loc)
{
    if (!type->is_complete)
        CHECK_FAIL(checker, loc, "type '%s' is incomplete", checker_text(checker, type));
    uint32_t index = map_get(&type->record->names, (uintptr_t)name);
    if (!index)
        CHECK_FAIL(checker, loc, "'%s' has no member '%s'", checker_text(checker, type),
                   name->chars);
    return &type->record->fields.items[index - 1];
}
