#include "machine/backend.h"

#include "opt/opt.h"
#include "opt/share_phis.h"

void backend_prepare(const KernelRequest *request, void (*lower)(IrFunction *),
                     DivergenceRules rules)
{
    pass_begin_required(request->passes, "lower");
    lower(request->function);
    opt_end_pass(request->passes, request->function);

    pass_begin_required(request->passes, "structurize");
    opt_structurize(request->function);
    opt_end_pass(request->passes, request->function);

    if (pass_begin(request->passes, "share-phis")) {
        opt_share_phis(request->function, rules);
        opt_end_pass(request->passes, request->function);
    }
}
