/* Loops over lanes, compiled a second time for hosts with AVX2 and FMA.
 *
 * SIM_VECTORISED(name, (parameters), (arguments)) { body } defines the static function `name`,
 * which picks a copy when called. Unlike target_clones, this costs nothing when the program is
 * loaded and works under the sanitizers. */
#pragma once

#define SIM_INLINE static inline __attribute__((always_inline))

#ifdef __x86_64__
#define SIM_VECTORISED(name, parameters, arguments)                          \
    SIM_INLINE void name##_body parameters;                                  \
    __attribute__((target("avx2,fma"))) static void name##_wide parameters   \
    {                                                                        \
        name##_body arguments;                                               \
    }                                                                        \
    __attribute__((noinline)) static void name##_narrow parameters           \
    {                                                                        \
        name##_body arguments;                                               \
    }                                                                        \
    static void name parameters                                              \
    {                                                                        \
        if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) \
            name##_wide arguments;                                           \
        else                                                                 \
            name##_narrow arguments;                                         \
    }                                                                        \
    SIM_INLINE void name##_body parameters
#else
#define SIM_VECTORISED(name, parameters, arguments) static void name parameters
#endif
