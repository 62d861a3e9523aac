/* The fields of a kernel descriptor that a launch obeys, from LLVM's AMDGPUUsage. */
#pragma once

enum {
    RSRC1_VGPR_BLOCKS_MASK = 0x3f,
    RSRC1_VGPR_BLOCK_WORDS = 256, /* of all lanes together */
    RSRC1_SGPR_BLOCKS_SHIFT = 6,  /* GCN's */
    RSRC1_SGPR_BLOCKS_MASK = 0xf,
    RSRC1_SGPR_BLOCK = 8,
    RSRC1_FLOAT_MODE_SHIFT = 12,
    RSRC1_DX10_CLAMP = 1 << 21,
    RSRC1_IEEE_MODE = 1 << 23,
    RSRC1_WGP_MODE = 1 << 29,
};

enum {
    RSRC2_SCRATCH = 1 << 0,
    RSRC2_USER_SGPRS_SHIFT = 1,
    RSRC2_USER_SGPRS_MASK = 0x1f,
    RSRC2_GROUP_ID_X = 1 << 7, /* Y and Z follow */
    RSRC2_GROUP_INFO = 1 << 10,
    RSRC2_LAST_ITEM_AXIS_SHIFT = 11,
};

/* The first seven ask for user SGPRs, which come in this order. */
enum {
    PROPERTY_SCRATCH_BUFFER = 1 << 0,
    PROPERTY_PACKET = 1 << 1,
    PROPERTY_QUEUE = 1 << 2,
    PROPERTY_KERNARGS = 1 << 3,
    PROPERTY_DISPATCH_ID = 1 << 4,
    PROPERTY_FLAT_SCRATCH = 1 << 5,
    PROPERTY_SCRATCH_SIZE = 1 << 6,
    PROPERTY_WAVE32 = 1 << 10,
    PROPERTY_DYNAMIC_STACK = 1 << 11,
};
