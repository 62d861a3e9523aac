// Not a program: input on which two preprocessors must agree, token for token.

// Rescanning, and names that must not expand again.
#define SELF SELF + 1
#define PING PONG ping
#define PONG PING pong
#define ID(x) x
#define TWICE(x) x x
#define APPLY(f, x) f(x)
#define OPEN ID(
#define NOTHING
#define DEFER(f) f NOTHING
#define LATE(x) x * EARLY
#define EARLY(x) LATE(x)
SELF; PING; ID(SELF); ID(ID)(1); ID(ID(ID))(2); APPLY(APPLY, 3); APPLY(TWICE, ID(PING));
OPEN 4); OPEN ID); DEFER(TWICE)(5); ID(DEFER(TWICE)(6)); LATE(7)(8)(9); TWICE(ID)(10);
ID; ID NOTHING (11); ID
  /* far */
  (12); ID((a, b)); ID([{); ID();

// Pasting.
#define CAT(a, b) a ## b
#define CAT3(a, b, c) a ## b ## c
#define XCAT(a, b) CAT(a, b)
#define MADE SE ## LF
#define HASHES # ## #
CAT(SE, LF); CAT(SELF, _2); CAT(<<, =); CAT(1e, +) CAT(., 5); CAT(a b, c d); CAT(,); MADE;
CAT3(, , z); CAT3(x, , z); CAT3(x, , ); CAT3(, y, ); CAT(CA, T)(p, q); XCAT(XCAT(r, s), t);
XCAT(n, __LINE__); XCAT(n, __COUNTER__) TWICE(__COUNTER__); ID(a HASHES b); CAT(I, D)(13);

// Stringifying.
#define STR(x) #x
#define XSTR(x) STR(x)
#define PATH /usr/lib-1.2/x86_64
#define SPACED(a, b) [a b][ a][b ]
STR(); STR(  a   +/**/b
c); STR("q\"\\" '\''); STR(\n); XSTR(PATH/file.h); XSTR(a NOTHING b); XSTR(a NOTHING+NOTHING b);
XSTR(-ID()- ID( 1 )ID(2)); XSTR(SPACED(,)); XSTR(SPACED( 1 , 2 )); STR(<: %:%: %>); XSTR(SELF);

// Variadic macros.
#define LOG(format, ...) print(format, ## __VA_ARGS__) #__VA_ARGS__
#define NAMED(rest...) [rest]
#define THIRD(a, b, c, ...) c
#define COUNT(...) THIRD(__VA_ARGS__, 2, 1)
LOG(a); LOG(a,); LOG(a, b , (c, d)); LOG(a, NOTHING); NAMED(); NAMED(1, 2); COUNT(x); COUNT(x, y);

// Tokens that must not run together when they are printed.
-ID(-) ID(+)+ ID(1)ID(x) ID(.)ID(.)ID(.) ID(1e)+ ID(/)/ ID(/)* ID(<): ID(1). ID(.)1 ID(<)<: ID(%)>

// Conditions.
#define HAS_SELF defined(SELF)
#if -1 > 0u && (2 || 1 / 0) && !(0 && 1 % 0) && (1 ? -1 : 0u) > 0 && -7 / 2 == -3 && -7 % 2 == -1
signs
#endif
#if 'a' == 97 && '\377' < 0 && '\n' == 012 && 0x10L >> 2 == 4 && -8 >> 1 == -4 && ~0 == -1
literals
#endif
#if 1 + 2 * 3 << 1 == 14 && (1 | 2 ^ 3 & 4) == 3 && unknown == 0 && HAS_SELF && !defined other
precedence
#endif
#if __has_include("tricky_macros.cl") && !__has_include(<SELF/absent.h>) && __has_attribute(packed)
queries
#endif
#if 0
don't /*
"/*" # endif
a /* b
*/ #endif
// \
#endif
# if what (
#  error
# else
# endif
/* c */ # /* d */ elif 1
taken
#elif 1 / 0
#else
#endif
ID(
#ifdef SELF
inside
#endif
)

// Pragmas and lines.
#define UNROLLED _Pragma("unroll 4") for
TWICE(UNROLLED)
#pragma OPENCL EXTENSION SELF : enable
#pragma push_macro("PING")
#undef PING
PING
#pragma pop_macro("PING")
PING
#
#line 500 "else\\where.cl"
__LINE__ __FILE__ __INCLUDE_LEVEL__
# 20
__LINE__ __FILE__
