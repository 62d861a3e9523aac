/* time_shader MODULE ROUNDS: compiles a compute shader in this process, with Cruller and with the
 * first Vulkan device's driver in turn. Prints each round's CPU time, and the driver's statistics.
 */
#include "cruller.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <vulkan/vulkan.h>

enum {
    BUFFERS = 3,
    PUSHED_BYTES = 8,
    MOST_STATISTICS = 64,
    MOST_WORDS = 1 << 20,
};

#define INFO(name) .sType = VK_STRUCTURE_TYPE_##name
#define MUST(call) require((call) == VK_SUCCESS, #call)

static void require(int holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "time_shader: failed: %s\n", what);
    exit(1);
}

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static VkDevice open_device(void)
{
    VkApplicationInfo application = {INFO(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo wanted = {INFO(INSTANCE_CREATE_INFO), .pApplicationInfo = &application};
    VkInstance instance;
    MUST(vkCreateInstance(&wanted, NULL, &instance));
    uint32_t count = 1;
    VkPhysicalDevice chip;
    require(vkEnumeratePhysicalDevices(instance, &count, &chip) >= 0 && count, "finding a device");

    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR feature = {
        INFO(PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR),
        .pipelineExecutableInfo = VK_TRUE};
    VkDeviceQueueCreateInfo queue = {INFO(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    const char *extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
    VkDeviceCreateInfo info = {INFO(DEVICE_CREATE_INFO),   .pNext = &feature,
                               .queueCreateInfoCount = 1,  .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = 1, .ppEnabledExtensionNames = &extension};
    VkDevice device;
    MUST(vkCreateDevice(chip, &info, NULL, &device));
    return device;
}

static VkPipelineLayout common_layout(VkDevice device)
{
    VkDescriptorSetLayoutBinding bindings[BUFFERS];
    for (uint32_t i = 0; i < BUFFERS; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                     VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayoutCreateInfo set_info = {INFO(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                                .bindingCount = BUFFERS, .pBindings = bindings};
    VkDescriptorSetLayout set;
    MUST(vkCreateDescriptorSetLayout(device, &set_info, NULL, &set));
    VkPushConstantRange pushed = {VK_SHADER_STAGE_COMPUTE_BIT, 0, PUSHED_BYTES};
    VkPipelineLayoutCreateInfo info = {INFO(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1,
                                       .pSetLayouts = &set, .pushConstantRangeCount = 1,
                                       .pPushConstantRanges = &pushed};
    VkPipelineLayout layout;
    MUST(vkCreatePipelineLayout(device, &info, NULL, &layout));
    return layout;
}

static void print_statistics(VkDevice device, VkComputePipelineCreateInfo info)
{
    info.flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    VkPipelineExecutableInfoKHR executable = {INFO(PIPELINE_EXECUTABLE_INFO_KHR)};
    MUST(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &executable.pipeline));
    VkPipelineExecutableStatisticKHR all[MOST_STATISTICS];
    for (uint32_t i = 0; i < MOST_STATISTICS; i++)
        all[i] = (VkPipelineExecutableStatisticKHR){INFO(PIPELINE_EXECUTABLE_STATISTIC_KHR)};
    uint32_t count = MOST_STATISTICS;
    PFN_vkGetPipelineExecutableStatisticsKHR get =
        (PFN_vkGetPipelineExecutableStatisticsKHR)vkGetDeviceProcAddr(
            device, "vkGetPipelineExecutableStatisticsKHR");
    MUST(get(device, &executable, &count, all));
    for (uint32_t i = 0; i < count; i++)
        printf("%s: %ju\n", all[i].name, (uintmax_t)all[i].value.u64);
}

static void time_both(VkDevice device, const VkComputePipelineCreateInfo *info,
                      const VkShaderModuleCreateInfo *code)
{
    double start = cpu_seconds();
    CrullerResult *ours =
        cruller_compile(NULL, code->pCode, code->codeSize, (const char *[]){"-j1", NULL});
    require(cruller_result_status(ours) == CRULLER_SUCCESS, cruller_result_log(ours));
    double middle = cpu_seconds();
    VkPipeline theirs;
    MUST(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, info, NULL, &theirs));
    printf("ours: %.9f\ntheirs: %.9f\n", middle - start, cpu_seconds() - middle);
    cruller_result_free(ours);
    vkDestroyPipeline(device, theirs, NULL);
}

int main(int argc, char **argv)
{
    static uint32_t words[MOST_WORDS];
    FILE *file = argc == 3 ? fopen(argv[1], "rb") : NULL;
    require(file != NULL, "opening the module; usage: time_shader MODULE ROUNDS");
    VkShaderModuleCreateInfo code = {INFO(SHADER_MODULE_CREATE_INFO), .pCode = words,
                                     .codeSize = fread(words, 1, sizeof words, file)};
    require(feof(file) && !fclose(file), "reading the whole module");

    VkDevice device = open_device();
    VkComputePipelineCreateInfo info = {INFO(COMPUTE_PIPELINE_CREATE_INFO),
                                        .stage = {INFO(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                  .pName = "main"},
                                        .layout = common_layout(device)};
    MUST(vkCreateShaderModule(device, &code, NULL, &info.stage.module));
    for (long round = strtol(argv[2], NULL, 10); round > 0; round--)
        time_both(device, &info, &code);
    print_statistics(device, info);
    return 0;
}
