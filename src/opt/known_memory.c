#include "opt/known_memory.h"

#include "opt/edit.h"

/* A pointer that accesses are made at constant offsets from. */
typedef struct Base {
    AliasSet set;
    uint8_t grain;  /* divides each component's offset and size */
    uint8_t widest; /* component, in bytes */
} Base;

/* What one component held, as seen in `block`. A value of 0 was overwritten. */
typedef struct Content {
    IrValue value;
    IrBlockId block;
    uint32_t time;
} Content;

/* A store through the same base updates the contents exactly, so only others make them stale. */
typedef struct LastWrites {
    uint32_t base, time;
    uint32_t time_through_other_base;
} LastWrites;

struct KnownMemory {
    IrBuilder *builder;
    Arena *arena;
    Map base_ids, content_ids;
    ARRAY(Base) bases;
    ARRAY(Content) contents;
    uint32_t now;
    LastWrites writes[64]; /* for each bit of an AliasSet */
};

/* The components of one access. */
typedef struct Place {
    uint32_t base;
    int32_t offset, step;
} Place;

KnownMemory *known_memory_create(IrBuilder *builder, Arena *arena)
{
    KnownMemory *memory = ARENA_NEW(arena, KnownMemory);
    memory->builder = builder;
    memory->arena = arena;
    ARRAY_PUSH(arena, &memory->bases, (Base){0});
    ARRAY_PUSH(arena, &memory->contents, (Content){0});
    return memory;
}

static Place find_place(KnownMemory *memory, IrSpace space, IrValue pointer, IrType type)
{
    const IrFunction *function = memory->builder->function;
    Address address = address_split(function, pointer);
    uint32_t *id = map_slot(memory->arena, &memory->base_ids, map_pair(space, address.base));
    if (!*id) {
        *id = memory->bases.count;
        ARRAY_PUSH(memory->arena, &memory->bases,
                   (Base){.set = alias_set(function, space, address.base), .grain = 8});
    }
    Base *base = &memory->bases.items[*id];
    unsigned bytes = ir_type_bytes(type);
    base->grain = 1u << trailing_zeros((uint32_t)address.offset | bytes | base->grain);
    base->widest = MAX(base->widest, bytes);
    return (Place){*id, address.offset, (int32_t)bytes};
}

static Content *content_at(const KnownMemory *memory, uint32_t base, int32_t offset)
{
    return &memory->contents.items[map_get(&memory->content_ids, map_pair(base, offset))];
}

static void remember(KnownMemory *memory, Place place, unsigned width, const IrValue *components)
{
    for (int32_t i = 0; i < (int32_t)width; i++) {
        uint32_t *id = map_slot(memory->arena, &memory->content_ids,
                                map_pair(place.base, place.offset + i * place.step));
        if (!*id) {
            *id = memory->contents.count;
            ARRAY_PUSH(memory->arena, &memory->contents, (Content){0});
        }
        memory->contents.items[*id] = (Content){components[i], memory->builder->block, memory->now};
    }
}

static uint32_t stale_before(const KnownMemory *memory, uint32_t base)
{
    uint32_t latest = 0;
    for (AliasSet rest = memory->bases.items[base].set; rest; rest &= rest - 1) {
        const LastWrites *last = &memory->writes[trailing_zeros(rest)];
        latest = MAX(latest, last->base == base ? last->time_through_other_base : last->time);
    }
    return latest;
}

static bool recall(const KnownMemory *memory, Place place, const IrInst *load, IrValue *components)
{
    uint32_t oldest = UINT32_MAX;
    for (int32_t i = 0; i < load->width; i++) {
        const Content *content = content_at(memory, place.base, place.offset + i * place.step);
        if (!content->value ||
            ir_type_of(memory->builder->function, content->value) != load->type ||
            !ir_is_available(memory->builder, content->block))
            return false;
        components[i] = content->value;
        oldest = MIN(oldest, content->time);
    }
    return oldest >= stale_before(memory, place.base);
}

void known_memory_load(KnownMemory *memory, const IrInst *proto, IrValue pointer,
                       IrValue *components)
{
    /* The builder numbers loads from read-only memory itself. */
    bool is_read_only =
        proto->access.space == IR_SPACE_CONSTANT || proto->access.space == IR_SPACE_ARGUMENT;
    if (is_read_only || (proto->flags & IR_VOLATILE)) {
        emit_with_results(memory->builder, proto, &pointer, components);
        return;
    }
    Place place = find_place(memory, proto->access.space, pointer, proto->type);
    if (recall(memory, place, proto, components))
        return;
    emit_with_results(memory->builder, proto, &pointer, components);
    remember(memory, place, proto->width, components);
}

static void note_write(KnownMemory *memory, AliasSet set, uint32_t base)
{
    memory->now++;
    for (; set; set &= set - 1) {
        LastWrites *last = &memory->writes[trailing_zeros(set)];
        if (last->base != base)
            last->time_through_other_base = last->time;
        last->base = base;
        last->time = memory->now;
    }
}

/* For a base whose accesses differ in size or straddle each other. */
static void forget_overlapping(KnownMemory *memory, Place place, unsigned width)
{
    const Base *base = &memory->bases.items[place.base];
    int32_t end = place.offset + (int32_t)width * place.step;
    for (int32_t at = place.offset - base->widest + base->grain; at < end; at += base->grain) {
        Content *content = content_at(memory, place.base, at);
        IrType type = ir_type_of(memory->builder->function, content->value);
        if (at + (int32_t)ir_type_bytes(type) > place.offset)
            content->value = 0;
    }
}

void known_memory_store(KnownMemory *memory, const IrInst *store)
{
    const IrFunction *function = memory->builder->function;
    if (store->flags & IR_VOLATILE) {
        known_memory_clobber(memory, alias_accessed_by(function, store));
        return;
    }
    const IrValue *args = ir_args(store);
    Place place = find_place(memory, store->access.space, args[0], access_type(function, store));
    const Base *base = &memory->bases.items[place.base];
    if (base->grain != base->widest)
        forget_overlapping(memory, place, store->width);
    note_write(memory, base->set, place.base);
    remember(memory, place, store->width, args + 1);
}

void known_memory_clobber(KnownMemory *memory, AliasSet set)
{
    note_write(memory, set, 0);
}
