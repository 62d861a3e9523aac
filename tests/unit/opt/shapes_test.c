/* What each pass should make of a small kernel. Every case is also run before and after. */
#include "unit/opt/support.h"

#include "ir/cfg.h"

#include <stdlib.h>

typedef struct Case {
    const char *name;
    const char *text;
    const char *counts; /* "2 add|0 phi": how often each piece of text is in the printed result */
} Case;

#define KERNEL(body) KERNEL_HEAD " {\n" body " return\n}\n"

/* for (i = first; i < bound; i = next) body; the body is one block. */
#define LOOP(wish, first, bound, next, body)                                                   \
    "jump head\n head: " wish "\n %i = phi b32 entry: " first ", body: %next\n"                \
    "%more = ult b32 %i, " bound "\n branch %more, body, exit\n body:\n %at = shl b32 %i, 2\n" \
    "%wide = zext b64 %at\n" body "%next = " next "\n jump head\n exit:\n"
#define COUNT_TO(bound, body) LOOP("", "0", bound, "add b32 %i, 1", body)
#define STORE_I "%p = ptradd b64 %a, %wide\n store volatile b32 global %p, %i\n"
#define ROLLED(body) LOOP("unroll=1", "0", "%n", "add nsw b32 %i, 1", body)
#define ADD_TO(p) "%x = load b32 global " p "\n %y = add b32 %x, %i\n store b32 global " p ", %y\n"
#define ROW(k)                                                              \
    "%i" k " = add nsw b32 %y, " k "\n %m" k " = mul nsw b32 %i" k ", %n\n" \
    "%w" k " = sext b64 %m" k "\n %p" k " = ptradd b64 %a, %w" k            \
    "\n store volatile b8 global %p" k ", " k "\n"
#define GUARDED_SQUARE(k)                                                           \
    "%c" k " = ult b32 " k ", %n\n branch %c" k ", yes" k ", on" k "\n yes" k ":\n" \
    "%s" k " = mul b32 %n, %n\n store volatile b32 global %a, %s" k "\n jump on" k "\n on" k ":\n"
#define DIVIDE(steps, step)                                                                     \
    KERNEL("entry:\n %first = load b32 global %a\n jump head\n head:\n"                         \
           "%i = phi b32 entry: 0, head: %next\n %s = phi b32 entry: %first, head: %t\n" step   \
           "%f = xor b32 %h, 0x82f63b79\n %t = select b32 %c, %f, %h\n %next = add b32 %i, 1\n" \
           "%more = ult b32 %next, " steps                                                      \
           "\n branch %more, head, exit\n exit:\n store b32 global %a, %t\n")
#define GUARDED_INDEX(above, flag)                                              \
    KERNEL("entry:\n %c = slt b32 " above ", %n\n branch %c, use, end\n use:\n" \
           "%m = add nsw b32 %n, -2\n %k = mul " flag                           \
           " b32 %m, %n\n %w = sext b64 %k\n %p = ptradd b64 %a, %w\n"          \
           "%q = ptradd b64 %p, 1\n store b8 global %q, 1\n jump end\n end:\n")
#define FILL_V "%p = ptradd b32 $v, %at\n %x = mul b32 %i, %n\n store b32 private %p, %x\n"

