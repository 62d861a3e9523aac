#include "compiler/figures.h"

#define KEY(field) #field, offsetof(KernelStats, field)

const Figure stats_figures[FIGURE_COUNT] = {
    {KEY(instructions), "instrs", "Instructions", VENDOR_BOTH, GATE_TOTAL, false},
    {KEY(code_bytes), "bytes", "Code size", VENDOR_BOTH, GATE_TOTAL, false},
    {KEY(sgprs), "sgprs", "SGPRs", VENDOR_AMD, GATE_NEVER, false},
    {KEY(vgprs), "vgprs", "VGPRs", VENDOR_AMD, GATE_NEVER, false},
    {KEY(spilled_sgprs), "s-spills", "Spilled SGPRs", VENDOR_AMD, GATE_ANY_KERNEL, false},
    {KEY(spilled_vgprs), "v-spills", "Spilled VGPRs", VENDOR_AMD, GATE_ANY_KERNEL, false},
    {KEY(simd), "simd", "SIMD width", VENDOR_INTEL, GATE_ANY_KERNEL, true},
    {KEY(grfs), "grfs", "GRFs", VENDOR_INTEL, GATE_NEVER, false},
    {KEY(spilled_grfs), "r-spills", "Spilled GRFs", VENDOR_INTEL, GATE_ANY_KERNEL, false},
    {KEY(spilled_flags), "f-spills", "Spilled flags", VENDOR_INTEL, GATE_ANY_KERNEL, false},
    {KEY(lds_bytes), "lds", "LDS", VENDOR_BOTH, GATE_NEVER, false},
    {KEY(private_bytes), "private", "Private memory", VENDOR_BOTH, GATE_NEVER, false},
    {KEY(scratch_bytes), "scratch", "Scratch", VENDOR_BOTH, GATE_ANY_KERNEL, false},
    {KEY(max_waves), "waves", "Max waves", VENDOR_BOTH, GATE_ANY_KERNEL, true},
};
