/* Finds accesses whose addresses differ by a constant, however deep in the index it is hidden.
 *
 * The first such address is the anchor, and the others become the anchor plus a constant. Then they
 * share a base: they can be told apart and merged, and a target has the constant for its
 * instruction's offset field. No arithmetic is regrouped, so none can wrap that didn't.
 *
 * An address that differs from a recent anchor by a multiple of one value, as the rows of a matrix
 * do, is that anchor plus a stride, which is likely to serve the next row too. */
#pragma once

#include "ir/builder.h"

typedef struct Anchors Anchors;

Anchors *anchors_create(IrBuilder *builder, Arena *arena);

/* The address to use, for an access that is about to be made at the builder's place. */
IrValue anchor_address(Anchors *anchors, IrValue pointer);
