/* The walk over a whole module, which checks that it is complete and asks for nothing unknown. */
#include "front/spirv/reader.h"
#include "front/spirv/spirv.h"

#include "base/text.h"

enum {
    HEADER_WORDS = 5,
    FIRST_VERSION = 0x10000,
    LAST_VERSION = 0x10600,
    LARGEST_BOUND = 0x3fffff, /* the specification's universal limit */
};

static const uint16_t capabilities[] = {
    SpvCapabilityMatrix,
    SpvCapabilityShader,
    SpvCapabilityAddresses,
    SpvCapabilityLinkage,
    SpvCapabilityKernel,
    SpvCapabilityVector16,
    SpvCapabilityFloat16Buffer,
    SpvCapabilityFloat16,
    SpvCapabilityFloat64,
    SpvCapabilityInt8,
    SpvCapabilityInt16,
    SpvCapabilityInt64,
    SpvCapabilityInt64Atomics,
    SpvCapabilityGroups,
    SpvCapabilityGenericPointer,
    SpvCapabilitySubgroupDispatch,
    SpvCapabilityGroupNonUniform,
    SpvCapabilityGroupNonUniformVote,
    SpvCapabilityGroupNonUniformArithmetic,
    SpvCapabilityGroupNonUniformBallot,
    SpvCapabilityGroupNonUniformShuffle,
    SpvCapabilityGroupNonUniformShuffleRelative,
    SpvCapabilityGroupNonUniformClustered,
    SpvCapabilityGroupNonUniformQuad,
    SpvCapabilityUniformDecoration,
    SpvCapabilityStorageBuffer16BitAccess,
    SpvCapabilityUniformAndStorageBuffer16BitAccess,
    SpvCapabilityStoragePushConstant16,
    SpvCapabilityStorageBuffer8BitAccess,
    SpvCapabilityUniformAndStorageBuffer8BitAccess,
    SpvCapabilityStoragePushConstant8,
    SpvCapabilityVariablePointersStorageBuffer,
    SpvCapabilityVariablePointers,
    SpvCapabilityShaderNonUniform,
    SpvCapabilityVulkanMemoryModel,
    SpvCapabilityVulkanMemoryModelDeviceScope,
    SpvCapabilityPhysicalStorageBufferAddresses,
};

bool spirv_is_module(const void *bytes, size_t size)
{
    uint32_t magic = 0;
    if (size >= sizeof magic)
        memcpy(&magic, bytes, sizeof magic);
    return magic == SpvMagicNumber || __builtin_bswap32(magic) == SpvMagicNumber;
}

static void read_header(Reader *reader, const void *bytes, size_t size)
{
    if (size % sizeof(uint32_t) || size < HEADER_WORDS * sizeof(uint32_t))
        spv_fail(reader, "the module is cut short at byte 0x%zx", size);
    spv_require(reader, size <= UINT32_MAX, "the module is larger than 4 GB");
    spv_require(reader, spirv_is_module(bytes, size), "this is not SPIR-V");
    reader->word_count = size / sizeof(uint32_t);
    reader->words = bytes;
    if ((uintptr_t)bytes % sizeof(uint32_t) || *reader->words != SpvMagicNumber) {
        uint32_t *words = arena_copy(reader->arena, bytes, size);
        for (uint32_t i = *words == SpvMagicNumber ? 0 : reader->word_count; i-- > 0;)
            words[i] = __builtin_bswap32(words[i]);
        reader->words = words;
    }
    uint32_t version = reader->words[1];
    if (version < FIRST_VERSION || version > LAST_VERSION)
        spv_fail(reader, "SPIR-V %u.%u is not supported, only 1.0 to 1.6", version >> 16,
                 version >> 8 & UINT8_MAX);
    reader->bound = reader->words[3];
    if (reader->bound > LARGEST_BOUND)
        spv_fail(reader, "the header's bound on ids, %u, is too large", reader->bound);
    reader->ids = ARENA_ZEROED(reader->arena, Id, reader->bound + 1);
}

static void read_capability(const Reader *reader)
{
    uint32_t wanted = spv_word(reader, 1);
    for (size_t i = 0; i < COUNT_OF(capabilities); i++)
        if (capabilities[i] == wanted)
            return;
    spv_refuse(reader, "capability", "Capability", wanted);
}

