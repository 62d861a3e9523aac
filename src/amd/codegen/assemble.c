/* Turns blocks into words. Each block's body is encoded once. Branches start short, and those that
 * can't reach become far ones until all can; the bodies are then copied into their places. */
#include "amd/codegen/edits.h"

#define MOST_BRANCH_WORDS 8

typedef struct Layout {
    uint32_t body, body_words; /* in Assembler.bodies; without the branch */
    uint32_t first_fixup;
    uint32_t start;            /* in the kernel's code */
    const AmdCodeInst *branch; /* or null */
    bool is_far;
} Layout;

typedef struct Assembler {
    const AmdCode *code;
    AmdKernel *kernel;
    Arena *kernel_arena;
    Layout *layouts; /* one for each block, and one for the end */
    U32Array bodies;
    bool scc_crosses_blocks;
} Assembler;

static _Noreturn void refuse(const AmdCode *code, const AmdInst *inst, SourceLoc loc)
{
    Buffer text = {.arena = code->arena};
    amd_print(&text, code->chip, inst, NULL);
    job_fail(code->arena->job, loc, "internal error: `%s` cannot be encoded", buffer_string(&text));
}

static unsigned encode(const AmdCode *code, const AmdInst *inst, SourceLoc loc, uint32_t *words)
{
    unsigned count = amd_encode(code->chip, inst, words);
    if (UNLIKELY(!count))
        refuse(code, inst, loc);
    return count;
}

static bool has_target(const AmdInst *inst)
{
    return amd_has(inst, AMD_OP_BRANCH) || amd_is_call(inst);
}

static inline void count_register(AmdKernel *kernel, AmdOperand operand, unsigned dwords)
{
    if (operand == AMD_NO_OPERAND)
        return;
    if (operand >= AMD_VGPR0)
        kernel->next_free_vgpr = MAX(kernel->next_free_vgpr, operand - AMD_VGPR0 + dwords);
    else if (operand < AMD_VCC)
        kernel->next_free_sgpr = MAX(kernel->next_free_sgpr, operand + dwords);
    else if (operand <= AMD_VCC_HI)
        kernel->uses_vcc = true;
}

static void count_registers(const AmdChip *chip, AmdKernel *kernel, const AmdInst *inst)
{
    const AmdOpInfo *info = &amd_ops[inst->op];
    count_register(kernel, inst->dst[0], amd_operand_dwords(chip, info->dst[0]));
    count_register(kernel, inst->dst[1], amd_operand_dwords(chip, info->dst[1]));
    count_register(kernel, inst->src[0], amd_source_dwords(inst, 0));
    count_register(kernel, inst->src[1], info->src[1].dwords);
    count_register(kernel, inst->src[2], amd_operand_dwords(chip, info->src[2]));
    count_register(kernel, inst->src[3], info->src[3].dwords);
    kernel->uses_vcc |= amd_has(inst, AMD_OP_READS_VCC);
}

static void encode_body(Assembler *assembler, const AmdCodeList *block, Layout *layout)
{
    AmdKernel *kernel = assembler->kernel;
    U32Array *bodies = &assembler->bodies;
    layout->body = bodies->count;
    layout->first_fixup = kernel->fixups.count;
    bool has_written_scc = false;
    for (uint32_t index = 0; index < block->count; index++) {
        const AmdCodeInst *item = &block->items[index];
        count_registers(assembler->code->chip, kernel, &item->inst);
        if (item->inst.encoding == AMD_VOPD)
            count_registers(assembler->code->chip, kernel, &block->items[++index].inst);
        assembler->scc_crosses_blocks |= !has_written_scc && amd_has(&item->inst, AMD_OP_READS_SCC);
        has_written_scc |= amd_has(&item->inst, AMD_OP_WRITES_SCC);
        if (has_target(&item->inst)) {
            layout->is_far = amd_is_call(&item->inst);
            JOB_ASSERT(assembler->code->arena->job, index + 1 == block->count);
            layout->branch = item;
            break;
        }
        if (item->address_of)
            ARRAY_PUSH(assembler->kernel_arena, &kernel->fixups,
                       (AmdAddressFixup){bodies->count - layout->body, item->address_of - 1});
        AmdInst pair[2];
        bodies->count += encode(assembler->code, amd_code_whole(item, pair), item->loc,
                                bodies->items + bodies->count);
        kernel->compiled.stats.instructions++;
    }
    layout->body_words = bodies->count - layout->body;
}

