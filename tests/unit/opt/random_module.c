/* Writes statements as a front end would, with nothing simplified. */
#include "unit/opt/support.h"

#include "ir/cfg.h"
#include "ir/variables.h"

enum {
    VALUES = 5,
    MAX_DEPTH = 3,
    FUEL = VALUES + MAX_DEPTH + 1, /* after the values and a counter for each depth */
    LABELS = 2,
    MAX_OBJECTS = 8,
    TABLE_BYTES = 64,
};

typedef struct Object {
    IrValue address;
    IrSpace space;
    uint32_t size; /* a power of two */
    bool is_indexed;
} Object;

typedef struct Writer {
    uint64_t *random;
    IrFunction *function;
    IrBuilder builder;
    IrVariables *variables;
    Object objects[MAX_OBJECTS]; /* the first two are global, the third private */
    unsigned object_count, callee_count, depth, placed_labels;
    bool has_gotos;
    IrBlockId labels[LABELS], exit, on_break, on_continue;
} Writer;

static void write_statements(Writer *writer, unsigned most);

static uint32_t pick(Writer *writer, uint32_t limit)
{
    return random_below(writer->random, limit);
}

static IrValue get(Writer *writer, IrVariable variable)
{
    return ir_variable_read(writer->variables, variable, writer->builder.block);
}

static void set(Writer *writer, IrVariable variable, IrValue value)
{
    ir_variable_write(writer->variables, variable, writer->builder.block, value);
}

static IrValue number(Writer *writer, uint32_t bits)
{
    return ir_const(writer->function, IR_B32, bits);
}

static IrValue operand(Writer *writer)
{
    return pick(writer, 4) ? get(writer, pick(writer, FUEL)) : number(writer, pick(writer, 6));
}

static IrValue condition(Writer *writer)
{
    IrValue a = ir_binary_const(&writer->builder, IR_AND, operand(writer), 3 + 4 * pick(writer, 2));
    IrOp op = IR_EQ + pick(writer, 4);
    if (pick(writer, 8))
        return ir_binary_const(&writer->builder, op, a, pick(writer, 4));
    /* No rule turns this one round. */
    IrValue is_less = ir_binary(&writer->builder, IR_FLT, a, number(writer, pick(writer, 4)));
    return ir_unary(&writer->builder, IR_NOT, is_less);
}

static IrValue products(Writer *writer, IrValue a, IrValue b)
{
    IrBuilder *builder = &writer->builder;
    IrValue result = ir_binary(builder, IR_MUL, a, b);
    IrValue next = ir_binary_const(builder, IR_ADD, a, pick(writer, 7) - 2);
    return ir_binary(builder, IR_XOR, result, ir_binary(builder, IR_MUL, b, next));
}

static IrValue expression(Writer *writer)
{
    static const IrOp ops[] = {IR_ADD, IR_ADD, IR_SUB, IR_XOR, IR_MUL, IR_OR, IR_LSHR};
    IrValue a = operand(writer), b = operand(writer);
    if (!pick(writer, 6))
        return products(writer, a, b);
    if (pick(writer, 8))
        return ir_binary(&writer->builder, ops[pick(writer, COUNT_OF(ops))], a, b);
    IrOp op = IR_UDIV + pick(writer, 4);
    return ir_binary_const(&writer->builder, op, a, 1 + pick(writer, 20));
}

/* From 0 to 3. */
static IrValue small_index(Writer *writer, IrType type)
{
    IrBuilder *builder = &writer->builder;
    bool is_signed = pick(writer, 2);
    unsigned flags = is_signed ? IR_NO_SIGNED_WRAP : 0;
    IrValue index = ir_binary_const(builder, IR_AND, get(writer, pick(writer, 2)), 1);
    IrValue other = ir_binary_const(builder, IR_AND, get(writer, pick(writer, 2)), 1);
    switch (pick(writer, 3)) {
    case 0:
        index = ir_binary_const(builder, IR_OR, ir_binary_const(builder, IR_SHL, index, 1),
                                pick(writer, 2));
        break;
    case 1:
        index = ir_binary_const(builder, IR_ADD, index, pick(writer, 2));
        index = ir_op_with(builder, IR_ADD, flags, index, other, 0);
        break;
    default: /* below zero at first, so that an unsigned index wraps on the way */
        index = ir_binary(builder, IR_SUB, index, other);
        index = ir_op_with(builder, IR_ADD, flags, index, number(writer, 1 + pick(writer, 2)), 0);
    }
    return ir_resize(builder, type, index, is_signed);
}

