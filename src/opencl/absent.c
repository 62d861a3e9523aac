/* The optional features that no device has. The loader calls through the table without looking, so
 * each needs a function, which gives the error that the specification names. */
#include "opencl/object.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

/* Images and samplers. */

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                     const cl_image_desc *image_desc, void *host_ptr, cl_int *status_out)
{
    return not_created(CL_INVALID_OPERATION, status_out);
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                       size_t image_width, size_t image_height, size_t image_row_pitch,
                       void *host_ptr, cl_int *status_out)
{
    return not_created(CL_INVALID_OPERATION, status_out);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                       size_t image_width, size_t image_height, size_t image_depth,
                       size_t image_row_pitch, size_t image_slice_pitch, void *host_ptr,
                       cl_int *status_out)
{
    return not_created(CL_INVALID_OPERATION, status_out);
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties,
                                   cl_mem_flags flags, const cl_image_format *image_format,
                                   const cl_image_desc *image_desc, void *host_ptr,
                                   cl_int *status_out)
{
    return not_created(CL_INVALID_OPERATION, status_out);
}

cl_sampler clCreateSampler(cl_context context, cl_bool normalized_coords,
                           cl_addressing_mode addressing_mode, cl_filter_mode filter_mode,
                           cl_int *status_out)
{
    return not_created(CL_INVALID_OPERATION, status_out);
}

cl_sampler clCreateSamplerWithProperties(cl_context context,
                                         const cl_sampler_properties *sampler_properties,
                                         cl_int *status_out)
{
    return not_created(CL_INVALID_OPERATION, status_out);
}

cl_int clGetImageInfo(cl_mem image, cl_image_info name, size_t room, void *value, size_t *size)
{
    return CL_INVALID_MEM_OBJECT;
}

cl_int clRetainSampler(cl_sampler sampler)
{
    return CL_INVALID_SAMPLER;
}

cl_int clReleaseSampler(cl_sampler sampler)
{
    return CL_INVALID_SAMPLER;
}

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info name, size_t room, void *value,
                        size_t *size)
{
    return CL_INVALID_SAMPLER;
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking_read,
                          const size_t *origin, const size_t *region, size_t row_pitch,
                          size_t slice_pitch, void *ptr, cl_uint wait_count, const cl_event *waits,
                          cl_event *event)
{
    return CL_INVALID_OPERATION;
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking_write,
                           const size_t *origin, const size_t *region, size_t input_row_pitch,
                           size_t input_slice_pitch, const void *ptr, cl_uint wait_count,
                           const cl_event *waits, cl_event *event)
{
    return CL_INVALID_OPERATION;
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem src_image, cl_mem dst_image,
                          const size_t *src_origin, const size_t *dst_origin, const size_t *region,
                          cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return CL_INVALID_OPERATION;
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem src_image, cl_mem dst_buffer,
                                  const size_t *src_origin, const size_t *region, size_t dst_offset,
                                  cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return CL_INVALID_OPERATION;
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem src_buffer, cl_mem dst_image,
                                  size_t src_offset, const size_t *dst_origin, const size_t *region,
                                  cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return CL_INVALID_OPERATION;
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *fill_color,
                          const size_t *origin, const size_t *region, cl_uint wait_count,
                          const cl_event *waits, cl_event *event)
{
    return CL_INVALID_OPERATION;
}

void *clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking_map,
                        cl_map_flags map_flags, const size_t *origin, const size_t *region,
                        size_t *image_row_pitch, size_t *image_slice_pitch, cl_uint wait_count,
                        const cl_event *waits, cl_event *event, cl_int *status_out)
{
    return not_created(CL_INVALID_OPERATION, status_out);
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags,
                                  cl_mem_object_type image_type, cl_uint num_entries,
                                  cl_image_format *image_formats, cl_uint *num_image_formats)
{
    if (num_image_formats)
        *num_image_formats = 0;
    return CL_SUCCESS;
}

/* Shared virtual memory. */

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint num_svm_pointers, void *svm_pointers[],
                        void (*pfn_free_func)(cl_command_queue queue, cl_uint num_svm_pointers,
                                              void *svm_pointers[], void *user_data),
                        void *user_data, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return CL_INVALID_OPERATION;
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking_copy, void *dst_ptr,
                          const void *src_ptr, size_t size, cl_uint wait_count,
                          const cl_event *waits, cl_event *event)
{
    return CL_INVALID_OPERATION;
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void *svm_ptr, const void *pattern,
                           size_t pattern_size, size_t size, cl_uint wait_count,
                           const cl_event *waits, cl_event *event)
{
    return CL_INVALID_OPERATION;
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking_map, cl_map_flags flags,
                       void *svm_ptr, size_t size, cl_uint wait_count, const cl_event *waits,
                       cl_event *event)
{
    return CL_INVALID_OPERATION;
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void *svm_ptr, cl_uint wait_count,
                         const cl_event *waits, cl_event *event)
{
    return CL_INVALID_OPERATION;
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint num_svm_pointers,
                              const void **svm_pointers, const size_t *sizes,
                              cl_mem_migration_flags flags, cl_uint wait_count,
                              const cl_event *waits, cl_event *event)
{
    return CL_INVALID_OPERATION;
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint arg_index, const void *arg_value)
{
    return CL_INVALID_OPERATION;
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t room,
                           const void *value)
{
    return CL_INVALID_OPERATION;
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    return NULL;
}

void clSVMFree(cl_context context, void *svm_pointer)
{
}

/* The rest. */

cl_mem clCreatePipe(cl_context context, cl_mem_flags flags, cl_uint pipe_packet_size,
                    cl_uint pipe_max_packets, const cl_pipe_properties *properties,
                    cl_int *status_out)
{
    return not_created(CL_INVALID_OPERATION, status_out);
}

cl_int clGetPipeInfo(cl_mem pipe, cl_pipe_info name, size_t room, void *value, size_t *size)
{
    return CL_INVALID_MEM_OBJECT;
}

cl_int clCreateSubDevices(cl_device_id in_device, const cl_device_partition_property *properties,
                          cl_uint num_devices, cl_device_id *out_devices, cl_uint *num_devices_ret)
{
    return CL_INVALID_VALUE;
}

cl_int clEnqueueNativeKernel(cl_command_queue queue, void (*user_func)(void *), void *args,
                             size_t cb_args, cl_uint num_mem_objects, const cl_mem *mem_list,
                             const void **args_mem_loc, cl_uint wait_count, const cl_event *waits,
                             cl_event *event)
{
    return CL_INVALID_OPERATION;
}

cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue queue)
{
    return CL_INVALID_OPERATION;
}

cl_int clSetCommandQueueProperty(cl_command_queue queue, cl_command_queue_properties properties,
                                 cl_bool enable, cl_command_queue_properties *old_properties)
{
    return CL_INVALID_OPERATION;
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *device_timestamp,
                               cl_ulong *host_timestamp)
{
    return CL_INVALID_OPERATION;
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong *host_timestamp)
{
    return CL_INVALID_OPERATION;
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint num_devices,
                                             const cl_device_id *device_list,
                                             const char *kernel_names, cl_int *status_out)
{
    return not_created(CL_INVALID_VALUE, status_out);
}

cl_int clSetProgramReleaseCallback(cl_program program,
                                   void (*pfn_notify)(cl_program program, void *user_data),
                                   void *user_data)
{
    return CL_INVALID_OPERATION;
}

/* NOLINTEND(misc-unused-parameters) */
