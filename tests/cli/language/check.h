/* Each program here is one kernel that checks itself. It leaves the line of its first failed check
 * in result[0], and 1 in result[1] once it has reached its end. `zero` is 0, but no compiler knows.
 */
#define TEST kernel void test(global int *result, int zero)
#define CHECK(...) ((__VA_ARGS__) || result[0] ? (void)0 : (void)(result[0] = __LINE__))
#define SAME(a, ...) CHECK(all((a) == (__VA_ARGS__)))
#define HAS_TYPE(value, type) CHECK(_Generic((value), type : 1, default : 0))
#define DONE (result[1] = 1)

/* The value, hidden from constant folding. */
#define OPAQUE(type, value) ((type)((type)(value) + (type)zero))

/* Both as the checker folds it and as it runs. */
#define BOTH(type, a, op, b, expected)           \
    CHECK(((type)(a)op(type)(b)) == (expected)); \
    CHECK((OPAQUE(type, a) op OPAQUE(type, b)) == (expected))
#define CONVERTS(from, value, to, expected) \
    CHECK((to)(from)(value) == (expected)); \
    CHECK((to)OPAQUE(from, value) == (expected))