static IrPointer made_generic(Writer *writer, IrPointer pointer)
{
    IrBuilder *builder = &writer->builder;
    IrValue generic = ir_cast_pointer(builder, pointer.address, pointer.space, IR_SPACE_GENERIC);
    IrValue never = ir_binary_const(builder, IR_EQ,
                                    ir_binary(builder, IR_MUL, get(writer, 0), get(writer, 0)), 2);
    if (pick(writer, 2))
        generic =
            ir_ternary(builder, IR_SELECT, never, ir_const(writer->function, IR_B64, 0), generic);
    if (pick(writer, 2))
        return (IrPointer){generic, IR_SPACE_GENERIC, pointer.align, pointer.is_volatile};
    pointer.address = ir_cast_pointer(builder, generic, IR_SPACE_GENERIC, pointer.space);
    return pointer;
}

static IrPointer place(Writer *writer, const Object *object, uint32_t bytes, uint32_t step)
{
    IrBuilder *builder = &writer->builder;
    IrPointer pointer = {object->address, object->space, 8, pick(writer, 40) == 0};
    uint32_t room = MIN(object->size, 32) - bytes;
    if (object->is_indexed && room >= 3 * step && !pick(writer, 2)) {
        IrValue index = small_index(writer, ir_pointer_type(object->space));
        pointer.address = ir_binary(builder, IR_PTRADD, pointer.address,
                                    ir_binary_const(builder, IR_MUL, index, step));
        pointer.align = step;
        room -= 3 * step;
    }
    uint32_t stride = pick(writer, 12) ? step : 1;
    pointer = ir_pointer_plus(builder, pointer, pick(writer, room / stride + 1) * stride);
    return object->space == IR_SPACE_CONSTANT || pick(writer, 30) ? pointer
                                                                  : made_generic(writer, pointer);
}

static Object some_object(Writer *writer)
{
    Object object = writer->objects[pick(writer, writer->object_count)];
    const Object *other = &writer->objects[pick(writer, writer->object_count)];
    if (other->space == object.space && !pick(writer, 8)) {
        object.address = ir_ternary(&writer->builder, IR_SELECT, condition(writer), object.address,
                                    other->address);
        object.size = MIN(object.size, other->size);
    }
    return object;
}

static void mix_in(Writer *writer, IrValue value)
{
    IrBuilder *builder = &writer->builder;
    if (ir_type_of(writer->function, value) == IR_B64)
        mix_in(writer, ir_convert(builder, IR_HIGH, IR_B32, value));
    IrVariable variable = pick(writer, VALUES);
    value = ir_resize(builder, IR_B32, value, false);
    set(writer, variable,
        pick(writer, 3) ? ir_binary(builder, IR_ADD, get(writer, variable), value) : value);
}

static void write_accesses(Writer *writer)
{
    IrBuilder *builder = &writer->builder;
    Object object = some_object(writer);
    IrType type = pick(writer, 4) ? IR_B32 : IR_B8 + pick(writer, 4);
    for (unsigned count = 1 + pick(writer, pick(writer, 6) ? 4 : 16); count--;) {
        unsigned width = pick(writer, 5) ? 1 : 2, step = ir_type_bytes(type);
        IrPointer pointer = place(writer, &object, width * step, step);
        bool is_load = object.space == IR_SPACE_CONSTANT || pick(writer, 2);
        IrValue components[2];
        if (is_load)
            ir_load(builder, pointer, type, width, components);
        for (unsigned i = 0; i < width; i++) {
            if (is_load)
                mix_in(writer, components[i]);
            else
                components[i] = ir_resize(builder, type, operand(writer), true);
        }
        if (!is_load)
            ir_store(builder, pointer, width, components);
    }
}

