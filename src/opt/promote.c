/* Private variables to SSA values, for slots that are only loaded and stored at constant offsets.
 *
 * A slot is cut into cells, each a variable. Where all accesses agree in size, a cell is that size.
 * Where they don't, as with unions and byte pointers, it is a 32-bit word, which shifts and masks
 * take apart. Nothing else can see such a slot, so `volatile` doesn't keep it in memory. */
#include "opt/passes.h"

#include "ir/names.h"
#include "ir/variables.h"
#include "opt/alias.h"
#include "opt/rewrite.h"
#include "opt/slot_uses.h"

enum {
    MAX_SLOT_BYTES = 1 << 16
};

typedef struct Word {
    uint8_t sizes; /* the sum of the distinct sizes of the components that touch it */
    uint8_t cell_bytes;
    IrVariable first_cell;
} Word;

typedef struct Promoter {
    SlotUses found;
    Word **words; /* for each slot; null if it isn't promoted */
    IrVariables *variables;
    IrBuilder *builder;
    IrBlockId last_block_seen;
    bool replaced_load;
} Promoter;

static uint32_t word_count(const IrSlot *slot)
{
    return (slot->size + 3) / 4;
}

/* Code that goes outside its variable is never run, or may get anything. */
static bool is_inside(const IrSlot *slot, uint32_t offset, unsigned bytes)
{
    return offset < slot->size && bytes <= slot->size - offset;
}

static void note_sizes(Promoter *promoter, const IrFunction *function, const IrInst *access)
{
    SlotPointer pointer = promoter->found.pointers[ir_args(access)[0]];
    Word *words = promoter->words[pointer.slot_plus_one - 1];
    unsigned bytes = ir_type_bytes(access_type(function, access));
    for (uint32_t i = 0, at = pointer.offset; words && i < access->width; i++, at += bytes)
        if (is_inside(&function->slots.items[pointer.slot_plus_one - 1], at, bytes))
            for (uint32_t word = at / 4; word <= (at + bytes - 1) / 4; word++)
                words[word].sizes |= at % bytes ? 4 : bytes;
}

static IrName name_of_slot(const IrSlot *slot)
{
    bool is_named = slot->name && strcmp(slot->name, IR_UNNAMED_SLOT) != 0;
    return (IrName){is_named ? slot->name : NULL, slot->loc, true};
}

/* Where the cloner has forwarded all of a slot's stores to its loads, only these still name it. */
static void name_stored_values(IrFunction *function, const IrInst *access, uint32_t slot)
{
    for (uint32_t i = 1; i < access->arg_count; i++)
        ir_offer_name(function, ir_args(access)[i], name_of_slot(&function->slots.items[slot]));
}

static void create_cells(Promoter *promoter, const IrFunction *function, uint32_t index)
{
    const IrSlot *slot = &function->slots.items[index];
    Word *words = promoter->words[index];
    IrVariable first = ir_variables_add(promoter->variables, IR_VOID, 0);
    for (uint32_t i = 0; i < word_count(slot); i++) {
        Word *word = &words[i];
        if (!word->sizes)
            continue;
        bool is_whole = word->sizes == 8 ? words[i ^ 1].sizes == 8 : is_power_of_two(word->sizes);
        word->cell_bytes = is_whole ? word->sizes : 4;
        if (word->cell_bytes < 8 || i % 2 == 0)
            word->first_cell =
                ir_variables_add(promoter->variables, ir_type_of_bytes(word->cell_bytes),
                                 MAX(4 / word->cell_bytes, 1));
    }
    if (function->module->keep_names)
        ir_variables_name(promoter->variables, first, name_of_slot(slot));
}

static IrVariable cell_at(const Word *words, uint32_t offset)
{
    return words[offset / 4].first_cell + offset % 4 / words[offset / 4].cell_bytes;
}

static bool is_one_cell(const Word *words, uint32_t offset, unsigned bytes)
{
    return words[offset / 4].cell_bytes == bytes && offset % bytes == 0;
}

