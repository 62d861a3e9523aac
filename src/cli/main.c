/* The cruller executable: picks a subcommand by the first word. */
#include "cli/command.h"
#include "cruller.h"

#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static const struct {
        char name[8];
        int (*run)(int argc, char **argv);
    } subcommands[] = {
        {"diff", diff_command},     {"explain", explain_command}, {"report", report_command},
        {"disasm", disasm_command}, {"exec", exec_command},       {"run", run_command},
        {"stats", stats_command},   {"targets", targets_command},
    };
    const char *first = argc > 1 ? argv[1] : "";
    if (!strcmp(first, "--version")) {
        printf("cruller %s\n", cruller_version());
        if (!fflush(stdout) && !ferror(stdout))
            return EXIT_DONE;
        perror("error: cannot write '<stdout>'");
        return EXIT_BAD_INPUT;
    }
    for (size_t index = 0; index < COUNT_OF(subcommands); index++)
        if (!strcmp(first, subcommands[index].name))
            return subcommands[index].run(argc - 1, argv + 1);
    if (*first && !strpbrk(first, "-./") && access(first, F_OK)) {
        fprintf(stderr, "error: '%s' is neither a subcommand nor a file\nTry 'cruller --help'.\n",
                first);
        return EXIT_BAD_USAGE;
    }
    argv[0] = "";
    return compile_command(argc, argv);
}