static const Case cases[] = {
    {"a constant argument prunes the callee",
     "function @f(b64 %p, b1 %c) b32 {\n entry:\n branch %c, yes, no\n"
     "yes:\n return 7\n no:\n %v = atomic b32 global add %p, 1\n return %v\n}\n" KERNEL(
         "entry:\n %v = call b32 @f %a, true\n store b32 global %a, %v\n"),
     "0 atomic|0 jump|1 , 7"},
    {"a callee's variable is not carried round the caller's loop",
     "function @f(b64 %p, b32 %i) {\n slot $v size=4 align=4\n entry:\n %c = ult b32 %i, 3\n"
     "branch %c, set, mid\n set:\n %x = load volatile b32 global %p\n store b32 private $v, %x\n"
     "jump mid\n mid:\n call @g %p, $v, %c\n return\n}\n"
     "function @g(b64 %p, b32 %v, b1 %c) {\n entry:\n branch %c, use, end\n use:\n"
     "%x = load b32 private %v\n %q = udiv b32 1000, %x\n %s = urem b32 77777, %x\n"
     "%t = udiv b32 %s, %x\n store b32x2 global %p, %q, %t\n jump end\n end:\n return\n}\n" KERNEL(
         "entry:\n" COUNT_TO("%n", "call @f %a, %i\n")),
     "2 phi|0 private"},
    {"an array that a loop fills goes to registers",
     KERNEL("slot $v size=400 align=4\n entry:\n" COUNT_TO(
         "100",
         FILL_V) "%q = ptradd b32 $v, 44\n %y = load b32 private %q\n store b32 global %a, %y\n"),
     "0 slot|0 branch|1 mul"},
    {"a large array with a run-time index stays, and an unread one goes",
     KERNEL("slot $unread size=80 align=4\n slot $v size=80 align=4\n entry:\n" COUNT_TO(
         "20",
         FILL_V) "%o = shl b32 %n, 2\n %u = ptradd b32 $unread, %o\n store b32 private %u, 1\n"
                 "%q = ptradd b32 $v, %o\n %y = load b32 private %q\n store b32 global %a, %y\n"),
     "1 slot|1 slot $v.0|5 store b32x4 private"},
    {"a loop isn't unrolled for an array that it can't free",
     KERNEL("slot $v size=512 align=4\n entry:\n" COUNT_TO(
         "100", "%j = add b32 %i, %n\n %x = fsqrt b32 %j\n %o = shl b32 %j, 2\n %p = ptradd b32 "
                "$v, %o\n store b32 "
                "private %p, %x\n") "%q = ptradd b32 $v, 200\n %y = load b32 private %q\n store "
                                    "b32 global %a, %y\n"),
     "1 store b32 private"},
    {"a loop that fills an unread array goes",
     KERNEL("slot $v size=64 align=4\n entry:\n" COUNT_TO("%n", FILL_V)), "0 slot|0 branch|0 jump"},
    {"a loop that may never end stays", KERNEL("entry:\n" LOOP("", "0", "%n", "add b32 %i, 2", "")),
     "1 in-loop branch"},
    {"a loop whose count is read stays",
     KERNEL("entry:\n" LOOP("", "0", "%n", "add b32 %i, 3", "") "store b32 global %a, %i\n"),
     "1 in-loop branch"},
    {"two calls share the memory of a variable",
     "function @f(b64 %out, b32 %n) {\n slot $v size=80 align=4\n entry:\n" COUNT_TO(
         "20", FILL_V) "%o = shl b32 %n, 2\n %q = ptradd b32 $v, %o\n %y = load b32 private %q\n"
                       "store b32 global %out, %y\n return\n}\n" KERNEL(
                           "entry:\n call @f %a, %n\n %m = xor b32 %n, 2\n call @f %r, %m\n"),
     "1 slot|2 load"},
    {"a tiny array with a run-time index becomes selects",
     KERNEL("slot $v size=16 align=4\n entry:\n" COUNT_TO(
         "4", FILL_V) "%o = and b32 %n, 12\n %q = ptradd b32 $v, %o\n %y = load b32 private %q\n"
                      "store b32 global %a, %y\n"),
     "0 slot|3 select"},
    {"a middling array becomes selects if that frees the last one",
     KERNEL("slot $v size=48 align=4\n entry:\n" COUNT_TO(
         "12", FILL_V) "%k = urem b32 %n, 12\n %o = shl b32 %k, 2\n %q = ptradd b32 $v, %o\n"
                       "%y = load b32 private %q\n store b32 global %a, %y\n"),
     "0 slot|11 select|4 = ne"},
    {"rows are reached from one another",
     KERNEL("entry:\n %x = load b32 global %r\n %y = ashr b32 %x, 31\n" ROW("1") ROW("2") ROW("3")),
     "1 mul|2 sext|3 store"},
    {"rows whose index may wrap are not",
     KERNEL("entry:\n %y = lshr b32 %n, 2\n %w = sext b64 %y\n %p = ptradd b64 %a, %w\n"
            "store b8 global %p, 1\n %z = add b32 %y, %n\n %v = sext b64 %z\n"
            "%q = ptradd b64 %a, %v\n store b8 global %q, 2\n"),
     "1 = add b32|2 ptradd b64 %1,"},
    {"two guarded blocks share a product",
     KERNEL("entry:\n" GUARDED_SQUARE("1") GUARDED_SQUARE("2")), "1 mul|2 branch"},
    {"a long division looks whether a short one will do",
     KERNEL("entry:\n %w = load b64 global %r\n %s = mul b32 %n, 5\n %x = ashr b64 %w, %s\n"
            "%m = lshr b64 %x, 9\n %z = and b64 %m, 0x100000fff\n %y = or b64 %z, 1\n"
            "%q = sdiv b64 %x, %y\n %t = srem b64 %x, %y\n store b64x2 global %a, %q, %t\n"),
     "1 branch|1 sdiv b64|1 srem b64|1 udiv b32|1 urem b32"},
    {"calls that only compute are made once",
     "function @f(b64 %p, b32 %x) b32 {\n entry:\n %c = ult b32 %x, 3\n branch %c, yes, no\n"
     "yes:\n %a = udiv b32 99, %x\n %b = udiv b32 %a, %x\n %d = udiv b32 %b, %x\n return %d\n"
     "no:\n return 7\n}\n"
     "function @g(b64 %p, b32 %n) {\n entry:\n %m = or b32 %n, 1\n"
     "%u = call invariant b32 @f %p, %m\n %v = call invariant b32 @f %p, %m\n"
     "store b32x2 global %p, %u, %v\n return\n}\n" KERNEL("entry:\n call @g %a, %n\n"),
     "1 branch|3 udiv"},
    {"the lesser of two bytes is a minimum",
     KERNEL("entry:\n %x = load b8 global %a\n %y = load b8 global %r\n %v = sext b32 %x\n"
            "%w = sext b32 %y\n %c = slt b32 %v, %w\n %l = select b8 %c, %x, %y\n"
            "%g = select b8 %c, %y, %x\n store b8x2 global %a, %l, %g\n"),
     "1 smin|1 smax|0 select"},
    {"a body takes what its test loaded",
     KERNEL("entry:\n jump head\n head:\n %p = phi b64 entry: %r, body: %q\n"
            "%x = load b8 global %p\n %c = ult b8 %x, 128\n branch %c, body, exit\n body:\n"
            "%y = load b8 global %p\n store b8 global %a, %y\n %q = ptradd b64 %p, 1\n"
            "jump head\n exit:\n"),
     "1 in-loop load"},
    {"a row's element is chosen among the rows only",
     KERNEL("slot $v size=48 align=4\n entry:\n" COUNT_TO(
         "12", FILL_V) "%k = urem b32 %n, 4\n %j = sub b32 %k, 1\n %o = mul nsw b32 %j, 12\n"
                       "%p2 = ptradd b32 $v, %o\n %q = ptradd b32 %p2, 20\n"
                       "%y = load b32 private %q\n store b32 global %a, %y\n"),
     "0 slot|3 select"},
    {"a counter that runs a step behind another is the only one",
     KERNEL("entry:\n jump head\n head: unroll=1\n %i = phi b32 entry: 0, body: %next\n"
            "%next = add nsw b32 %i, 4\n %more = sle b32 %next, %n\n branch %more, body, exit\n"
            "body:\n store volatile b32 global %a, %i\n jump head\n exit:\n"),
     "1 in-loop phi"},
    {"a loop is unrolled for the sake of its inner bound",
     KERNEL(
         "entry:\n jump outer\n outer:\n %j = phi b32 entry: 1, exit: %j2\n jump head\n head:\n"
         "%i = phi b32 outer: 0, body: %next\n %more = ult b32 %i, %j\n branch %more, body, exit\n"
         "body:\n %x = load volatile b32 global %a\n %y = fsqrt b32 %x\n"
         "store volatile b32 global %a, %y\n %next = add b32 %i, 1\n jump head\n"
         "exit:\n %j2 = add b32 %j, 1\n %on = ult b32 %j2, 16\n branch %on, outer, end\n end:\n"),
     "120 store|0 branch"},
    {"eight steps of a polynomial division are one look-up",
     DIVIDE("8", "%low = and b32 %s, 1\n %c = ne b32 %low, 0\n %h = lshr b32 %s, 1\n"),
     "1 constant|0 select"},
    {"and so are those that take in their data bit by bit",
     DIVIDE("8", "%d = lshr b32 %n, %i\n %e = xor b32 %s, %d\n %low = and b32 %e, 1\n"
                 "%c = eq b32 %low, 0\n %h = lshr b32 %s, 1\n"),
     "1 constant|0 select"},
    {"and those that shift left", DIVIDE("8", "%c = slt b32 %s, 0\n %h = shl b32 %s, 1\n"),
     "1 constant|0 select"},
    {"thirty-two steps are four", DIVIDE("32", "%c = slt b32 %s, 0\n %h = shl b32 %s, 1\n"),
     "4 constant|0 select"},
    {"but not if they differ",
     DIVIDE("16", "%e = xor b32 %s, %i\n %low = and b32 %e, 8\n %c = ne b32 %low, 0\n %h = lshr "
                  "b32 %s, 1\n"),
     "0 constant"},
    {"a multiple of a constant follows from another",
     KERNEL("entry:\n %x = mul b32 %n, 1000003\n %m = add b32 %n, 3\n %y = mul b32 %m, 1000003\n"
            "store b32x2 global %a, %x, %y\n"),
     "1 mul"},
    {"seven steps are not", DIVIDE("7", "%c = slt b32 %s, 0\n %h = shl b32 %s, 1\n"), "0 constant"},
    {"nor are steps that test two bits",
     DIVIDE("8", "%low = and b32 %s, 3\n %c = ne b32 %low, 0\n %h = lshr b32 %s, 1\n"),
     "0 constant"},
    {"nor steps that shift too far", DIVIDE("8", "%c = slt b32 %s, 0\n %h = shl b32 %s, 2\n"),
     "0 constant"},
    {"an index that is tested not to be negative is unsigned", GUARDED_INDEX("1", "nsw"),
     "0 sext|1 zext"},
    {"one that may still be -1 is not", GUARDED_INDEX("0", "nsw"), "1 sext|0 zext"},
    {"nor is one that may wrap", GUARDED_INDEX("1", ""), "1 sext|0 zext"},
    {"a union is taken apart with shifts",
     KERNEL("slot $u size=8 align=8\n entry:\n %w = load b64 global %a\n store b64 private $u, %w\n"
            "%p = ptradd b32 $u, 5\n %c = trunc b8 %n\n store b8 private %p, %c\n"
            "%q = ptradd b32 $u, 3\n %x = load b32 private %q align=1\n store b32 global %a, %x\n"),
     "0 slot"},
    {"a phi of addresses frees both variables",
     KERNEL(
         "slot $u size=4 align=4\n slot $v size=4 align=4\n entry:\n store b32 private $u, 5\n"
         "store b32 private $v, %n\n %c = ult b32 %n, 3\n branch %c, left, join\n"
         "left:\n store b32 global %r, 0\n jump join\n join:\n %p = phi b32 entry: $u, left: $v\n"
         "%x = load b32 private %p\n store b32 global %a, %x\n"),
     "0 slot"},
    {"a counter may multiply", KERNEL("entry:\n" LOOP("", "1", "60", "mul b32 %i, 3", STORE_I)),
     "4 store|0 branch"},
    {"an inner bound may follow the outer counter",
     KERNEL(
         "entry:\n jump outer\n outer:\n %j = phi b32 entry: 1, exit: %j2\n jump head\n head:\n"
         "%i = phi b32 outer: 0, body: %next\n %more = ult b32 %i, %j\n branch %more, body, exit\n"
         "body:\n store volatile b32 global %a, %i\n %next = add b32 %i, 1\n jump head\n"
         "exit:\n %j2 = add b32 %j, 1\n %on = ult b32 %j2, 5\n branch %on, outer, end\n end:\n"),
     "10 store|0 branch"},
    {"a long loop stays, and so does one for its odd trips",
     KERNEL("entry:\n" COUNT_TO("1000", "store volatile b32 global %a, %i\n")),
     "33 in-loop store|2 in-loop branch"},
    {"a pragma unrolls a long loop",
     KERNEL("entry:\n" LOOP("unroll=fully", "0", "1000", "add b32 %i, 1",
                            "store volatile b32 global %a, %i\n")),
     "1000 store|0 branch"},
    {"a pragma keeps a short loop",
     KERNEL("entry:\n" LOOP("unroll=1", "0", "2", "add b32 %i, 1", STORE_I)), "1 store|1 branch"},
    {"a pragma's count that divides the trips leaves one test",
     KERNEL("entry:\n" LOOP("unroll=4", "0", "64", "add b32 %i, 1", STORE_I)), "4 store|1 branch"},
    {"a pragma's count keeps each test of an unknown bound",
     KERNEL("entry:\n" LOOP("unroll=3", "0", "%n", "add b32 %i, 1", STORE_I)), "3 store|4 branch"},
    {"a loop is rotated, and what is invariant is done before it",
     KERNEL("entry:\n" ROLLED("%x = load b32 global %r\n %y = mul b32 %x, %n\n"
                              "%p = ptradd b64 %a, %wide\n store b32 global %p, %y\n")),
     "2 branch|1 load invariant|1 mul|0 in-loop load|0 in-loop mul"},
    {"an element's address is carried round the loop",
     KERNEL(
         "entry:\n" ROLLED("%k = mul nsw b32 %i, %n\n %w = sext b64 %k\n %p = ptradd b64 %a, %w\n"
                           "store b8 global %p, 1\n")),
     "0 in-loop mul|0 in-loop sext|1 in-loop ptradd"},
    {"an index that may wrap is carried in its own width",
     KERNEL("entry:\n" ROLLED("%m = mul b32 %i, %n\n %k = add b32 %m, %n\n %w = sext b64 %k\n"
                              "%p = ptradd b64 %a, %w\n store b8 global %p, 1\n")),
     "0 in-loop mul|1 in-loop sext"},
    {"an unsigned counter below its bound doesn't wrap",
     KERNEL("entry:\n" LOOP("unroll=1", "0", "%n", "add b32 %i, 1",
                            "%w = zext b64 %i\n %o = shl b64 %w, 2\n %p = ptradd b64 %a, %o\n"
                            "store b32 global %p, %n\n")),
     "0 in-loop zext|0 in-loop shl"},
    {"a short loop makes four trips at a time, and then the rest",
     KERNEL("entry:\n" COUNT_TO("%n", "%w = zext b64 %i\n %o = shl b64 %w, 2\n"
                                      "%p = ptradd b64 %a, %o\n store b32 global %p, %i\n")),
     "1 store b32x4|2 in-loop store|2 in-loop branch"},
    {"a count that divides leaves no rest",
     KERNEL("entry:\n" COUNT_TO("1024", "store volatile b32 global %a, %i\n")),
     "32 store|1 branch"},
    {"a count that differs between lanes keeps its one loop",
     KERNEL("entry:\n %id = system b32 local_id.x\n" COUNT_TO("%id", STORE_I)), "1 store"},
    {"a counter is tested after its step",
     KERNEL("entry:\n" LOOP("unroll=1", "0", "9", "add nsw b32 %i, 1", STORE_I)), "1 , 9"},
    {"a sum in memory is kept in a register",
     KERNEL("entry:\n" ROLLED(ADD_TO("%r") "store volatile b32 global %a, %i\n")),
     "0 in-loop load|1 in-loop store|2 store"},
    {"a sum that the loop may read elsewhere is still stored",
     KERNEL("entry:\n" ROLLED("%z = load volatile b32 global %b\n" ADD_TO("%a"))),
     "1 in-loop load|1 in-loop store"},
    {"a sum that the loop may overwrite is still loaded",
     KERNEL("entry:\n" ROLLED(ADD_TO("%a") STORE_I)), "1 in-loop load|2 in-loop store"},
    {"a load that the loop may change stays in it",
     KERNEL("entry:\n" ROLLED("%x = load b32 global %b\n %y = mul b32 %x, %n\n"
                              "%p = ptradd b64 %a, %wide\n store b32 global %p, %y\n")),
     "1 in-loop load|0 invariant"},
    {"loads are numbered past stores that can't touch them",
     KERNEL("entry:\n %x = load b32 global %a\n store b32 global %r, %x\n %p = ptradd b64 %a, 8\n"
            "store b32 global %p, %n\n %y = load b32 global %a\n %z = load b32 global %p\n"
            "%s = mul b32 %y, %z\n store b32 global %b, %s\n"),
     "1 load"},
    {"loads are not numbered past an alias, a barrier or volatile",
     KERNEL("entry:\n %x = load b32 global %a\n store b32 global %b, %n\n %y = load b32 global %a\n"
            "barrier global\n %z = load b32 global %a\n %w = load volatile b32 global %a\n"
            "store b32x4 global %r, %x, %y, %z, %w\n"),
     "4 load|1 invariant"},
    {"a constant table is read at compile time",
     "global @t constant size=8 align=4 {\n \"01000000 2a000000\"\n}\n" KERNEL(
         "entry:\n %p = ptradd b64 @t, 4\n %x = load b32 constant %p\n store b32 global %a, %x\n"),
     "0 load|1 , 42"},
    {"a store on the other arm doesn't precede a load",
     KERNEL(
         "entry:\n %c = ult b32 %n, 2\n branch %c, left, right\n left:\n store b32 global %a, 1\n"
         "jump join\n right:\n %x = load b32 global %b\n store b32 global %r, %x\n jump join\n"
         "join:\n %y = load b32 global %a\n store b32 global %r, %y\n"),
     "2 load|1 invariant"},
    {"after a fence, another work-item's later store may",
     KERNEL("entry:\n fence global\n %x = load b32 global %a\n %y = load b32 global %r\n"
            "store b32x2 global %b, %x, %y\n"),
     "2 load|1 invariant"},
    {"a diamond becomes a select",
     KERNEL("entry:\n %c = ult b32 %n, 2\n branch %c, left, right\n left:\n %x = mul b32 %n, %n\n"
            "jump join\n right:\n %y = xor b32 %n, 9\n jump join\n join:\n"
            "%z = phi b32 left: %x, right: %y\n store b32 global %a, %z\n"),
     "0 branch|1 select"},
    {"what is convergent is not speculated",
     KERNEL("entry:\n %c = ult b32 %n, 2\n branch %c, left, join\n left:\n %x = first_lane b32 %n\n"
            "jump join\n join:\n %z = phi b32 left: %x, entry: 0\n store b32 global %a, %z\n"),
     "1 branch"},
    {"two tests become one",
     KERNEL(
         "entry:\n %x = load b32 global %r\n %c = ult b32 %n, 9\n branch %c, second, end\n"
         "second:\n %d = slt b32 %x, %n\n branch %d, end, then\n then:\n store b32 global %a, 1\n"
         "jump end\n end:\n"),
     "1 branch"},
    {"a constant that is only tested is threaded",
     KERNEL(
         "entry:\n %c = ult b32 %n, 2\n branch %c, second, join\n second:\n"
         "%x = load b32 global %r\n jump join\n join:\n %z = phi b32 entry: 0, second: %x\n"
         "%d = eq b32 %z, 0\n branch %d, end, then\n then:\n store b32 global %a, %z\n jump end\n"
         "end:\n"),
     "0 phi|2 branch"},
    {"neighbours are merged, through an extended index too",
     KERNEL(
         "entry:\n %j = add nsw b32 %n, 1\n %i0 = sext b64 %n\n %i1 = sext b64 %j\n"
         "%o0 = shl b64 %i0, 2\n %o1 = shl b64 %i1, 2\n %p0 = ptradd b64 %r, %o0\n"
         "%p1 = ptradd b64 %r, %o1\n %q1 = ptradd b64 %a, 4\n %x = load b32 global %p1\n"
         "store b32 global %a, %x align=8\n %y = load b32 global %p0\n store b32 global %q1, %y\n"),
     "1 load invariant b32x2|1 load|1 store b32x2|1 store|1 align=8"},
    {"an index that may wrap is no neighbour",
     KERNEL("entry:\n %i = load b8 global %r\n %j = add b8 %i, 200\n %i0 = zext b64 %i\n %j0 = "
            "zext b64 %j\n"
            "%p = ptradd b64 %a, %i0\n %q = ptradd b64 %a, %j0\n store b8 global %p, b8 1\n"
            "store b8 global %q, b8 2\n"),
     "2 zext"},
    {"a store is not forwarded past a callee's callee that overwrites it",
     "function @f(b32 %p) {\n entry:\n %x = load b32 private %p\n %q = udiv b32 9999, %x\n"
     "%s = udiv b32 77777, %q\n %t = udiv b32 %s, %x\n store b32 private %p, %t\n return\n}\n"
     "function @g(b32 %p) {\n entry:\n call @f %p\n return\n}\n" KERNEL(
         "slot $v size=4 align=4\n entry:\n store b32 private $v, 3\n" COUNT_TO(
             "%n", "%x = load b32 private $v\n store b32 global %a, %x\n call @g $v\n")),
     "0 slot|3 in-loop udiv"},
    {"accesses are not merged past an alias",
     KERNEL("entry:\n %p = ptradd b64 %a, 4\n %q = ptradd b64 %b, 4\n %x = load b32 global %p\n"
            "store b32 global %b, %x\n %y = load b32 global %a\n store b32 global %q, %y\n"),
     "0 b32x2"},
    {"one product follows from another",
     KERNEL("entry:\n %m = load b32 global %r\n %n1 = add b32 %n, 1\n %n3 = add b32 %n, 3\n"
            "%x = mul b32 %n, %m\n %y = mul b32 %m, %n1\n %z = mul b32 %n3, %m\n"
            "store b32x3 global %a, %x, %y, %z\n"),
     "1 mul"},
    {"a load that moves up doesn't pass a store that moves down",
     KERNEL("entry:\n %p4 = ptradd b64 %a, 4\n %p8 = ptradd b64 %a, 8\n %p12 = ptradd b64 %a, 12\n"
            "store b32 global %p8, %n\n %x = load b32 global %a\n store b32 global %p12, 1\n"
            "%v = load b32x2 global %p4\n %y = extract b32 %v index=1\n store b32x2 global %r, %x, "
            "%y\n"),
     "2 load"},
    {"an overwritten store goes",
     KERNEL("entry:\n store b32 global %a, 1\n store b32 global %r, 2\n store b32 global %a, %n\n"),
     "2 store"},
    {"a size_t counter is narrowed",
     KERNEL(
         "entry:\n %bound = zext b64 %n\n jump head\n head:\n %i = phi b64 entry: 0, body: %next\n"
         "%more = ult b64 %i, %bound\n branch %more, body, exit\n body:\n %p = ptradd b64 %a, %i\n"
         "store b8 global %p, b8 1\n %next = add b64 %i, 1\n jump head\n exit:\n"),
     "1 phi b32|0 phi b64"},
    {"a generic pointer is resolved round a loop",
     "global @l local size=64 align=4\n" KERNEL(
         "entry:\n %g = to_generic b64 local @l\n jump head\n head:\n"
         "%p = phi b64 entry: %g, head: %q\n %i = phi b32 entry: 0, head: %j\n"
         "store b32 generic %p, %i\n %q = ptradd b64 %p, 4\n %j = add b32 %i, 1\n"
         "%more = ule b32 %j, %n\n branch %more, head, exit\n exit:\n %x = load b32 generic %p\n"
         "store b32 global %a, %x\n"),
     "0 generic|1 store b32 local|0 phi b64"},
    {"a pointer into either of two spaces may be compared and cast back",
     "global @l local size=4 align=4\n" KERNEL(
         "entry:\n store b32 local @l, 77\n %p = to_generic b64 local @l\n %q = to_generic b64 "
         "global %a\n"
         "%c = ult b32 %n, 2\n %s = select b64 %c, %p, %q\n %same = eq b64 %s, %q\n branch %same, "
         "far, near\n"
         "far:\n %g = from_generic b64 global %s\n store b32 global %g, 1\n jump end\n"
         "near:\n %h = from_generic b32 local %s\n %x = load b32 local %h\n store b32 global %r, "
         "%x\n jump end\n end:\n"),
     "0 generic"},
    {"an endless cycle with two entries passes through",
     KERNEL("entry:\n %c = eq b32 %n, 99\n branch %c, fork, end\n fork:\n %x = load b32 global %a\n"
            "%d = eq b32 %x, 0\n branch %d, one, two\n one:\n store b32 global %a, 1\n jump two\n"
            "two:\n store b32 global %b, 2\n jump one\n end:\n"),
     "2 store"},
};

