#include "opt/opt.h"

#include "ir/text.h"
#include "ir/validate.h"

void opt_end_pass(Passes *passes, const IrFunction *function)
{
    if (pass_end(passes))
        ir_print_function(&passes->dump, function);
    if (passes->options->verify)
        ir_validate_function(function, passes->running);
}
