/* Reads a module in two passes: first every declaration, then what stands between braces, which
 * may so name anything in the module. */
#include "ir/text.h"

#include "base/text.h"
#include "ir/scan.h"
#include "ir/validate.h"

#define LARGEST_GLOBAL (UINT32_C(1) << 30)

/* The contents of a function or, where that is null, of a global. */
typedef struct Braces {
    Scanner scanner;
    IrFunction *function;
    ScanNames values;
    uint32_t global;
    uint8_t *bytes;
} Braces;

typedef struct Parser {
    Scanner *scanner;
    IrModule *module;
    ModuleNames names;
    ARRAY(Braces) braces;
} Parser;

bool ir_is_text(const char *text, size_t size)
{
    size_t at = 0;
    for (bool in_comment = false; at < size; at++) {
        in_comment = text[at] == ';' || (in_comment && text[at] != '\n');
        if (!in_comment && !text_is_space(text[at]))
            break;
    }
    size_t after = at + strlen(IR_TEXT_MAGIC);
    return after < size && text_starts_with(text + at, size - at, IR_TEXT_MAGIC) &&
           text_is_space(text[after]);
}

static void defer_braces(Parser *parser, Braces braces)
{
    Scanner *scanner = parser->scanner;
    SourceLoc loc = scanner->token.loc;
    if (!scan_accept(scanner, '{'))
        return;
    scan_line_end(scanner);
    braces.scanner = *scanner;
    ARRAY_PUSH(scanner->arena, &parser->braces, braces);
    for (char kind; (kind = scan_next(scanner).kind) != '}';)
        if (kind == SCAN_END || kind == '{')
            SCAN_FAIL(scanner, loc, "this '{' is not closed");
}

static void parse_global(Parser *parser)
{
    Scanner *scanner = parser->scanner;
    IrModule *module = parser->module;
    ScanToken label = scan_expect(scanner, '@', "a name such as @table");
    IrGlobal global = {.name = scan_name_of_label(module->arena, label), .loc = label.loc};
    global.space = scan_one_of(scanner, ir_space_names, IR_SPACE_COUNT, "an address space");
    if (!scan_accept_key(scanner, "size"))
        scan_expected(scanner, "'size='");
    global.size = scan_count(scanner, LARGEST_GLOBAL);
    global.align = scan_accept_key(scanner, "align") ? scan_alignment(scanner) : 1;
    if (scan_accept_word(scanner, "exported"))
        global.linkage = IR_EXPORTED;
    else if (scan_accept_word(scanner, "imported"))
        global.linkage = IR_IMPORTED;
    uint8_t *bytes = NULL;
    if (global.space != IR_SPACE_LOCAL && global.linkage != IR_IMPORTED)
        global.bytes = bytes = ir_allocate_contents(module, &global);
    uint32_t index = ir_add_global(module, global);
    scan_define(scanner, &parser->names.globals, label)->meaning = index;
    if (bytes)
        defer_braces(parser, (Braces){.global = index, .bytes = bytes});
}

static void parse_contents(Parser *parser, Braces *braces)
{
    Scanner *scanner = &braces->scanner;
    IrGlobal *global = &parser->module->globals.items[braces->global];
    for (size_t digits = 0; scanner->token.kind != '}'; scan_line_end(scanner)) {
        if (scanner->token.kind == SCAN_WORD) {
            IrRelocation relocation = {.offset = scan_count(scanner, global->size)};
            scan_expect(scanner, ':', "':'");
            relocation.global = scan_look_up(scanner, &parser->names.globals,
                                             scan_expect(scanner, '@', "a global"));
            ARRAY_PUSH(parser->module->arena, &global->relocations, relocation);
            continue;
        }
        ScanToken line = scan_expect(scanner, SCAN_STRING, "a string of bytes or an offset");
        for (uint32_t i = 0; i < line.length; i++) {
            unsigned digit = scan_digit(line.text[i]);
            if (line.text[i] == ' ')
                continue;
            if (digit > 15)
                SCAN_FAIL(scanner, line.loc, "expected hexadecimal digits");
            if (digits / 2 >= global->size)
                SCAN_FAIL(scanner, line.loc, "more bytes than the global's size");
            braces->bytes[digits / 2] |= digits % 2 ? digit : digit << 4;
            digits++;
        }
        if (digits % 2)
            SCAN_FAIL(scanner, line.loc, "expected two digits for each byte");
    }
}

