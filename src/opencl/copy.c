/* Reads, writes and copies. Each is a copy of a box of bytes; a plain range is a box of one row. */
#include "opencl/buffer.h"

/* One end of a copy, as the application gives it. */
typedef struct Side {
    cl_mem buffer;
    const void *host; /* if there is no buffer */
    const size_t *origin;
    size_t row_pitch, slice_pitch;
} Side;

typedef struct Box {
    char *start;
    size_t row_pitch, slice_pitch, extent;
} Box;

typedef struct CopyTask {
    Task task;
    Box to, from;
    size_t region[3];
} CopyTask;

static char *row_start(const Box *box, const size_t region[3], size_t row)
{
    return box->start + row / region[1] * box->slice_pitch + row % region[1] * box->row_pitch;
}

static cl_int copy_rows(Task *task)
{
    const CopyTask *copy = (const CopyTask *)task;
    const size_t *region = copy->region;
    for (size_t row = 0; row < region[1] * region[2]; row++)
        memmove(row_start(&copy->to, region, row), row_start(&copy->from, region, row), region[0]);
    return CL_COMPLETE;
}

/* False if it overflows. */
static bool offset_in_box(const Box *box, size_t x, size_t y, size_t z, size_t *offset)
{
    return !__builtin_mul_overflow(y, box->row_pitch, &y) &&
           !__builtin_mul_overflow(z, box->slice_pitch, &z) &&
           !__builtin_add_overflow(x, y, offset) && !__builtin_add_overflow(*offset, z, offset);
}

/* False if the pitches don't suit the region, or the box leaves its buffer. */
static bool place_box(Box *box, const Side *side, const size_t region[3])
{
    size_t least_slice, offset;
    box->row_pitch = side->row_pitch ? side->row_pitch : region[0];
    if (!side->origin || (!side->buffer && !side->host) || box->row_pitch < region[0] ||
        __builtin_mul_overflow(box->row_pitch, region[1], &least_slice))
        return false;
    box->slice_pitch = side->slice_pitch ? side->slice_pitch : least_slice;
    if (box->slice_pitch < least_slice || (box->row_pitch && box->slice_pitch % box->row_pitch) ||
        !offset_in_box(box, side->origin[0], side->origin[1], side->origin[2], &offset) ||
        !offset_in_box(box, region[0], region[1] - 1, region[2] - 1, &box->extent) ||
        (side->buffer && !buffer_has_range(side->buffer, offset, box->extent)))
        return false;
    box->start = (side->buffer ? side->buffer->bytes : (char *)side->host) + offset;
    return true;
}

/* Both boxes' rows lie in rising order, so they can be walked together. */
static bool boxes_overlap(const Box *one, const Box *other, const size_t region[3])
{
    size_t rows = region[1] * region[2];
    for (size_t row = 0, other_row = 0; row < rows && other_row < rows;) {
        const char *start = row_start(one, region, row);
        const char *other_start = row_start(other, region, other_row);
        if (start + region[0] <= other_start)
            row++;
        else if (other_start + region[0] <= start)
            other_row++;
        else
            return true;
    }
    return false;
}

static cl_mem whole_of(cl_mem buffer)
{
    return buffer->parent ? buffer->parent : buffer;
}

static cl_int submit_copy(const Submission *submission, Side to, Side from, const size_t region[3])
{
    Box to_box, from_box;
    if (!place_box(&to_box, &to, region) || !place_box(&from_box, &from, region))
        return CL_INVALID_VALUE;
    if (to.buffer == from.buffer && to_box.row_pitch != from_box.row_pitch &&
        to_box.slice_pitch != from_box.slice_pitch)
        return CL_INVALID_VALUE;
    if (to.buffer && from.buffer && whole_of(to.buffer) == whole_of(from.buffer) &&
        boxes_overlap(&to_box, &from_box, region))
        return CL_MEM_COPY_OVERLAP;
    if ((!to.buffer && !host_may_read(from.buffer)) || (!from.buffer && !host_may_write(to.buffer)))
        return CL_INVALID_OPERATION;
    CopyTask *copy = task_create(submission, copy_rows, sizeof *copy, 2);
    if (!copy)
        return CL_OUT_OF_HOST_MEMORY;
    copy->to = to_box;
    copy->from = from_box;
    memcpy(copy->region, region, sizeof copy->region);
    if (to.buffer)
        task_hold(&copy->task, to.buffer);
    if (from.buffer)
        task_hold(&copy->task, from.buffer);
    return task_submit(submission, &copy->task);
}

