// Included before whatever clang compiles with libclc. That library reads the launch's offsets and
// dimensions from where Mesa puts them; these read the hidden arguments of code object v5.

#define HIDDEN_ARGUMENTS(type, offset) \
    ((constant type *)((constant char *)__builtin_amdgcn_implicitarg_ptr() + (offset)))

static inline size_t hsa_global_offset(uint axis)
{
    return axis < 3 ? HIDDEN_ARGUMENTS(ulong, 40)[axis] : 0;
}

static inline size_t hsa_global_id(uint axis)
{
    return get_group_id(axis) * get_local_size(axis) + get_local_id(axis) + hsa_global_offset(axis);
}

#define get_global_offset hsa_global_offset
#define get_global_id hsa_global_id
#define get_work_dim() ((uint)*HIDDEN_ARGUMENTS(ushort, 64))

// That library's barrier orders no memory, which a group that spans two compute units needs.
#define barrier(flags)                                                                    \
    (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(), \
     __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
