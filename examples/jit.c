/* A JIT's loop: each line of standard input is an expression in x, and becomes a kernel. The
 * expression reaches the compiler as an include from memory, so an error gives its own column.
 *
 *   cc jit.c $(pkg-config --cflags --libs cruller) -o jit
 *   echo 'exp(-x * x)' | ./jit --target=gfx900
 */
#include <cruller.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char source[] = "kernel void map(global const float *in, global float *out)\n"
                             "{\n"
                             "    float x = in[get_global_id(0)];\n"
                             "    out[get_global_id(0)] =\n"
                             "#include \"expression\"\n"
                             "    ;\n"
                             "}\n";

static const void *read_include(void *expression, const char *path, size_t *size)
{
    *size = strlen(expression);
    return strcmp(path, "expression") == 0 ? expression : NULL;
}

static void show_diagnostics(const CrullerResult *result)
{
    const CrullerRecord *diagnostic;
    for (size_t index = 0; (diagnostic = cruller_result_diagnostic(result, index)); index++) {
        const char *file = cruller_record_text(diagnostic, "file");
        if (file && strcmp(file, "expression") == 0)
            printf("column %" PRId64 ": ", cruller_record_number(diagnostic, "column"));
        printf("%s: %s\n", cruller_record_text(diagnostic, "severity"),
               cruller_record_text(diagnostic, "message"));
    }
}

static void show_kernel(const CrullerRecord *kernel, size_t binary_size)
{
    const CrullerRecord *argument;
    printf("%s(", cruller_record_text(kernel, "name"));
    for (size_t index = 0; (argument = cruller_kernel_argument(kernel, index)); index++)
        printf("%s%s %s", index ? ", " : "", cruller_record_text(argument, "type"),
               cruller_record_text(argument, "name"));
    printf(") for %s: %" PRId64 " instructions, a binary of %zu bytes\n",
           cruller_record_text(kernel, "target"), cruller_record_number(kernel, "instructions"),
           binary_size);
}

int main(int argc, char **argv)
{
    const char *const *options = (const char *const *)argv + (argc > 0);
    int status = 0;
    for (char line[4096]; fgets(line, sizeof line, stdin);) {
        CrullerResult *result = cruller_compile_with_includes("map.cl", source, strlen(source),
                                                              options, read_include, line);
        show_diagnostics(result);
        size_t size;
        /* load_hip.c and load_opencl.c go on from here to run the binary. */
        if (cruller_result_output(result, &size))
            show_kernel(cruller_result_kernel(result, 0), size);
        else
            status = 1;
        cruller_result_free(result);
    }
    return status;
}
