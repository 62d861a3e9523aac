/* Types and their layout, which is the same for both triples but for the size of pointers. */
#include "front/llvm/reader.h"

#define MAX_INTEGER_BITS 1024
#define MAX_LANES 1024
#define MAX_SIZE (UINT64_C(1) << 40)

static const Word type_words[] = {"ptr",    "void",  "half",     "float", "double", "target",
                                  "opaque", "label", "metadata", "token", "bfloat", "fp128"};

enum {
    WORD_PTR,
    WORD_VOID,
    WORD_HALF,
    WORD_FLOAT,
    WORD_DOUBLE,
    WORD_TARGET,
    WORD_OPAQUE
};

/* `detail` tells the type from the others of its kind and count. */
static const Type *intern(Reader *reader, const Type *wanted, uint32_t detail)
{
    uint64_t key = map_pair(wanted->count, detail << 3 | wanted->kind);
    uint32_t *id = map_slot(reader->arena, &reader->type_ids, key);
    if (!*id) {
        job_check_depth(reader->job, llvm_loc(reader, reader->token), wanted->depth, "types");
        Type *type = arena_copy(reader->arena, wanted, sizeof *wanted);
        if (type->kind < TYPE_VECTOR)
            type->element = type;
        ARRAY_PUSH(reader->arena, &reader->types, type);
        *id = type->id = reader->types.count;
    }
    return reader->types.items[*id - 1];
}

const Type *llvm_unsized_type(Reader *reader, TypeKind kind)
{
    return intern(reader, &(Type){.kind = kind, .align = 1}, 0);
}

static uint32_t bytes_to_hold(uint32_t bits)
{
    return bits <= 8 ? 1 : 2U << log2_floor((bits - 1) / 8);
}

static const Type *number_type(Reader *reader, TypeKind kind, uint32_t bits)
{
    Type type = {.kind = kind, .bits = bits, .count = 1, .scalars = (bits + 63) / 64};
    type.align = MIN(bytes_to_hold(bits), 8);
    type.size = type.align * type.scalars;
    type.held_in = bits == 1 ? IR_B1 : ir_type_of_bytes(type.align);
    return intern(reader, &type, bits);
}

const Type *llvm_integer_type(Reader *reader, uint32_t bits)
{
    return number_type(reader, TYPE_INTEGER, bits);
}

const Type *llvm_pointer_type(Reader *reader, IrSpace space, View view)
{
    Type type = {.kind = TYPE_POINTER, .count = 1, .scalars = 1, .space = space, .view = view};
    type.held_in = ir_pointer_type(space);
    type.bits = reader->is_amdgcn ? ir_type_bits(type.held_in) : 64;
    type.size = type.align = type.bits / 8;
    return intern(reader, &type, view * IR_SPACE_COUNT + space);
}

const Type *llvm_vector_type(Reader *reader, const Type *element, uint64_t count)
{
    if (!element->bits || !count || count > MAX_LANES)
        FAIL_AT(reader, reader->token, "a vector must have 1 to %d scalars", MAX_LANES);
    Type type = {.kind = TYPE_VECTOR, .count = (uint32_t)count, .element = element};
    type.size = type.align = bytes_to_hold(element->bits * type.count);
    type.scalars = element->scalars * count;
    type.held_in = element->held_in;
    return intern(reader, &type, element->id);
}

const Type *llvm_shaped_like(Reader *reader, const Type *shape, const Type *element)
{
    return shape->kind == TYPE_VECTOR ? llvm_vector_type(reader, element, shape->count) : element;
}

static const Type *array_type(Reader *reader, const Type *element, uint64_t count)
{
    if (element->kind <= TYPE_OPAQUE)
        return llvm_unsized_type(reader, TYPE_OPAQUE);
    if (count && element->size > MAX_SIZE / count)
        FAIL_AT(reader, reader->token, "the array is too large: the limit is 1 TiB");
    Type type = {.kind = TYPE_ARRAY, .count = (uint32_t)count, .element = element};
    type.align = element->align;
    type.depth = element->depth + 1;
    type.size = element->size * count;
    type.scalars = element->scalars * count;
    return intern(reader, &type, element->id);
}