static AmdInst on_spare(const AmdCode *code, AmdOp op, unsigned half, AmdOperand second)
{
    const AmdOpInfo *info = &amd_ops[op];
    AmdInst inst = amd_inst(op);
    if (info->dst[0].kind)
        inst.dst[0] = code->spare_pair + half;
    if (info->src[0].kind)
        inst.src[0] = amd_has(&inst, AMD_OP_READS_RESULT) ? second : code->spare_pair + half;
    if (info->src[1].kind)
        inst.src[1] = second;
    return inst;
}

typedef struct Branch {
    AmdInst insts[MOST_BRANCH_WORDS];
    unsigned count;
} Branch;

/* `distance` is in words from the branch's first. A far one has a literal, so one word more than it
 * has instructions. If SCC must survive, it rides in the address's lowest bit. */
static Branch expand_branch(const Assembler *assembler, const Layout *layout, int64_t distance)
{
    AmdOp op = layout->branch->inst.op;
    if (!layout->is_far)
        return (Branch){{amd_with_immediate(op, distance - 1)}, 1};

    const AmdCode *code = assembler->code;
    bool is_call = amd_is_call(&layout->branch->inst),
         is_conditional = !is_call && op != AMD_S_BRANCH;
    Branch branch = {.count = is_conditional};
    bool keeps_scc = assembler->scc_crosses_blocks && !is_call;
    branch.insts[branch.count++] = on_spare(code, AMD_S_GETPC_B64, 0, AMD_NO_OPERAND);
    int64_t bytes = (distance - branch.count) * 4;
    AmdInst *add = &branch.insts[branch.count++];
    *add = on_spare(code, keeps_scc ? AMD_S_ADDC_U32 : AMD_S_ADD_U32, 0, AMD_LITERAL);
    add->literal = (uint32_t)bytes;
    branch.insts[branch.count++] = on_spare(
        code, AMD_S_ADDC_U32, 1, amd_inline_constant(bytes < 0 ? UINT32_MAX : 0, 32, false));
    if (keeps_scc) {
        branch.insts[branch.count++] = on_spare(code, AMD_S_BITCMP1_B32, 0, AMD_INLINE_ZERO);
        branch.insts[branch.count++] = on_spare(code, AMD_S_BITSET0_B32, 0, AMD_INLINE_ZERO);
    }
    AmdInst *jump = &branch.insts[branch.count++];
    *jump = on_spare(code, is_call ? AMD_S_SWAPPC_B64 : AMD_S_SETPC_B64, 0, AMD_NO_OPERAND);
    jump->dst[0] = layout->branch->inst.dst[0];
    /* The conditional branches stand in pairs of opposites. */
    if (is_conditional)
        branch.insts[0] =
            amd_with_immediate(AMD_S_CBRANCH_SCC0 + ((op - AMD_S_CBRANCH_SCC0) ^ 1), branch.count);
    return branch;
}

static int64_t branch_distance(const Assembler *assembler, const Layout *layout)
{
    uint32_t target = (uint32_t)layout->branch->inst.immediate;
    if (amd_is_call(&layout->branch->inst))
        target = assembler->code->routines.items[target].entry;
    return (int64_t)assembler->layouts[target].start - (layout->start + layout->body_words);
}

/* Returns whether every short branch reaches; those that don't are made far. */
static bool place_blocks(Assembler *assembler)
{
    Layout *first = assembler->layouts, *end = first + assembler->code->blocks.count;
    for (Layout *layout = first; layout != end; layout++) {
        layout[1].start = layout->start + layout->body_words + (layout->branch != NULL);
        if (layout->is_far)
            layout[1].start += expand_branch(assembler, layout, 0).count;
    }
    bool all_reach = true;
    for (Layout *layout = first; layout != end; layout++) {
        int64_t offset = layout->branch ? branch_distance(assembler, layout) - 1 : 0;
        if (!layout->is_far && offset != (int16_t)offset) {
            layout->is_far = true;
            all_reach = false;
        }
    }
    return all_reach;
}

