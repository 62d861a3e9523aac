/* Runs one work-item's steps. */
#include "ir/interpreter/interpreter.h"

#include "ir/evaluate.h"
#include "ir/printf.h"
#include "ir/text.h"

#include <inttypes.h>

void interpreter_fault(const Interpreter *interpreter, const WorkItem *item, const char *format,
                       ...)
{
    const Program *program = &interpreter->program;
    Origin origin = program->origins.items[item->next];
    const IrFunction *function = origin.routine->original;
    Buffer text = {.arena = program->arena};
    buffer_printf(&text, "kernel '%s', work-item ", program->kernel.original->name);
    for (unsigned i = 0; i < 3; i++) {
        const uint64_t *system = item->registers + i;
        buffer_printf(&text, "%c%" PRIu64, i ? ',' : '(',
                      system[IR_GROUP_ID] * system[IR_LOCAL_SIZE] + system[IR_LOCAL_ID] +
                          system[IR_GLOBAL_OFFSET]);
    }
    buffer_puts(&text, "), at '");
    ir_print_inst(&text, function, origin.value);
    buffer_printf(&text, "' in %s: ", function->name);
    va_list args;
    va_start(args, format);
    buffer_vprintf(&text, format, args);
    va_end(args);
    job_fail(interpreter->job, ir_inst(function, origin.value)->loc, "%s", buffer_string(&text));
}

/* Fixed sizes let the usual copies be single moves. */
static void copy_component(void *to, const void *from, unsigned size)
{
    if (size == 4)
        memcpy(to, from, 4);
    else if (size == 1)
        memcpy(to, from, 1);
    else
        memcpy(to, from, size);
}

static uint64_t atomic_result(const Step *step, uint64_t old, uint64_t operand, uint64_t expected)
{
    static const uint8_t operations[] = {IR_ADD,  IR_SUB,  IR_AND,  IR_OR,  IR_XOR,
                                         IR_UMIN, IR_UMAX, IR_SMIN, IR_SMAX};
    if (step->access.atomic < IR_ATOMIC_XCHG)
        return ir_evaluate(operations[step->access.atomic], step->type, step->type,
                           (uint64_t[IR_INLINE_ARGS]){old, operand});
    return step->access.atomic == IR_ATOMIC_XCHG || old == expected ? operand : old;
}

static void access_memory(const Interpreter *interpreter, const WorkItem *item, const Step *step)
{
    uint64_t *registers = item->registers;
    uint8_t *bytes = memory_reach(interpreter, item, step);
    unsigned size = ir_type_bytes(step->type);
    for (unsigned i = 0; i < step->width; i++, bytes += size) {
        uint64_t value = 0;
        if (step->op == IR_STORE) {
            value = registers[step->args[1] + i];
        } else {
            copy_component(&value, bytes, size);
            registers[step->result + i] = value;
        }
        if (step->op == IR_ATOMIC)
            value = atomic_result(step, value, registers[step->args[1]], registers[step->args[2]]);
        if (step->op != IR_LOAD)
            copy_component(bytes, &value, size);
    }
}

static void forget(const Interpreter *interpreter, const WorkItem *item, const Step *step)
{
    const Region *slot =
        &interpreter->program.origins.items[item->next].routine->slots[step->index];
    memset(item->private_bytes + slot->offset, GARBAGE_BYTE, slot->size);
}

static uint32_t print(Interpreter *interpreter, const WorkItem *item, const Step *step)
{
    Buffer *out = interpreter->launch->printed;
    interpreter->unwanted.size = 0;
    bool printed = ir_format_printf(out ? out : &interpreter->unwanted,
                                    &interpreter->program.module->formats.items[step->index],
                                    item->registers + step->args[0]);
    return printed ? 0 : UINT32_MAX;
}

/* Returns the next step, or 0 at the kernel's end, as nothing jumps or returns to step 0. */
static uint32_t leave_block(const Interpreter *interpreter, WorkItem *item, const Step *step)
{
    item->executed += step->index;
    if (item->executed > interpreter->instruction_limit)
        interpreter_fault(interpreter, item, "stopped at the limit of %" PRIu64 " instructions",
                          interpreter->instruction_limit);
    uint64_t argument = item->registers[step->args[0]];
    if (step->op == IR_RETURN)
        return argument;
    return step->args[step->op == IR_JUMP || argument ? 1 : 2];
}

bool work_item_run(Interpreter *interpreter, WorkItem *item)
{
    const Step *steps = interpreter->program.steps.items;
    uint64_t *registers = item->registers;
    for (uint32_t next = item->next;;) {
        item->next = next;
        const Step *step = &steps[next++];
        uint64_t *result = &registers[step->result];
        uint64_t a = registers[step->args[0]];
        switch (step->op) {
        case IR_ZEXT:
            *result = a;
            break;
        case IR_TO_GENERIC:
            *result = memory_to_generic(step->index, a);
            break;
        case IR_FROM_GENERIC:
            *result = memory_from_generic(step->index, a);
            break;
        case IR_LOAD:
        case IR_STORE:
            access_memory(interpreter, item, step);
            break;
        case IR_ATOMIC:
            access_memory(interpreter, item, step);
            /* It may be spinning on a lock whose holder waits at a fence. */
            if (step->access.atomic >= IR_ATOMIC_XCHG)
                return true;
            break;
        case IR_FORGET:
            forget(interpreter, item, step);
            break;
        case IR_PRINTF:
            *result = print(interpreter, item, step);
            break;
        case IR_CALL:
            *result = next;
            next = step->index;
            break;
        case IR_JUMP:
        case IR_BRANCH:
        case IR_RETURN:
            next = leave_block(interpreter, item, step);
            if (!next)
                return false;
            break;
        case IR_FENCE:
        case IR_BARRIER:
        case IR_BALLOT:
        case IR_SHUFFLE:
        case IR_FIRST_LANE:
            return true;
        default:
            *result =
                ir_evaluate(step->op, step->type, step->source,
                            (uint64_t[]){a, registers[step->args[1]], registers[step->args[2]]});
        }
    }
}