static void read_import(Reader *reader)
{
    const char *name = spv_string(reader, 2);
    if (!strcmp(name, "OpenCL.std"))
        spv_define(reader, 1, ID_OPENCL_SET);
    else if (!strcmp(name, "GLSL.std.450"))
        spv_define(reader, 1, ID_GLSL_SET);
    else if (text_starts_with(name, strlen(name), "NonSemantic.") ||
             !strcmp(name, "OpenCL.DebugInfo.100") || !strcmp(name, "SPIRV.debug"))
        spv_define(reader, 1, ID_IGNORED_SET);
    else
        spv_fail(reader, "the instruction set '%s' is not supported", name);
}

static void read_memory_model(Reader *reader)
{
    uint32_t addressing = spv_word(reader, 1);
    if (addressing != SpvAddressingModelLogical && addressing != SpvAddressingModelPhysical64 &&
        addressing != SpvAddressingModelPhysicalStorageBuffer64)
        spv_refuse(reader, "addressing model", "AddressingModel", addressing);
    reader->is_shader = spv_word(reader, 2) != SpvMemoryModelOpenCL;
    reader->options.mad_enable |= reader->is_shader;
}

static void read_entry_point(Reader *reader)
{
    uint32_t model = spv_word(reader, 1);
    if (model != SpvExecutionModelGLCompute && model != SpvExecutionModelKernel)
        spv_refuse(reader, "stage", "ExecutionModel", model);
    ARRAY_PUSH(reader->arena, &reader->entry_points, reader->inst.at);
}

static void decorate(Reader *reader, Id *id, Decoration decoration)
{
    decoration.next = id->decorations;
    id->decorations = arena_copy(reader->arena, &decoration, sizeof decoration);
    if (decoration.kind == SpvDecorationBuiltIn && decoration.value == SpvBuiltInWorkgroupSize &&
        reader->is_shader)
        reader->group_size_constant = spv_number_of(reader, id);
}

static void read_decoration(Reader *reader, bool of_member)
{
    uint32_t position = 2 + of_member;
    Decoration decoration = {.member = of_member ? spv_word(reader, 2) : SPV_NO_MEMBER,
                             .kind = spv_word(reader, position)};
    if (position + 1 < reader->inst.count)
        decoration.value = spv_word(reader, position + 1);
    Id *target = spv_id(reader, 1);
    spv_require(reader, !target->kind, "the decoration comes after its target");
    decorate(reader, target, decoration);
}

static void read_group_decoration(Reader *reader, bool of_members)
{
    const Decoration *group = spv_id(reader, 1)->decorations;
    for (uint32_t position = 2; position < reader->inst.count; position += 1 + of_members) {
        Id *target = spv_id(reader, position);
        spv_require(reader, !target->kind, "the decoration comes after its target");
        uint32_t member = of_members ? spv_word(reader, position + 1) : SPV_NO_MEMBER;
        for (const Decoration *each = group; each; each = each->next)
            decorate(reader, target, (Decoration){NULL, member, each->kind, each->value});
    }
}

/* Returns where the next instruction after the function starts. */
static uint32_t skim_function(Reader *reader, uint32_t at)
{
    spv_define(reader, 2, ID_FUNCTION);
    do {
        at = spv_seek(reader, at);
        spv_require(reader, reader->inst.op != SpvOpFunction, "the function before has no end");
        if (reader->inst.op == SpvOpArrayLength)
            spv_id(reader, 3)->is_measured = true;
    } while (reader->inst.op != SpvOpFunctionEnd);
    return at;
}