static void emit_block(Assembler *assembler, const Layout *layout)
{
    AmdKernel *kernel = assembler->kernel;
    uint32_t *words = kernel->code.items + layout->start;
    memcpy(words, assembler->bodies.items + layout->body, layout->body_words * sizeof *words);
    words += layout->body_words;
    for (uint32_t i = layout->first_fixup; i < layout[1].first_fixup; i++)
        kernel->fixups.items[i].word += layout->start;
    if (!layout->branch)
        return;
    Branch branch = expand_branch(assembler, layout, branch_distance(assembler, layout));
    for (unsigned i = 0; i < branch.count; i++) {
        words += encode(assembler->code, &branch.insts[i], layout->branch->loc, words);
        count_registers(assembler->code->chip, kernel, &branch.insts[i]);
    }
    kernel->compiled.stats.instructions += branch.count;
}

static void mark_block(const Assembler *assembler, uint32_t block)
{
    const AmdCodeList *list = &assembler->code->blocks.items[block];
    uint32_t word = assembler->layouts[block].start, words[AMD_MAX_INST_WORDS];
    for (uint32_t index = 0; index < list->count; index += amd_code_width(&list->items[index])) {
        const AmdCodeInst *item = &list->items[index];
        AmdInst pair[2];
        for (unsigned half = 0; half < amd_code_width(item); half++)
            trace_mark(assembler->kernel->compiled.trace, word * sizeof word, item[half].loc,
                       item[half].inst.dst[0] != AMD_NO_OPERAND);
        if (!has_target(&item->inst))
            word += encode(assembler->code, amd_code_whole(item, pair), item->loc, words);
    }
}

static void finish_stats(const AmdChip *chip, AmdKernel *kernel)
{
    KernelStats *stats = &kernel->compiled.stats;
    stats->code_bytes = kernel->code.count * sizeof *kernel->code.items;
    stats->vgprs = kernel->next_free_vgpr;
    /* On gfx9 a wave has only the SGPRs that it asks for. */
    if (chip->generation == AMD_GFX9)
        kernel->next_free_sgpr = MAX(kernel->next_free_sgpr, amd_initial_sgprs(chip, kernel));
    stats->sgprs = kernel->next_free_sgpr + amd_special_sgprs(chip, kernel->uses_vcc);
    stats->max_waves =
        amd_max_waves(chip, (AmdResources){stats->vgprs, stats->sgprs, stats->lds_bytes,
                                           kernel_max_group_size(kernel->compiled.signature)});
}

void amd_assemble(const AmdCode *code, AmdKernel *kernel, Arena *kernel_arena)
{
    Arena *scratch = arena_create(code->arena->job);
    uint32_t block_count = code->blocks.count;
    Assembler assembler = {.code = code,
                           .kernel = kernel,
                           .kernel_arena = kernel_arena,
                           .layouts = ARENA_ZEROED(scratch, Layout, block_count + 1)};
    size_t most_words = 1;
    ARRAY_FOREACH (const AmdCodeList, block, &code->blocks)
        most_words += (size_t)block->count * AMD_MAX_INST_WORDS;
    ARRAY_RESERVE(scratch, &assembler.bodies, most_words);

    for (uint32_t block = 0; block < block_count; block++)
        encode_body(&assembler, &code->blocks.items[block], &assembler.layouts[block]);
    assembler.layouts[block_count].first_fixup = kernel->fixups.count;
    while (!place_blocks(&assembler))
        continue;

    uint32_t words = assembler.layouts[block_count].start;
    ARRAY_RESERVE(kernel_arena, &kernel->code, words + AMD_MAX_INST_WORDS);
    kernel->code.count = words;
    for (uint32_t block = 0; block < block_count; block++)
        emit_block(&assembler, &assembler.layouts[block]);
    for (uint32_t block = 0; kernel->compiled.trace && block < block_count; block++)
        mark_block(&assembler, block);
    ARRAY_FOREACH (const AmdRoutine, routine, &code->routines)
        ARRAY_PUSH(kernel_arena, &kernel->routines,
                   (AmdRoutineSymbol){routine->name, assembler.layouts[routine->entry].start});
    finish_stats(code->chip, kernel);
    arena_destroy(scratch);
}