static void parse_format(Parser *parser)
{
    Scanner *scanner = parser->scanner;
    IrModule *module = parser->module;
    ScanToken label = scan_expect(scanner, '@', "a name such as @0");
    scan_define(scanner, &parser->names.formats, label)->meaning = module->formats.count;
    IrPrintfFormat format = {.text = scan_string(scanner, module->arena)};
    while (scan_accept(scanner, ',')) {
        IrPrintfArg arg = {0};
        if (scanner->token.kind == SCAN_STRING)
            arg.string = scan_string(scanner, module->arena);
        else
            arg.type = scan_type(scanner, &arg.components);
        ARRAY_PUSH(module->arena, &format.args, arg);
    }
    ARRAY_PUSH(module->arena, &module->formats, format);
}

static ScalarKind parse_element(Scanner *scanner)
{
    for (ScalarKind kind = SCALAR_NONE; kind < SCALAR_KIND_COUNT; kind++)
        if (scan_accept_word(scanner, scalar_name(kind)))
            return kind;
    scan_expected(scanner, "a scalar type such as 'uint'");
}

static KernelArg parse_kernel_arg(Scanner *scanner, Arena *arena, ScanToken name, IrType type)
{
    int kind = scan_accept_one_of(scanner, ir_arg_kind_names, IR_ARG_KIND_COUNT);
    KernelArg arg = ir_default_kernel_arg(kind < 0 ? ARG_VALUE : (KernelArgKind)kind, type);
    if (name.length && scan_digit(name.text[0]) >= 10)
        arg.name = arena_string(arena, name.text, name.length);
    for (;;) {
        if (scan_accept_key(scanner, "name"))
            arg.name = scan_string(scanner, arena);
        else if (scan_accept_key(scanner, "type"))
            arg.type_name = scan_string(scanner, arena);
        else if (scan_accept_key(scanner, "element"))
            arg.element = parse_element(scanner);
        else if (scan_accept_key(scanner, "components"))
            arg.components = scan_count(scanner, IR_MAX_WIDTH);
        else if (scan_accept_key(scanner, "size"))
            arg.size = scan_count(scanner, LARGEST_GLOBAL);
        else if (scan_accept_key(scanner, "align"))
            arg.align = scan_alignment(scanner);
        else if (scan_accept_key(scanner, "pointee_align"))
            arg.pointee_align = scan_count(scanner, LARGEST_GLOBAL);
        else if (scan_accept_word(scanner, "const"))
            arg.is_const = true;
        else if (scan_accept_word(scanner, "restrict"))
            arg.is_restrict = true;
        else if (scan_accept_word(scanner, "volatile"))
            arg.is_volatile = true;
        else
            return arg;
    }
}

static void parse_group_size(Scanner *scanner, uint32_t *size)
{
    for (unsigned i = 0; i < 3; i++) {
        if (i)
            scan_expect(scanner, ',', "three sizes, with commas between them");
        size[i] = scan_count(scanner, UINT32_MAX);
    }
}

static void parse_kernel_attributes(Scanner *scanner, Arena *arena, KernelSignature *kernel)
{
    for (;;) {
        if (scan_accept_key(scanner, "name"))
            kernel->name = scan_string(scanner, arena);
        else if (scan_accept_key(scanner, "required_group_size"))
            parse_group_size(scanner, kernel->required_group_size);
        else if (scan_accept_key(scanner, "group_size_hint"))
            parse_group_size(scanner, kernel->group_size_hint);
        else if (scan_accept_key(scanner, "vector_type_hint"))
            kernel->vector_type_hint = scan_string(scanner, arena);
        else if (scan_accept_key(scanner, "required_subgroup_size"))
            kernel->required_subgroup_size = scan_count(scanner, UINT32_MAX);
        else
            return;
    }
}

