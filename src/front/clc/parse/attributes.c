/* GNU attributes. One that only advises is ignored, one that would change the meaning of the
 * program is refused, and an unknown one gets a warning. */
#include "front/clc/parse/parser.h"

#define MAX_ALIGNMENT 65536
#define DEFAULT_ALIGNMENT 16

static const char ignored_attributes[] =
    " amdgpu_flat_work_group_size amdgpu_max_num_work_groups amdgpu_num_sgpr amdgpu_num_vgpr"
    " amdgpu_waves_per_eu annotate artificial assume_aligned cold const convergent deprecated"
    " fallthrough flatten format gnu_inline hot internal_linkage leaf malloc maybe_unused may_alias"
    " minsize nodebug noduplicate noescape nonnull noreturn nosvm nothrow optnone pure"
    " returns_nonnull section unused used visibility warn_unused_result weak ";

static const char refused_attributes[] =
    " address_space alias cleanup enable_if endian matrix_type mode transparent_union vector_size ";

/* An attribute's name without the underscores that may surround it. */
typedef struct AttributeName {
    const char *chars;
    size_t length;
    SourceLoc loc;
} AttributeName;

static bool is(AttributeName name, const char *word)
{
    return strncmp(name.chars, word, name.length) == 0 && !word[name.length];
}

static bool is_among(AttributeName name, const char *words)
{
    for (const char *at = words + 1; *at; at = strchr(at, ' ') + 1) {
        if (strncmp(at, name.chars, name.length) == 0 && at[name.length] == ' ')
            return true;
    }
    return false;
}

uint32_t parse_alignment(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    uint64_t align = parse_count(parser, "an alignment");
    if (!is_power_of_two(align) || align > MAX_ALIGNMENT)
        PARSE_FAIL(parser, loc, "an alignment must be a power of two up to %d", MAX_ALIGNMENT);
    return (uint32_t)align;
}

uint16_t parse_unroll_count(Parser *parser)
{
    uint64_t count = parse_count(parser, "an unroll count");
    return (uint16_t)MIN(MAX(count, 1), IR_UNROLL_FULLY);
}

static KernelSignature *kernel_attributes(Parser *parser, Attributes *attributes)
{
    /* Copied, because several declarators may have started from the same specifiers. */
    KernelSignature *kernel = ARENA_NEW(parser->checker.arena, KernelSignature);
    if (attributes->kernel)
        *kernel = *attributes->kernel;
    attributes->kernel = kernel;
    return kernel;
}

static uint32_t parse_size(Parser *parser, const char *what)
{
    SourceLoc loc = parser->token.loc;
    uint64_t size = parse_count(parser, what);
    if (!size || size > MAX_GROUP_SIZE)
        PARSE_FAIL(parser, loc, "%s must be from 1 to %d", what, MAX_GROUP_SIZE);
    return (uint32_t)size;
}

static void parse_group_size(Parser *parser, uint32_t size[3])
{
    for (unsigned dimension = 0; dimension < 3; dimension++) {
        if (dimension)
            parser_expect(parser, TOKEN_COMMA);
        size[dimension] = parse_size(parser, "a work-group's size");
    }
}

static uint8_t parse_vector_length(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    uint64_t length = parse_count(parser, "a vector's length");
    if (!is_vector_length(length))
        PARSE_FAIL(parser, loc, "only vectors of 2, 3, 4, 8 or 16 components are supported");
    return (uint8_t)length;
}

static const char *parse_type_hint(Parser *parser)
{
    SourceLoc loc = parser->token.loc;
    const Type *type = parse_type_name(parser);
    if (!type_is_arithmetic(type) || type->scalar == SCALAR_BOOL)
        PARSE_FAIL(parser, loc, "'vec_type_hint' takes a vector or scalar type");
    return checker_text(&parser->checker, type);
}

/* Inside the attribute's parentheses. */
static bool parse_with_arguments(Parser *parser, AttributeName name, Attributes *attributes)
{
    if (is(name, "aligned")) {
        uint32_t align = parse_alignment(parser);
        attributes->align = MAX(attributes->align, align);
    } else if (is(name, "reqd_work_group_size")) {
        parse_group_size(parser, kernel_attributes(parser, attributes)->required_group_size);
    } else if (is(name, "work_group_size_hint")) {
        parse_group_size(parser, kernel_attributes(parser, attributes)->group_size_hint);
    } else if (is(name, "vec_type_hint")) {
        kernel_attributes(parser, attributes)->vector_type_hint = parse_type_hint(parser);
    } else if (is(name, "intel_reqd_sub_group_size")) {
        kernel_attributes(parser, attributes)->required_subgroup_size =
            parse_size(parser, "a subgroup's size");
    } else if (is(name, "ext_vector_type")) {
        attributes->vector_length = parse_vector_length(parser);
    } else if (is(name, "opencl_unroll_hint")) {
        attributes->unroll = parse_unroll_count(parser);
    } else {
        parser_skip_arguments(parser);
        return false;
    }
    return true;
}

static bool apply_without_arguments(AttributeName name, Attributes *attributes)
{
    if (is(name, "overloadable"))
        attributes->is_overloadable = true;
    else if (is(name, "always_inline"))
        attributes->inlining = IR_INLINE_ALWAYS;
    else if (is(name, "noinline"))
        attributes->inlining = IR_INLINE_NEVER;
    else if (is(name, "packed"))
        attributes->is_packed = true;
    else if (is(name, "aligned"))
        attributes->align = MAX(attributes->align, DEFAULT_ALIGNMENT);
    else if (is(name, "opencl_unroll_hint"))
        attributes->unroll = IR_UNROLL_FULLY;
    else
        return false;
    return true;
}

static void parse_attribute(Parser *parser, Attributes *attributes)
{
    const char *word = parser_word(parser);
    AttributeName name = {word, strlen(word), parser_advance(parser)};
    if (name.length > 4 && strncmp(word, "__", 2) == 0 &&
        strcmp(word + name.length - 2, "__") == 0) {
        name.chars += 2;
        name.length -= 4;
    }
    bool has_arguments = parser_accept(parser, TOKEN_LPAREN);
    bool is_known = has_arguments && !parser_at(parser, TOKEN_RPAREN)
                        ? parse_with_arguments(parser, name, attributes)
                        : apply_without_arguments(name, attributes);
    if (has_arguments)
        parser_expect(parser, TOKEN_RPAREN);
    if (is_known || is_among(name, ignored_attributes))
        return;
    if (is_among(name, refused_attributes))
        PARSE_FAIL(parser, name.loc, "attribute '%s' is not supported", word);
    CHECK_WARN(&parser->checker, name.loc, "unknown attribute '%s' is ignored", word);
}

void parse_attribute_lists(Parser *parser, Attributes *attributes)
{
    while (parser_accept(parser, KEYWORD_ATTRIBUTE)) {
        parser_expect(parser, TOKEN_LPAREN);
        parser_expect(parser, TOKEN_LPAREN);
        do {
            if (*parser_word(parser))
                parse_attribute(parser, attributes);
        } while (parser_accept(parser, TOKEN_COMMA));
        parser_expect(parser, TOKEN_RPAREN);
        parser_expect(parser, TOKEN_RPAREN);
    }
}