static IrValue read_cell(Promoter *promoter, const Word *words, uint32_t offset)
{
    return ir_variable_read(promoter->variables, cell_at(words, offset), promoter->builder->block);
}

static void write_cell(Promoter *promoter, const Word *words, uint32_t offset, IrValue value)
{
    ir_variable_write(promoter->variables, cell_at(words, offset), promoter->builder->block, value);
}

static IrValue read_bytes(Promoter *promoter, const Word *words, uint32_t offset, unsigned bytes)
{
    IrBuilder *builder = promoter->builder;
    if (is_one_cell(words, offset, bytes))
        return read_cell(promoter, words, offset);
    if (bytes == 8) {
        IrValue halves[2];
        for (unsigned i = 0; i < 2; i++)
            halves[i] = read_bytes(promoter, words, offset + 4 * i, 4);
        return ir_emit(
            builder, &(IrInst){.op = IR_PACK, .type = IR_B64, .width = 1, .arg_count = 2}, halves);
    }
    unsigned shift = offset % 4 * 8;
    IrValue bits = ir_binary_const(builder, IR_LSHR, read_cell(promoter, words, offset), shift);
    if (offset % 4 + bytes > 4) {
        IrValue next = read_cell(promoter, words, offset + 4 - offset % 4);
        bits = ir_binary(builder, IR_OR, bits, ir_binary_const(builder, IR_SHL, next, 32 - shift));
    }
    return ir_resize(builder, ir_type_of_bytes(bytes), bits, false);
}

/* `bits` is zero outside the mask. */
static void insert_bits(Promoter *promoter, const Word *words, uint32_t offset, IrValue bits,
                        uint32_t mask)
{
    IrBuilder *builder = promoter->builder;
    IrValue old = read_cell(promoter, words, offset);
    if (ir_inst(builder->function, old)->op != IR_UNDEF)
        bits = ir_binary(builder, IR_OR, ir_binary_const(builder, IR_AND, old, ~mask), bits);
    write_cell(promoter, words, offset, bits);
}

static void write_bytes(Promoter *promoter, const Word *words, uint32_t offset, IrValue value)
{
    IrBuilder *builder = promoter->builder;
    unsigned bytes = ir_type_bytes(ir_type_of(builder->function, value));
    if (is_one_cell(words, offset, bytes)) {
        write_cell(promoter, words, offset, value);
        return;
    }
    /* Undefined bytes must not spread to their neighbours, so the old ones stay. */
    if (ir_inst(builder->function, value)->op == IR_UNDEF)
        return;
    IrValue low = ir_resize(builder, IR_B32, value, false);
    if (bytes == 8) {
        write_bytes(promoter, words, offset, low);
        write_bytes(promoter, words, offset + 4, ir_convert(builder, IR_HIGH, IR_B32, value));
        return;
    }
    unsigned shift = offset % 4 * 8;
    uint64_t mask = low_mask(bytes * 8) << shift;
    insert_bits(promoter, words, offset, ir_binary_const(builder, IR_SHL, low, shift),
                (uint32_t)mask);
    if (mask >> 32)
        insert_bits(promoter, words, offset + 4 - offset % 4,
                    ir_binary_const(builder, IR_LSHR, low, 32 - shift), (uint32_t)(mask >> 32));
}

static void forget_slot(Promoter *promoter, const Word *words, const IrSlot *slot)
{
    for (uint32_t offset = 0; offset < slot->size;) {
        unsigned bytes = words[offset / 4].cell_bytes;
        if (bytes)
            write_cell(promoter, words, offset,
                       ir_undef(promoter->builder->function, ir_type_of_bytes(bytes)));
        offset += bytes ? bytes : 4;
    }
}