/* False if the instruction isn't one that says what the module is, or that annotates it. */
static bool read_preamble(Reader *reader)
{
    SpvOp op = reader->inst.op;
    switch (op) {
    case SpvOpCapability:
        read_capability(reader);
        return true;
    case SpvOpExtInstImport:
        read_import(reader);
        return true;
    case SpvOpMemoryModel:
        read_memory_model(reader);
        return true;
    case SpvOpEntryPoint:
        read_entry_point(reader);
        return true;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        ARRAY_PUSH(reader->arena, &reader->modes, reader->inst.at);
        return true;
    case SpvOpName:
        spv_string(reader, 2);
        spv_id(reader, 1)->name_at = reader->inst.at;
        return true;
    case SpvOpDecorate:
    case SpvOpMemberDecorate:
        read_decoration(reader, op == SpvOpMemberDecorate);
        return true;
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
        read_group_decoration(reader, op == SpvOpGroupMemberDecorate);
        return true;
    case SpvOpString:
    case SpvOpDecorationGroup:
        spv_define(reader, 1, ID_OTHER);
        return true;
    case SpvOpExtension: /* what one adds comes with a capability or an opcode of its own */
    case SpvOpNop:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
    case SpvOpMemberName:
    case SpvOpModuleProcessed:
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpMemberDecorateString:
        return true;
    default:
        return false;
    }
}

static void read_declaration(Reader *reader)
{
    switch (reader->inst.op) {
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
    case SpvOpSpecConstant:
        ARRAY_PUSH(reader->arena, &reader->specialisable, spv_word(reader, 2));
        /* fall through */
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpConstant:
    case SpvOpConstantComposite:
    case SpvOpConstantNull:
    case SpvOpSpecConstantComposite:
    case SpvOpSpecConstantOp:
    case SpvOpUndef:
        spv_define(reader, 2, ID_CONSTANT)->value.type = spv_type(reader, 1);
        break;
    case SpvOpVariable:
        spv_define(reader, 2, ID_VARIABLE)->value.type = spv_type(reader, 1);
        ARRAY_PUSH(reader->arena, &reader->variables, spv_word(reader, 2));
        break;
    case SpvOpExtInst:
        spv_require(reader, spv_id(reader, 3)->kind == ID_IGNORED_SET,
                    "this can't stand outside a function");
        break;
    default:
        spv_read_type(reader);
    }
}

static void read_module(Reader *reader)
{
    bool has_model = false;
    for (uint32_t at = HEADER_WORDS; at < reader->word_count;) {
        at = spv_seek(reader, at);
        if (reader->inst.op == SpvOpMemoryModel) {
            spv_require(reader, !has_model, "the module has a memory model already");
            has_model = true;
        }
        if (read_preamble(reader))
            continue;
        if (reader->inst.op == SpvOpFunction)
            at = skim_function(reader, at);
        else
            read_declaration(reader);
        spv_require(reader, has_model, "OpMemoryModel must come before this");
    }
    reader->inst.at = 0;
    spv_require(reader, reader->entry_points.count, "the module has no entry point");
    spv_check_specialisations(reader);
}

static void open_module(Reader *reader, const void *bytes, size_t size)
{
    Job *job = reader->job;
    reader->arena = arena_create(job);
    reader->module = ir_module_create(job);
    reader->options.language_version = 300; /* which has every builtin */
    reader->library = std_library_create(reader->module, &reader->options);
    read_header(reader, bytes, size);
    spv_begin_body(reader, &reader->constants, ir_function_create(job, reader->module, ""), true);
    read_module(reader);
}

uint32_t spirv_specialisation_size(Job *job, const void *bytes, size_t size, uint32_t id)
{
    Reader reader = {.job = job, .name = ""};
    open_module(&reader, bytes, size);
    ARRAY_FOREACH (const uint32_t, number, &reader.specialisable) {
        const Id *constant = &reader.ids[*number];
        const Decoration *its = spv_decoration(constant, SpvDecorationSpecId);
        if (its && its->value == id && constant->value.type->sort & SORT_PLAIN)
            return scalar_bytes(constant->value.type->scalar);
    }
    return 0;
}

IrModule *spirv_compile(Job *job, const char *name, const void *bytes, size_t size,
                        const Options *options)
{
    Reader reader = {.job = job, .name = name, .options = *options};
    open_module(&reader, bytes, size);
    spv_collect_resources(&reader);
    ARRAY_FOREACH (const uint32_t, at, &reader.entry_points)
        spv_add_kernel(&reader, *at);
    for (uint32_t i = 0; i < reader.pending.count; i++)
        spv_translate_body(&reader, reader.pending.items[i]);
    arena_destroy(reader.constants.builder.scratch);
    ir_function_destroy(reader.constants.builder.function);
    arena_destroy(reader.arena);
    return reader.module;
}