/* A structure's name makes no difference to us, so only its members tell it apart. */
const Type *llvm_struct_type(Reader *reader, const Type *const *members, uint32_t count,
                             bool is_packed)
{
    Member *placed = ARENA_UNINIT(reader->arena, Member, count);
    Type type = {.kind = TYPE_STRUCT, .count = count, .align = 1, .members = placed};
    uint32_t list = is_packed;
    for (uint32_t i = 0; i < count; i++) {
        if (members[i]->kind <= TYPE_OPAQUE)
            return llvm_unsized_type(reader, TYPE_OPAQUE);
        uint32_t align = is_packed ? 1 : members[i]->align;
        placed[i] = (Member){members[i], align_up(type.size, align), type.scalars};
        type.align = MAX(type.align, align);
        type.size = placed[i].offset + members[i]->size;
        type.scalars += members[i]->scalars;
        type.depth = MAX(type.depth, members[i]->depth + 1);
        if (type.size > MAX_SIZE)
            FAIL_AT(reader, reader->token, "the structure is too large: the limit is 1 TiB");
        uint32_t *longer =
            map_slot(reader->arena, &reader->member_lists, map_pair(list, members[i]->id));
        list = *longer = *longer ? *longer : reader->member_lists.count + 1;
    }
    type.size = align_up(type.size, type.align);
    return intern(reader, &type, list);
}

Member llvm_member(const Type *type, uint32_t index)
{
    if (type->kind == TYPE_STRUCT)
        return type->members[index];
    return (Member){type->element, type->element->size * index, type->element->scalars * index};
}

IrType llvm_scalar_type(const Type *type, uint64_t index)
{
    while (llvm_is_aggregate(type)) {
        uint32_t low = type->kind == TYPE_ARRAY ? (uint32_t)(index / type->element->scalars) : 0;
        for (uint32_t high = type->count; type->kind == TYPE_STRUCT && high - low > 1;) {
            uint32_t middle = (low + high) / 2;
            *(type->members[middle].first_scalar <= index ? &low : &high) = middle;
        }
        Member member = llvm_member(type, low);
        index -= member.first_scalar;
        type = member.type;
    }
    return type->held_in;
}

ScalarKind llvm_scalar_kind(const Type *type, bool is_signed)
{
    if (llvm_is_made_of(type, TYPE_FLOAT))
        return (ScalarKind)(SCALAR_F16 + (type->held_in - IR_B16));
    if (!llvm_is_made_of(type, TYPE_INTEGER) || type->held_in == IR_B1 ||
        type->element->bits != ir_type_bits(type->held_in))
        return SCALAR_NONE;
    return (ScalarKind)(SCALAR_I8 + 2 * (type->held_in - IR_B8) + !is_signed);
}

IrSpace llvm_read_space(Reader *reader)
{
    static const uint8_t spaces[2][6] = {
        {IR_SPACE_PRIVATE, IR_SPACE_GLOBAL, IR_SPACE_CONSTANT, IR_SPACE_LOCAL, IR_SPACE_GENERIC,
         IR_SPACE_COUNT},
        {IR_SPACE_GENERIC, IR_SPACE_GLOBAL, IR_SPACE_COUNT, IR_SPACE_LOCAL, IR_SPACE_CONSTANT,
         IR_SPACE_PRIVATE},
    };
    Token token = reader->token;
    uint64_t number = 0;
    if (llvm_accept_word(reader, "addrspace")) {
        llvm_expect_mark(reader, '(');
        number = llvm_read_count(reader, UINT32_MAX);
        llvm_expect_mark(reader, ')');
    }
    if (number >= sizeof spaces[0] || spaces[reader->is_amdgcn][number] == IR_SPACE_COUNT)
        FAIL_AT(reader, token, "address space %u is not supported", (unsigned)number);
    return spaces[reader->is_amdgcn][number];
}

static bool is_integer_word(Token token)
{
    return token.kind == TOKEN_WORD && token.length > 1 && token.text[0] == 'i' &&
           token.text[1] >= '0' && token.text[1] <= '9';
}

bool llvm_at_type(const Reader *reader)
{
    return is_integer_word(reader->token) || FIND_WORD(reader->token, type_words) >= 0;
}

static const Type *read_inner_type(Reader *reader)
{
    job_check_depth(reader->job, llvm_loc(reader, reader->token), ++reader->type_depth, "types");
    const Type *type = llvm_read_type(reader);
    reader->type_depth--;
    return type;
}

static const Type *read_members(Reader *reader, bool is_packed)
{
    ARRAY(const Type *) members = {0};
    if (reader->token.kind != '}') {
        do {
            const Type *member = read_inner_type(reader);
            ARRAY_PUSH(reader->arena, &members, member);
        } while (llvm_accept(reader, ','));
    }
    llvm_expect_mark(reader, '}');
    if (is_packed)
        llvm_expect_mark(reader, '>');
    return llvm_struct_type(reader, members.items, members.count, is_packed);
}