static IrBlockId new_block(Writer *writer)
{
    return ir_add_block(writer->function);
}

static void fall_into(Writer *writer, IrBlockId block)
{
    ir_jump(&writer->builder, block);
    ir_begin_block(&writer->builder, block);
}

static void leave_if(Writer *writer, IrValue test, IrBlockId to)
{
    IrBlockId rest = new_block(writer);
    ir_branch(&writer->builder, test, to, rest);
    ir_begin_block(&writer->builder, rest);
}

static void write_if(Writer *writer)
{
    IrBlockId otherwise = new_block(writer), join = new_block(writer);
    for (unsigned tests = 1 + pick(writer, 2); tests--;)
        leave_if(writer, condition(writer), otherwise);
    write_statements(writer, 2);
    ir_jump(&writer->builder, join);
    ir_begin_block(&writer->builder, otherwise);
    write_statements(writer, 1);
    fall_into(writer, join);
}

/* Some paths set a flag to a constant, and it is tested where they meet. */
static void write_flag_test(Writer *writer)
{
    IrVariable flag = pick(writer, VALUES);
    IrBlockId test = new_block(writer), end = new_block(writer);
    for (unsigned paths = 1 + pick(writer, 3); paths--;) {
        set(writer, flag, pick(writer, 4) ? number(writer, pick(writer, 2)) : operand(writer));
        leave_if(writer, condition(writer), pick(writer, 4) ? test : end);
        write_accesses(writer);
    }
    fall_into(writer, test);
    leave_if(writer, ir_binary_const(&writer->builder, IR_EQ, get(writer, flag), 0), end);
    write_statements(writer, 2);
    fall_into(writer, end);
}

static void write_loop(Writer *writer)
{
    static const uint16_t wishes[] = {0, 0, 0, 1, 2, 3, IR_UNROLL_FULLY};
    IrBuilder *builder = &writer->builder;
    IrVariable counter = VALUES + writer->depth,
               bound = ir_variables_add(writer->variables, IR_B32, 1);
    IrBlockId outer_break = writer->on_break, outer_continue = writer->on_continue;
    IrBlockId header = new_block(writer), end = new_block(writer), step = new_block(writer);
    ir_block(writer->function, header)->unroll = wishes[pick(writer, COUNT_OF(wishes))];
    ir_variable_write(writer->variables, bound, IR_ENTRY_BLOCK, number(writer, 0));
    set(writer, bound, ir_binary_const(builder, IR_AND, operand(writer), 7));
    set(writer, counter, number(writer, pick(writer, 2)));
    fall_into(writer, header);

    bool tests_first = pick(writer, 3);
    if (tests_first)
        leave_if(writer, ir_binary(builder, IR_ULE, get(writer, bound), get(writer, counter)), end);
    writer->on_break = end;
    writer->on_continue = step;
    write_statements(writer, 4);
    writer->on_break = outer_break;
    writer->on_continue = outer_continue;
    fall_into(writer, step);
    set(writer, counter,
        ir_binary_const(builder, IR_ADD, get(writer, counter), 1 + pick(writer, 2)));
    if (!tests_first)
        leave_if(writer, ir_binary(builder, IR_ULE, get(writer, bound), get(writer, counter)), end);
    ir_jump(builder, header);
    ir_begin_block(builder, end);
}