static void parse_function(Parser *parser, KernelSignature *kernel)
{
    Scanner *scanner = parser->scanner;
    Arena *arena = parser->module->arena;
    ScanToken name = scan_expect(scanner, '@', "a name such as @main");
    IrFunction *function =
        ir_function_create(arena->job, parser->module, arena_string(arena, name.text, name.length));
    function->loc = name.loc;
    function->kernel = kernel;
    uint32_t index = ir_add_function(parser->module, function);
    scan_define(scanner, &parser->names.functions, name)->meaning = index;

    Braces body = {.function = function};
    scan_expect(scanner, '(', "'('");
    while (!scan_accept(scanner, ')')) {
        if (function->params.count)
            scan_expect(scanner, ',', "',' or ')'");
        IrType type = scan_type(scanner, NULL);
        ScanToken param = scan_expect(scanner, '%', "a name such as %x");
        scan_define(scanner, &body.values, param)->meaning = ir_add_param(function, type);
        if (kernel)
            ARRAY_PUSH(arena, &kernel->args, parse_kernel_arg(scanner, arena, param, type));
    }
    function->return_type = scan_accept_type(scanner, &function->return_width);
    if (scan_accept_key(scanner, "inline"))
        function->inlining = scan_one_of(scanner, ir_inlining_names, COUNT_OF(ir_inlining_names),
                                         "'always' or 'never'");
    function->is_internal = scan_accept_word(scanner, "internal");
    if (kernel) {
        kernel->name = function->name;
        parse_kernel_attributes(scanner, arena, kernel);
    }
    defer_braces(parser, body);
}

static void parse_version(Scanner *scanner)
{
    if (!scan_accept_word(scanner, IR_TEXT_MAGIC))
        scan_expected(scanner, "'" IR_TEXT_MAGIC "' and a version");
    SourceLoc loc = scanner->token.loc;
    uint32_t version = scan_count(scanner, UINT32_MAX);
    if (version != IR_TEXT_VERSION)
        SCAN_FAIL(scanner, loc, "IR version %u is not supported; this Cruller reads version %d",
                  version, IR_TEXT_VERSION);
}

IrModule *ir_parse_module(Job *job, const char *text, size_t size, SourceLoc start)
{
    Scanner scanner = {.arena = arena_create(job), .text = text, .size = size, .start = start};
    Parser parser = {.scanner = &scanner, .module = ir_module_create(job)};
    scan_next(&scanner);
    while (scan_accept(&scanner, '\n'))
        continue;
    parse_version(&scanner);
    for (scan_line_end(&scanner); scanner.token.kind != SCAN_END; scan_line_end(&scanner)) {
        if (scan_accept_word(&scanner, "flush_denormals"))
            parser.module->flush_denormals = true;
        else if (scan_accept_word(&scanner, "global"))
            parse_global(&parser);
        else if (scan_accept_word(&scanner, "format"))
            parse_format(&parser);
        else if (scan_accept_word(&scanner, "function"))
            parse_function(&parser, NULL);
        else if (scan_accept_word(&scanner, "kernel"))
            parse_function(&parser, ARENA_NEW(parser.module->arena, KernelSignature));
        else
            scan_expected(&scanner, "'kernel', 'function', 'global' or 'format'");
    }
    ARRAY_FOREACH (Braces, braces, &parser.braces) {
        if (braces->function)
            ir_parse_body(&braces->scanner, &parser.names, &braces->values, braces->function);
        else
            parse_contents(&parser, braces);
    }
    arena_destroy(scanner.arena);
    ir_validate_module(parser.module, "parsing");
    return parser.module;
}