static void promote_access(Promoter *promoter, Rewriter *rewriter, IrValue value,
                           SlotPointer pointer)
{
    IrFunction *function = rewriter->function;
    const IrInst access = *ir_inst(function, value);
    const IrSlot *slot = &function->slots.items[pointer.slot_plus_one - 1];
    const Word *words = promoter->words[pointer.slot_plus_one - 1];
    unsigned bytes = ir_type_bytes(access_type(function, &access));
    IrValue results[IR_MAX_WIDTH];
    for (uint32_t i = 0, at = pointer.offset; i < access.width; i++, at += bytes) {
        if (access.op == IR_LOAD)
            results[i] = is_inside(slot, at, bytes) ? read_bytes(promoter, words, at, bytes)
                                                    : ir_undef(function, access.type);
        else if (is_inside(slot, at, bytes))
            write_bytes(promoter, words, at, ir_args(&access)[1 + i]);
    }
    if (access.op == IR_LOAD) {
        rewrite_replace(rewriter, value, results);
        promoter->replaced_load = true;
    }
}

static bool is_dead(const Promoter *promoter, uint32_t slot)
{
    return !(promoter->found.uses[slot] & (SLOT_READ | SLOT_ESCAPES));
}

static bool promote_inst(Rewriter *rewriter, IrValue value, void *data)
{
    Promoter *promoter = data;
    const IrFunction *function = rewriter->function;
    promoter->builder = &rewriter->builder;
    if (promoter->last_block_seen != rewriter->builder.block) {
        promoter->last_block_seen = rewriter->builder.block;
        if (!is_reentered(function, promoter->last_block_seen))
            ir_variables_seal(promoter->variables, promoter->last_block_seen);
    }

    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_FORGET) {
        uint32_t slot = inst->index;
        if (promoter->words[slot])
            forget_slot(promoter, promoter->words[slot], &function->slots.items[slot]);
        return promoter->words[slot] || is_dead(promoter, slot);
    }
    if (inst->op != IR_LOAD && inst->op != IR_STORE)
        return false;
    SlotPointer pointer = promoter->found.pointers[value];
    if (!pointer.slot_plus_one)
        return false;
    if (UNLIKELY(function->module->keep_names))
        name_stored_values(rewriter->function, inst, pointer.slot_plus_one - 1);
    if (!promoter->words[pointer.slot_plus_one - 1])
        return is_dead(promoter, pointer.slot_plus_one - 1);
    promote_access(promoter, rewriter, value, pointer);
    return true;
}

/* Returns whether there is anything to do. */
static bool choose_slots(Promoter *promoter, const IrFunction *function, Arena *scratch)
{
    bool any = false;
    for (uint32_t i = 0; i < function->slots.count; i++) {
        const IrSlot *slot = &function->slots.items[i];
        unsigned uses = promoter->found.uses[i];
        if ((uses & ~SLOT_WRITTEN) == SLOT_READ && slot->size <= MAX_SLOT_BYTES)
            promoter->words[i] = ARENA_ZEROED(scratch, Word, word_count(slot));
        any |= promoter->words[i] || (uses && is_dead(promoter, i));
    }
    return any;
}

bool opt_promote_slots(IrFunction *function)
{
    Arena *scratch = arena_create(ir_job(function));
    Promoter promoter = {.found = find_slot_uses(function, scratch),
                         .words = ARENA_ZEROED(scratch, Word *, function->slots.count)};
    if (choose_slots(&promoter, function, scratch)) {
        promoter.variables = ir_variables_create(function, scratch);
        ARRAY_FOREACH (const IrValue, value, &promoter.found.accesses) {
            const IrInst *access = ir_inst(function, *value);
            note_sizes(&promoter, function, access);
            /* The sweep may simplify the address, so the access keeps its place itself. */
            promoter.found.pointers[*value] = promoter.found.pointers[ir_args(access)[0]];
        }
        for (uint32_t i = 0; i < function->slots.count; i++)
            if (promoter.words[i])
                create_cells(&promoter, function, i);
        rewrite_function(function, scratch, promote_inst, &promoter);
        ir_variables_finish(promoter.variables);
    }
    arena_destroy(scratch);
    return promoter.replaced_load;
}