/* Its counter is a b64 that may cross 2^32 or zero, or stay within 32 bits. */
static void write_wide_loop(Writer *writer)
{
    static const uint64_t starts[] = {0, 0, -UINT64_C(3), INT32_MAX - 3, UINT32_MAX - 3};
    IrBuilder *builder = &writer->builder;
    IrVariable counter = ir_variables_add(writer->variables, IR_B64, 1);
    uint64_t start = starts[pick(writer, COUNT_OF(starts))];
    IrValue trips = ir_binary_const(builder, IR_AND, operand(writer), 3 + 4 * pick(writer, 2));
    IrValue bound =
        ir_binary_const(builder, IR_ADD, ir_resize(builder, IR_B64, trips, false), start);
    IrBlockId header = new_block(writer), end = new_block(writer);
    set(writer, counter, ir_const(writer->function, IR_B64, start));
    fall_into(writer, header);
    bool is_signed = (int64_t)start < 0 || pick(writer, 2);
    leave_if(writer, ir_binary(builder, is_signed ? IR_SLE : IR_ULE, bound, get(writer, counter)),
             end);
    mix_in(writer, get(writer, counter));
    set(writer, counter,
        ir_binary_const(builder, IR_ADD, get(writer, counter), 1 + pick(writer, 4)));
    ir_jump(builder, header);
    ir_begin_block(builder, end);
    mix_in(writer, get(writer, counter));
}

static void write_goto(Writer *writer)
{
    IrBuilder *builder = &writer->builder;
    if (writer->placed_labels < LABELS && pick(writer, 2)) {
        fall_into(writer, writer->labels[writer->placed_labels++]);
        return;
    }
    set(writer, FUEL, ir_binary_const(builder, IR_SUB, get(writer, FUEL), 1));
    IrValue has_fuel = ir_binary(builder, IR_SLT, number(writer, 0), get(writer, FUEL));
    IrValue test = ir_binary(builder, IR_AND, has_fuel, condition(writer));
    leave_if(writer, test, writer->labels[pick(writer, LABELS)]);
}

static void write_call(Writer *writer)
{
    IrValue args[] = {writer->objects[0].address, writer->objects[1].address,
                      writer->objects[2].address, operand(writer)};
    IrValue results[2];
    ir_call(&writer->builder, pick(writer, writer->callee_count), args, results);
    set(writer, pick(writer, VALUES), results[0]);
    mix_in(writer, results[1]);
}

static void fill_object(Writer *writer, const Object *object)
{
    const IrInst *address = ir_inst(writer->function, object->address);
    if (address->op == IR_SLOT)
        ir_marker(&writer->builder, IR_FORGET, address->index);
    IrPointer start = {object->address, object->space, 8, false};
    for (uint32_t at = 0; at < object->size; at += 4)
        ir_store(&writer->builder, ir_pointer_plus(&writer->builder, start, at), 1,
                 &(IrValue){operand(writer)});
}

static void write_statement(Writer *writer)
{
    unsigned kind = pick(writer, 20);
    if (kind < 5 && writer->depth < MAX_DEPTH) {
        writer->depth++;
        (kind < 2 ? write_if : kind == 2 ? write_flag_test : write_loop)(writer);
        writer->depth--;
    } else if (kind < 11) {
        write_accesses(writer);
    } else if (kind < 13 && writer->on_break) {
        leave_if(writer, condition(writer), kind == 11 ? writer->on_break : writer->on_continue);
    } else if (kind == 13 && writer->depth) {
        leave_if(writer, condition(writer), writer->exit);
    } else if (kind < 15 && writer->callee_count) {
        write_call(writer);
    } else if (kind < 17 && writer->has_gotos) {
        write_goto(writer);
    } else if (!pick(writer, 12)) {
        fill_object(writer, &writer->objects[2]);
    } else if (!pick(writer, 12)) {
        write_wide_loop(writer);
    } else if (!pick(writer, 15)) {
        IrPointer first = {writer->objects[0].address, IR_SPACE_GLOBAL, 4, false};
        mix_in(writer, ir_atomic(&writer->builder, IR_ATOMIC_ADD, first, operand(writer), 0));
    } else {
        IrValue value = pick(writer, 4) ? expression(writer) : operand(writer);
        set(writer, pick(writer, VALUES), value);
    }
}