/* Only a plain read or write may be of no bytes. */
static cl_int enqueue_copy(const Submission *submission, Side to, Side from, const size_t *region)
{
    cl_command_type type = submission->type;
    bool is_read = type == CL_COMMAND_READ_BUFFER || type == CL_COMMAND_READ_BUFFER_RECT;
    bool is_write = type == CL_COMMAND_WRITE_BUFFER || type == CL_COMMAND_WRITE_BUFFER_RECT;
    bool may_be_empty = type == CL_COMMAND_READ_BUFFER || type == CL_COMMAND_WRITE_BUFFER;
    cl_int status = is_read ? CL_SUCCESS : buffer_check_use(submission, to.buffer);
    if (status == CL_SUCCESS && !is_write)
        status = buffer_check_use(submission, from.buffer);
    if (status != CL_SUCCESS)
        return status;
    if (!region || (!region[0] && !may_be_empty) || !region[1] || !region[2])
        return CL_INVALID_VALUE;
    return submit_copy(submission, to, from, region);
}

#define BUFFER_AT(of, offset) ((Side){.buffer = (of), .origin = (size_t[3]){offset}})
#define HOST_AT(pointer) ((Side){.host = (pointer), .origin = (size_t[3]){0}})
#define ONE_ROW(size) ((size_t[3]){size, 1, 1})

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t size, void *host, cl_uint wait_count, const cl_event *waits,
                           cl_event *event)
{
    Submission submission = {queue, CL_COMMAND_READ_BUFFER, wait_count, waits, event, blocks};
    return enqueue_copy(&submission, HOST_AT(host), BUFFER_AT(buffer, offset), ONE_ROW(size));
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t size, const void *host, cl_uint wait_count,
                            const cl_event *waits, cl_event *event)
{
    Submission submission = {queue, CL_COMMAND_WRITE_BUFFER, wait_count, waits, event, blocks};
    return enqueue_copy(&submission, BUFFER_AT(buffer, offset), HOST_AT(host), ONE_ROW(size));
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t size, cl_uint wait_count, const cl_event *waits,
                           cl_event *event)
{
    Submission submission = {queue, CL_COMMAND_COPY_BUFFER, wait_count, waits, event, false};
    return enqueue_copy(&submission, BUFFER_AT(to, to_offset), BUFFER_AT(from, from_offset),
                        ONE_ROW(size));
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                               const size_t *origin, const size_t *host_origin,
                               const size_t *region, size_t row_pitch, size_t slice_pitch,
                               size_t host_row_pitch, size_t host_slice_pitch, void *host,
                               cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return enqueue_copy(
        &(Submission){queue, CL_COMMAND_READ_BUFFER_RECT, wait_count, waits, event, blocks},
        (Side){NULL, host, host_origin, host_row_pitch, host_slice_pitch},
        (Side){buffer, NULL, origin, row_pitch, slice_pitch}, region);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                const size_t *origin, const size_t *host_origin,
                                const size_t *region, size_t row_pitch, size_t slice_pitch,
                                size_t host_row_pitch, size_t host_slice_pitch, const void *host,
                                cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return enqueue_copy(
        &(Submission){queue, CL_COMMAND_WRITE_BUFFER_RECT, wait_count, waits, event, blocks},
        (Side){buffer, NULL, origin, row_pitch, slice_pitch},
        (Side){NULL, host, host_origin, host_row_pitch, host_slice_pitch}, region);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to,
                               const size_t *from_origin, const size_t *to_origin,
                               const size_t *region, size_t from_row_pitch, size_t from_slice_pitch,
                               size_t to_row_pitch, size_t to_slice_pitch, cl_uint wait_count,
                               const cl_event *waits, cl_event *event)
{
    return enqueue_copy(
        &(Submission){queue, CL_COMMAND_COPY_BUFFER_RECT, wait_count, waits, event, false},
        (Side){to, NULL, to_origin, to_row_pitch, to_slice_pitch},
        (Side){from, NULL, from_origin, from_row_pitch, from_slice_pitch}, region);
}
