/* The sweep that notes where each definition starts, and the trimmings that any of them may have:
 * attributes, flags and metadata. As LLVM prints it, each definition starts a line. */
#include "front/llvm/llvm.h"

#include "base/float_bits.h"
#include "base/text.h"
#include "front/llvm/reader.h"

#define NEWEST_LANGUAGE_VERSION 300

typedef ARRAY(Symbol *) SymbolArray;

bool llvm_is_text(const char *text, size_t size)
{
    static const Word starts[] = {"; ModuleID", "source_filename = \"", "target datalayout",
                                  "target triple"};
    for (const char *at = text, *end = text + size; at < end; at++) {
        for (size_t i = 0; i < COUNT_OF(starts); i++) {
            if (text_starts_with(at, (size_t)(end - at), starts[i]))
                return true;
        }
        if (*at == ';')
            at = memchr(at, '\n', (size_t)(end - at));
        else if (!text_is_space(*at))
            break;
        if (!at)
            break;
    }
    return false;
}

/* Bare, or in its wrapper. */
bool llvm_is_bitcode(const char *bytes, size_t size)
{
    return text_starts_with(bytes, size, "BC\xc0\xde") ||
           text_starts_with(bytes, size, "\xde\xc0\x17\x0b");
}

const char *llvm_definition(Reader *reader, Table *table, Token name)
{
    const char *definition = llvm_symbol(reader->arena, table, name)->definition;
    if (!definition)
        FAIL_AT(reader, name, "'%.*s' is not defined", SPELLING(name));
    return definition;
}

const char *llvm_enter_node(Reader *reader, Token name)
{
    const char *back = llvm_seek(reader, llvm_definition(reader, &reader->metadata, name));
    llvm_accept_word(reader, "distinct");
    llvm_expect(reader, TOKEN_METADATA, "a metadata node");
    if (!llvm_accept(reader, '{'))
        llvm_expect_mark(reader, '(');
    return back;
}

static const Type *read_type_argument(Reader *reader)
{
    llvm_expect_mark(reader, '(');
    const Type *type = llvm_read_sized_type(reader);
    llvm_expect_mark(reader, ')');
    return type;
}

/* Linkage, calling conventions and attributes: every word up to a type or a value. */
Attributes llvm_read_attributes(Reader *reader)
{
    static const Word values[] = {"true",   "false",           "null",  "undef",
                                  "poison", "zeroinitializer", "splat", "asm"};
    Attributes found = {0};
    while (reader->token.kind == TOKEN_WORD && !llvm_at_type(reader) &&
           FIND_WORD(reader->token, values) < 0 && !llvm_at_constant_expression(reader)) {
        Token word = llvm_next(reader);
        if (llvm_spells(word, "align"))
            found.align = llvm_read_alignment(reader);
        else if (llvm_spells(word, "byval"))
            found.by_value = read_type_argument(reader);
        else if (llvm_spells(word, "byref"))
            found.by_reference = read_type_argument(reader);
        else if (reader->token.kind == '(')
            llvm_skip_item(reader);
    }
    return found;
}

unsigned llvm_read_flags(Reader *reader)
{
    static const Word words[] = {"nsw",  "nuw",      "contract", "afn",     "fast", "reassoc",
                                 "nnan", "ninf",     "nsz",      "arcp",    "nusw", "inbounds",
                                 "nneg", "disjoint", "exact",    "samesign"};
    enum {
        NSW = 1,
        NUW = 2,
        CONTRACT = 4,
        APPROXIMATE = 8,
        FAST = 16,
        AS_GOOD_AS_FAST = 15 << 5
    };
    unsigned seen = 0;
    for (int word; (word = FIND_WORD(reader->token, words)) >= 0; llvm_next(reader))
        seen |= 1U << word;
    if (seen & FAST)
        return IR_FAST | IR_CONTRACT | IR_INEXACT;
    return (seen & NSW ? IR_NO_SIGNED_WRAP : 0) | (seen & NUW ? IR_NO_UNSIGNED_WRAP : 0) |
           (seen & CONTRACT ? IR_CONTRACT : 0) | (seen & APPROXIMATE ? IR_INEXACT : 0) |
           ((seen & AS_GOOD_AS_FAST) == AS_GOOD_AS_FAST ? IR_FAST : 0);
}

/* Whether !fpmath allows the 2.5 ULP that OpenCL does. */
static bool allows_inexact(Reader *reader, Token node)
{
    const char *back = llvm_enter_node(reader, node);
    Value limit = llvm_read_operand(reader);
    uint64_t bits;
    llvm_seek(reader, back);
    return limit.type->kind == TYPE_FLOAT && llvm_is_constant(reader, *limit.scalars, &bits) &&
           bits >= float_to_bits(2.5F);
}

