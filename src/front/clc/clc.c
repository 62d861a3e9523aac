/* The front end's entry points: parse and check the whole program, then lower what is needed. */
#include "front/clc/clc.h"

#include "front/clc/lower/lower.h"
#include "front/clc/parse/parser.h"

IrModule *clc_compile(Job *job, const ClcInput *input)
{
    Arena *tree = arena_create(job);
    IrModule *module = lower_program(input, parse_program(tree, input));
    arena_destroy(tree);
    return module;
}

void clc_check(Job *job, const ClcInput *input)
{
    Arena *tree = arena_create(job);
    parse_program(tree, input);
    arena_destroy(tree);
}