static void write_statements(Writer *writer, unsigned most)
{
    for (unsigned count = pick(writer, most + 1); count--;)
        write_statement(writer);
}

static void add_object(Writer *writer, IrValue address, IrSpace space, uint32_t size)
{
    writer->objects[writer->object_count++] = (Object){address, space, size, !pick(writer, 3)};
}

static void add_filled_object(Writer *writer, IrValue address, IrSpace space, uint32_t size)
{
    add_object(writer, address, space, size);
    fill_object(writer, &writer->objects[writer->object_count - 1]);
}

static void add_objects(Writer *writer)
{
    IrFunction *function = writer->function;
    const IrValue *params = function->params.items;
    add_object(writer, params[0], IR_SPACE_GLOBAL, 32);
    add_object(writer, params[1], IR_SPACE_GLOBAL, 32);
    if (!function->kernel)
        add_object(writer, params[2], IR_SPACE_PRIVATE, 16);
    for (unsigned i = !function->kernel + pick(writer, 2); i < 2; i++) {
        IrSlot slot = {.name = "v", .size = 16u << pick(writer, 3), .align = 8};
        add_filled_object(writer, ir_slot_address(function, ir_add_slot(function, slot)),
                          IR_SPACE_PRIVATE, slot.size);
    }
    add_object(writer, ir_global_address(function, 0), IR_SPACE_CONSTANT, TABLE_BYTES);
    if (function->kernel) {
        add_object(writer, params[2], IR_SPACE_GLOBAL, 32);
        add_filled_object(writer, ir_global_address(function, 1), IR_SPACE_LOCAL, 16);
    }
}

static void write_body(IrFunction *function, uint64_t *random, unsigned callee_count)
{
    Writer writer = {.function = function,
                     .builder = ir_builder(function, function->arena, false),
                     .variables = ir_variables_create(function, function->arena),
                     .callee_count = callee_count};
    writer.random = random;
    ir_begin_block(&writer.builder, new_block(&writer));
    ir_variables_add(writer.variables, IR_B32, FUEL + 1);
    for (IrVariable variable = 0; variable <= FUEL; variable++)
        set(&writer, variable,
            variable < 2 ? function->params.items[3] : number(&writer, variable));
    add_objects(&writer);
    writer.has_gotos = !pick(&writer, 4);
    writer.exit = new_block(&writer);
    for (unsigned i = 0; i < LABELS; i++)
        writer.labels[i] = new_block(&writer);
    fall_into(&writer, new_block(&writer));
    write_statements(&writer, function->kernel ? 24 : 8);
    while (writer.placed_labels < LABELS)
        fall_into(&writer, writer.labels[writer.placed_labels++]);
    fall_into(&writer, writer.exit);

    IrValue values[VALUES];
    for (IrVariable variable = 0; variable < VALUES; variable++)
        values[variable] = get(&writer, variable);
    IrPointer out = {function->params.items[0], IR_SPACE_GLOBAL, 4, false};
    if (function->kernel)
        ir_store(&writer.builder, ir_pointer_plus(&writer.builder, out, 64), VALUES, values);
    ir_return(&writer.builder, values);
    ir_variables_finish(writer.variables);
    ir_sort_blocks(function);
}

IrModule *random_module(Job *job, uint64_t seed)
{
    IrModule *module = parse_text(
        job, HEADER "global @table constant size=64 align=8 {\n \"0102030405060708090a0b0c0d\"\n}\n"
                    "global @shared local size=16 align=8\n"
                    "function @f(b64 %a, b64 %b, b32 %p, b32 %n) b32x2\n"
                    "function @g(b64 %a, b64 %b, b32 %p, b32 %n) b32x2\n" KERNEL_HEAD
                    " {\nentry:\n return\n}\n");
    for (uint32_t i = 0; i < module->functions.count; i++) {
        module->functions.items[i]->blocks.count = IR_ENTRY_BLOCK;
        write_body(module->functions.items[i], &seed, i);
    }
    return module;
}