static const Type *read_sequence(Reader *reader, char closer)
{
    uint64_t count = llvm_read_count(reader, UINT32_MAX);
    llvm_expect_word(reader, "x");
    const Type *element = read_inner_type(reader);
    const Type *type = (closer == '>' ? llvm_vector_type : array_type)(reader, element, count);
    llvm_expect_mark(reader, closer);
    return type;
}

/* A type has no size inside its own definition. What a pointer points at is never looked up. */
static const Type *read_named_type(Reader *reader)
{
    Token name = llvm_next(reader);
    if (reader->token.kind == '*' || llvm_at_word(reader, "addrspace"))
        return llvm_unsized_type(reader, TYPE_OPAQUE);
    Symbol *symbol = llvm_symbol(reader->arena, &reader->named_types, name);
    if (!symbol->value.type) {
        symbol->value.type = llvm_unsized_type(reader, TYPE_OPAQUE);
        const char *back = llvm_seek(reader, llvm_definition(reader, &reader->named_types, name));
        llvm_expect_word(reader, "type");
        symbol->value.type =
            reader->token.kind == TOKEN_LOCAL ? read_inner_type(reader) : llvm_read_type(reader);
        llvm_seek(reader, back);
    }
    return symbol->value.type;
}

/* An event says nothing, so it may as well be the pointer that older versions have. */
static const Type *read_target_type(Reader *reader)
{
    llvm_expect_mark(reader, '(');
    Token name = llvm_expect(reader, TOKEN_STRING, "the type's name");
    if (!llvm_spells(name, "spirv.Event"))
        FAIL_AT(reader, name, "the type %.*s is not supported, nor any image, sampler or pipe",
                SPELLING(name));
    llvm_expect_mark(reader, ')');
    return llvm_pointer_type(reader, IR_SPACE_PRIVATE, VIEW_MEMORY);
}

static const Type *read_type_word(Reader *reader)
{
    if (is_integer_word(reader->token)) {
        Token token = llvm_next(reader);
        uint32_t bits = 0;
        for (uint32_t i = 1; i < token.length && bits <= MAX_INTEGER_BITS; i++) {
            unsigned digit = (unsigned)(token.text[i] - '0');
            bits = digit < 10 ? bits * 10 + digit : UINT32_MAX;
        }
        if (!bits || bits > MAX_INTEGER_BITS)
            FAIL_AT(reader, token, "the type '%.*s' is not supported", SPELLING(token));
        return llvm_integer_type(reader, bits);
    }
    int word = FIND_WORD(reader->token, type_words);
    if (word < 0)
        llvm_expected(reader, "a type");
    Token token = llvm_next(reader);
    switch (word) {
    case WORD_PTR:
        return llvm_pointer_type(reader, llvm_read_space(reader), VIEW_MEMORY);
    case WORD_VOID:
        return llvm_unsized_type(reader, TYPE_VOID);
    case WORD_HALF:
    case WORD_FLOAT:
    case WORD_DOUBLE:
        return number_type(reader, TYPE_FLOAT, 16U << (word - WORD_HALF));
    case WORD_TARGET:
        return read_target_type(reader);
    case WORD_OPAQUE:
        return llvm_unsized_type(reader, TYPE_OPAQUE);
    default:
        FAIL_AT(reader, token, "the type '%.*s' is not supported", SPELLING(token));
    }
}

static const Type *read_base_type(Reader *reader)
{
    if (reader->token.kind == TOKEN_LOCAL)
        return read_named_type(reader);
    if (llvm_accept(reader, '['))
        return read_sequence(reader, ']');
    if (llvm_accept(reader, '{'))
        return read_members(reader, false);
    if (llvm_accept(reader, '<'))
        return llvm_accept(reader, '{') ? read_members(reader, true) : read_sequence(reader, '>');
    return read_type_word(reader);
}

/* A function's type counts as its result's, which is what a call wants to know. */
const Type *llvm_read_type(Reader *reader)
{
    const Type *type = read_base_type(reader);
    while (!reader->token.starts_line) {
        if (reader->token.kind == '(') {
            llvm_skip_item(reader);
        } else if (reader->token.kind == '*' || llvm_at_word(reader, "addrspace")) {
            type = llvm_pointer_type(reader, llvm_read_space(reader), VIEW_MEMORY);
            llvm_expect_mark(reader, '*');
        } else {
            break;
        }
    }
    return type;
}

const Type *llvm_read_sized_type(Reader *reader)
{
    Token token = reader->token;
    const Type *type = llvm_read_type(reader);
    if (type->kind <= TYPE_OPAQUE)
        FAIL_AT(reader, token, "the type has no size");
    return type;
}
