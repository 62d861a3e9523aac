/* Programs from SPIR-V. The module is read when the program is built, so its faults go to the log.
 */
#include "opencl/program.h"

#include "front/spirv/spirv.h"

#include <stdlib.h>

cl_program clCreateProgramWithIL(cl_context context, const void *il, size_t length,
                                 cl_int *status_out)
{
    if (!object_is(context, OBJECT_CONTEXT))
        return not_created(CL_INVALID_CONTEXT, status_out);
    if (!il || !spirv_is_module(il, length))
        return not_created(CL_INVALID_VALUE, status_out);
    cl_program program = program_with_input(context, PROGRAM_FROM_IL, length, status_out);
    if (program)
        memcpy(program->input, il, length);
    return program;
}

typedef struct Question {
    cl_program program;
    uint32_t id, size;
} Question;

static void find_size(Job *job, void *data)
{
    Question *question = data;
    question->size = spirv_specialisation_size(job, question->program->input,
                                               question->program->input_size, question->id);
}

/* Needs the context's lock. */
static cl_int specialise(cl_program program, Specialisation given)
{
    if (program->is_building)
        return CL_INVALID_OPERATION;
    uint32_t position = 0, count = program->specialisation_count;
    while (position < count && program->specialisations[position].id != given.id)
        position++;
    Specialisation *all = realloc(program->specialisations, (count + 1) * sizeof *all);
    if (!all)
        return CL_OUT_OF_HOST_MEMORY;
    all[position] = given;
    program->specialisations = all;
    program->specialisation_count = MAX(count, position + 1);
    return CL_SUCCESS;
}

cl_int clSetProgramSpecializationConstant(cl_program program, cl_uint id, size_t size,
                                          const void *value)
{
    if (!object_is(program, OBJECT_PROGRAM) || program->origin != PROGRAM_FROM_IL)
        return CL_INVALID_PROGRAM;
    Question question = {.program = program, .id = id};
    Job job;
    job_init(&job);
    job_run(&job, find_size, &question);
    cl_int if_absent = job.out_of_memory ? CL_OUT_OF_HOST_MEMORY : CL_INVALID_SPEC_ID;
    job_release(&job);
    if (!question.size)
        return if_absent;
    if (!value || size != question.size)
        return CL_INVALID_VALUE;
    Specialisation given = {.id = id};
    memcpy(&given.bits, value, size);
    context_lock(program->context);
    cl_int status = specialise(program, given);
    context_unlock(program->context);
    return status;
}