static unsigned count_text(const char *text, const char *piece)
{
    unsigned count = 0;
    for (; (text = strstr(text, piece)); text++)
        count++;
    return count;
}

/* The printed kernel, and again each instruction of a loop, as "in-loop OPERATION". */
static const char *describe(const IrFunction *kernel, const char **loop_text)
{
    Buffer all = {.arena = kernel->arena}, in_loops = all;
    ir_print_function(&all, kernel);
    IrDominance dominance = ir_dominance(kernel, kernel->arena);
    IrLoops loops = ir_loops(kernel, &dominance, kernel->arena);
    IR_FOREACH_BLOCK (block, kernel)
        IR_FOREACH_INST (value, kernel, block)
            if (loops.innermost[block])
                buffer_printf(&in_loops, "in-loop %s\n", ir_ops[ir_inst(kernel, value)->op].name);
    *loop_text = buffer_string(&in_loops);
    return buffer_string(&all);
}

static void check_case(Job *job, void *data)
{
    const Case *test = data;
    Arena *arena = arena_create(job);
    IrModule *module = parse_text(job, arena_printf(arena, HEADER "%s", test->text));
    const char *loop_text;
    const char *text =
        describe(optimise_checked(job, module, (Options){.optimise = true}), &loop_text);
    char *rest = arena_printf(arena, "%s", test->counts);
    for (char *piece; (piece = strtok_r(rest, "|", &rest));) {
        unsigned long wanted = strtoul(piece, &piece, 10);
        piece++;
        unsigned got = count_text(strstr(piece, "in-loop") ? loop_text : text, piece);
        if (got != wanted)
            job_fail(job, NO_LOC, "%u of '%s', not %lu, in\n%s", got, piece, wanted, text);
    }
}

static void run_case(void **state)
{
    in_job(check_case, *state);
}

int main(void)
{
    struct CMUnitTest tests[COUNT_OF(cases)];
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        tests[i] = (struct CMUnitTest){cases[i].name, run_case, NULL, NULL, (void *)&cases[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