/* The comma before the first item may have been taken already. */
Tail llvm_read_tail(Reader *reader)
{
    Tail tail = {0};
    while (!llvm_at_line_end(reader)) {
        llvm_accept(reader, ',');
        if (llvm_accept_word(reader, "align")) {
            tail.align = llvm_read_alignment(reader);
        } else if (llvm_at_word(reader, "addrspace")) {
            llvm_require(reader, llvm_read_space(reader) == IR_SPACE_PRIVATE,
                         "'alloca' must be in private memory");
        } else {
            Token kind = llvm_expect(reader, TOKEN_METADATA, "the end of the instruction");
            Token node = llvm_expect(reader, TOKEN_METADATA, "a metadata node");
            if (llvm_spells(kind, "fpmath"))
                tail.is_inexact = allows_inexact(reader, node);
            else if (llvm_spells(kind, "llvm.loop"))
                tail.loop = node;
        }
    }
    return tail;
}

static Symbol *note_definition(Reader *reader, Table *table, Token name, const char *start)
{
    Symbol *symbol = llvm_symbol(reader->arena, table, name);
    if (symbol->definition)
        FAIL_AT(reader, name, "'%.*s' is defined twice", SPELLING(name));
    symbol->definition = start;
    return symbol;
}

static void note_assignment(Reader *reader, Table *table)
{
    Token name = llvm_next(reader);
    llvm_expect_mark(reader, '=');
    note_definition(reader, table, name, reader->token.start);
    llvm_skip_line(reader);
}

static void note_function(Reader *reader, SymbolArray *kernels)
{
    bool has_body = llvm_spells(llvm_next(reader), "define"), is_kernel = false;
    const char *start = reader->token.start;
    for (; reader->token.kind != TOKEN_GLOBAL; llvm_next(reader)) {
        if (llvm_at_line_end(reader))
            llvm_expected(reader, "the function's name");
        is_kernel |= llvm_at_word(reader, "spir_kernel") || llvm_at_word(reader, "amdgpu_kernel");
    }
    Token name = reader->token;
    Symbol *function = note_definition(reader, &reader->globals, name, start);
    function->is_function = true;
    function->has_body = has_body;
    if (is_kernel && has_body)
        ARRAY_PUSH(reader->arena, kernels, function);
    if (has_body) {
        const char *closer = memmem(name.end, (size_t)(reader->end - name.end), "\n}", 2);
        if (!closer)
            FAIL_AT(reader, name, "the body of '%.*s' has no end", SPELLING(name));
        llvm_seek(reader, closer + 1);
    }
    llvm_skip_line(reader);
}

static void read_triple(Reader *reader)
{
    llvm_expect_mark(reader, '=');
    Token triple = llvm_expect(reader, TOKEN_STRING, "a triple");
    reader->is_amdgcn = text_starts_with(triple.text, triple.length, "amdgcn");
    if (!reader->is_amdgcn && !text_starts_with(triple.text, triple.length, "spir64"))
        FAIL_AT(reader, triple, "the triple %.*s is not supported; use spir64 or amdgcn",
                SPELLING(triple));
}

static SymbolArray note_definitions(Reader *reader)
{
    SymbolArray kernels = {0};
    bool has_triple = false;
    while (reader->token.kind != TOKEN_END) {
        unsigned kind = reader->token.kind;
        if (kind == TOKEN_METADATA) {
            note_assignment(reader, &reader->metadata);
        } else if (kind == TOKEN_LOCAL || kind == TOKEN_GLOBAL) {
            note_assignment(reader, kind == TOKEN_LOCAL ? &reader->named_types : &reader->globals);
        } else if (llvm_accept_word(reader, "attributes")) {
            note_assignment(reader, &reader->groups);
        } else if (llvm_at_word(reader, "define") || llvm_at_word(reader, "declare")) {
            note_function(reader, &kernels);
        } else if (llvm_accept_word(reader, "target") && llvm_accept_word(reader, "triple")) {
            read_triple(reader);
            has_triple = true;
        } else if (llvm_at_word(reader, "source_filename") || llvm_at_word(reader, "datalayout") ||
                   (kind == TOKEN_WORD && reader->token.length && *reader->token.text == '$')) {
            llvm_skip_line(reader);
        } else {
            llvm_expected(reader, "a definition");
        }
    }
    if (!has_triple)
        job_fail(reader->job, reader->start, "the module has no 'target triple'");
    if (!kernels.count)
        FAIL_AT(reader, reader->token, "the module has no spir_kernel or amdgpu_kernel function");
    return kernels;
}

IrModule *llvm_read_module(Job *job, const char *text, size_t size, SourceLoc start,
                           const Options *options)
{
    IrModule *module = ir_module_create(job);
    Reader *reader = ARENA_NEW(module->arena, Reader);
    *reader = (Reader){.job = job,
                       .arena = arena_create(job),
                       .text = text,
                       .end = text + size,
                       .start = start,
                       .options = *options,
                       .module = module,
                       .library = std_library_create(module, &reader->options)};
    reader->options.language_version = NEWEST_LANGUAGE_VERSION;
    llvm_seek(reader, text);
    SymbolArray kernels = note_definitions(reader);
    module->flush_denormals = true; /* unless some kernel says otherwise */
    for (uint32_t i = 0; i < kernels.count; i++)
        llvm_add_kernel(reader, kernels.items[i]);
    for (uint32_t i = 0; i < reader->pending.count; i++)
        llvm_read_function(reader, reader->pending.items[i]);
    arena_destroy(reader->arena);
    return module;
}
