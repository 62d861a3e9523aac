/* Global variables. One is added, with its bytes, when code first names it. A scalar of its
 * initialiser is read as any operand is, and must come out as a constant or an address. */
#include "front/llvm/reader.h"

typedef struct Image {
    uint32_t global;
    uint8_t *bytes;
} Image;

/* Strips constant offsets, and casts that keep an address's bits. */
static const IrInst *find_base(Reader *reader, IrValue address, uint64_t *offset)
{
    for (*offset = 0;;) {
        const IrInst *inst = ir_inst(reader->builder.function, address);
        uint64_t step = 0;
        bool is_step = (inst->op == IR_PTRADD || inst->op == IR_ADD) &&
                       llvm_is_constant(reader, inst->args[1], &step);
        if (!is_step && (inst->op != IR_TO_GENERIC || inst->index != IR_SPACE_GLOBAL))
            return inst;
        *offset += step;
        address = inst->args[0];
    }
}

static void put_scalar(Reader *reader, Image image, uint64_t offset, Value value)
{
    if (value.type->kind == TYPE_POINTER)
        value = llvm_pointer_to_integer(reader, value);
    for (uint32_t limb = 0; limb < value.type->scalars; limb++, offset += 8) {
        uint64_t bits;
        const IrInst *base = find_base(reader, value.scalars[limb], &bits);
        if (base->op == IR_CONST) {
            bits += base->bits;
        } else {
            llvm_require(reader, base->op == IR_GLOBAL && base->type == IR_B64,
                         "an initialiser must be a constant, or an address in global memory");
            IrGlobal *global = &reader->module->globals.items[image.global];
            ARRAY_PUSH(reader->module->arena, &global->relocations,
                       (IrRelocation){(uint32_t)offset, base->index});
        }
        for (uint32_t i = 0; i < value.type->align; i++, bits >>= 8)
            image.bytes[offset + i] = (uint8_t)bits;
    }
}

static void read_initialiser(Reader *reader, Image image, uint64_t offset, const Type *type)
{
    job_check_stack(reader->job, reader->builder.loc, "initialisers");
    if (llvm_accept_word(reader, "zeroinitializer") || llvm_accept_word(reader, "undef") ||
        llvm_accept_word(reader, "poison"))
        return;
    if (!llvm_is_aggregate(type)) {
        Value value = llvm_read_value(reader, type);
        llvm_require(reader, type->count == 1 || type->element->bits == type->element->size * 8,
                     "a variable that is a vector of odd integers is not supported");
        for (uint32_t i = 0; i < type->count; i++)
            put_scalar(reader, image, offset + llvm_member(type, i).offset, llvm_part(value, i));
    } else if (reader->token.kind == TOKEN_BYTES) {
        Buffer text = llvm_unescape(reader->body.arena, llvm_next(reader));
        llvm_require(reader, text.size == type->size, "the string has the wrong length");
        memcpy(image.bytes + offset, text.bytes, text.size);
    } else {
        bool is_packed = llvm_open_list(reader, type);
        for (uint32_t i = 0; i < type->count; i++) {
            Member member = llvm_member(type, i);
            if (i)
                llvm_expect_mark(reader, ',');
            llvm_require(reader, llvm_read_type(reader) == member.type,
                         "an element has the wrong type");
            read_initialiser(reader, image, offset + member.offset, member.type);
        }
        llvm_close_list(reader, type, is_packed);
    }
}

/* Reads the words up to the variable's type, and returns the space that pointers to it have. */
static IrSpace read_storage(Reader *reader, Token name)
{
    while (!llvm_at_word(reader, "addrspace") && !llvm_at_word(reader, "global") &&
           !llvm_at_word(reader, "constant")) {
        if (llvm_at_word(reader, "external") || llvm_at_word(reader, "extern_weak"))
            FAIL_AT(reader, name, "variable '%.*s' is declared but never defined", SPELLING(name));
        if (llvm_at_word(reader, "alias") || llvm_at_word(reader, "ifunc"))
            FAIL_AT(reader, name, "the alias '%.*s' is not supported", SPELLING(name));
        llvm_expect(reader, TOKEN_WORD, "'global' or 'constant'");
    }
    IrSpace space = llvm_read_space(reader);
    llvm_accept_word(reader, "externally_initialized");
    if (!llvm_accept_word(reader, "constant"))
        llvm_expect_word(reader, "global");
    if (space == IR_SPACE_PRIVATE || space == IR_SPACE_GENERIC)
        FAIL(reader, "variable '%.*s' must be in global, constant or local memory", SPELLING(name));
    return space;
}

static uint32_t read_variable_alignment(Reader *reader)
{
    for (; !llvm_at_line_end(reader); llvm_skip_item(reader)) {
        if (llvm_accept_word(reader, "align"))
            return llvm_read_alignment(reader);
    }
    return 1;
}

static void add_variable(Reader *reader, Symbol *variable, Token name)
{
    IrModule *module = reader->module;
    const char *back = llvm_seek(reader, variable->definition);
    SourceLoc use = reader->builder.loc;
    reader->builder.loc = llvm_loc(reader, variable->name);
    IrGlobal global = {.name = llvm_unescape(module->arena, name).bytes,
                       .space = read_storage(reader, name),
                       .loc = reader->builder.loc};
    const Type *type = llvm_read_sized_type(reader);
    llvm_require(reader, type->size <= INT32_MAX, "a variable must be under 2 GiB");
    global.size = MAX((uint32_t)type->size, 1);
    Image image = {.global = module->globals.count};
    if (global.space != IR_SPACE_LOCAL)
        global.bytes = image.bytes = ir_allocate_contents(module, &global);
    variable->index = 1 + ir_add_global(module, global);
    if (image.bytes)
        read_initialiser(reader, image, 0, type);
    else if (!llvm_accept_word(reader, "undef") && !llvm_accept_word(reader, "poison"))
        FAIL(reader, "a variable in local memory cannot have an initialiser");
    uint32_t align = read_variable_alignment(reader);
    module->globals.items[image.global].align = MAX(align, type->align);
    reader->builder.loc = use;
    llvm_seek(reader, back);
}

Value llvm_global_address(Reader *reader, Token name)
{
    llvm_definition(reader, &reader->globals, name);
    Symbol *variable = llvm_symbol(reader->arena, &reader->globals, name);
    if (variable->is_function)
        FAIL_AT(reader, name, "pointers to functions, as to '%.*s', are not supported",
                SPELLING(name));
    if (!variable->index)
        add_variable(reader, variable, name);
    IrSpace space = reader->module->globals.items[variable->index - 1].space;
    return llvm_scalar(reader, llvm_pointer_type(reader, space, VIEW_MEMORY),
                       ir_global_address(reader->builder.function, variable->index - 1));
}

const char *llvm_constant_string(Reader *reader, Value pointer)
{
    if (pointer.type->kind != TYPE_POINTER)
        return NULL;
    uint64_t offset;
    const IrInst *base = find_base(reader, *pointer.scalars, &offset);
    if (base->op != IR_GLOBAL)
        return NULL;
    const IrGlobal *global = &reader->module->globals.items[base->index];
    bool is_text = global->space == IR_SPACE_CONSTANT && offset < global->size &&
                   memchr(global->bytes + offset, 0, global->size - offset);
    return is_text ? (const char *)global->bytes + offset : NULL;
}
