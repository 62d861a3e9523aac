"""The front end's errors and warnings: each one's place and text. `@` marks the place."""

from harness import CliTest


def body(statements):
    return f"kernel void k(global int *p, int n) {{ {statements} }}"


# Invalid OpenCL C.
ERRORS = [
    # Syntax.
    (body("n = 1 @n = 2;"), "expected ';' before 'n'"),
    (body("n = (1 + @);"), "expected an expression before ')'"),
    (body("if (n) @int m;"), "expected a statement before 'int'"),
    (body("n = @08;"), "'08' is not a valid number"),
    (body("n = @1.5x;"), "'1.5x' is not a valid number"),
    (body("n = @0x1.8;"), "'0x1.8' is not a valid number"),
    (body("n = @18446744073709551616;"),
     "'18446744073709551616' is too large for any integer type"),
    (body("@flaot x;"), "unknown type name 'flaot'"),
    (body("int @float x;"), "'float' conflicts with an earlier specifier"),
    (body("@unsigned float x;"), "invalid combination of type specifiers"),
    (body("@register int x;"), "OpenCL C has no 'register' storage class"),
    (body('_Pragma("unroll") @n++;'), "a request to unroll must come just before a loop"),
    ('@_Static_assert(sizeof(long) == 4, "narrow");', "static assertion failed: narrow"),
    # Names.
    (body("n = @m;"), "use of undeclared identifier 'm'"),
    (body("{ int m; } n = @m;"), "use of undeclared identifier 'm'"),
    (body("@f(1);"), "use of undeclared function 'f'"),
    (body("int @n;"), "redefinition of 'n'"),
    ("void f(int a, int @a);", "redefinition of 'a'"),
    ("void f(void) {} void @f(void) {}", "redefinition of 'f'"),
    ("int f(int); int @f(long);", "conflicting types for 'f'"),
    ("typedef int t; typedef long @t;", "conflicting types for 't'"),
    ("struct s { int a; }; struct @s { int b; };", "redefinition of 's'"),
    ("struct s; union @s *constant u = 0;", "wrong kind of tag for 's'"),
    ("struct s { int a; union { int @a; }; };", "duplicate member 'a'"),
    ("struct s { struct s @inner; };", "a member cannot have incomplete type 'struct s'"),
    (body("struct s @v;"), "the variable has incomplete type 'struct s'"),
    (body("struct { int a; } v; v.@b = 1;"), "'struct (unnamed)' has no member 'b'"),
    # Statements.
    (body("@break;"), "'break' is not in a loop or a switch"),
    (body("switch (n) { default: @continue; }"), "'continue' is not in a loop"),
    (body("@case 1:;"), "'case' is not in a switch"),
    (body("switch (n) { case 2: case 1: case @1 + 1:; }"), "duplicate case value"),
    (body("switch (n) { default: n++; @default:; }"), "a switch can have only one 'default'"),
    (body("switch (n) { case @n:; }"), "a case is not an integer constant"),
    (body("switch (@1.0f) {}"), "a switch needs an integer, not 'float'"),
    (body("goto @out;"), "use of undeclared label 'out'"),
    (body("out:; @out:;"), "redefinition of label 'out'"),
    (body("goto @in; n = ({ in: 1; });"), "cannot jump into a statement expression"),
    ("int f(void) { @return; }", "function 'f' must return a value"),
    (body("@return 1;"), "kernel 'k' cannot return a value"),
    # Operators.
    (body("n = 1.0f @% 2;"), "invalid operands to '%' ('float' and 'int')"),
    (body("p = p @+ p;"), "invalid operands to '+' ('global int *' and 'global int *')"),
    (body("n @+= p;"), "cannot convert 'global int *' to 'int' in an assignment"),
    (body("n = @~1.0f;"), "invalid operand to '~' ('float')"),
    (body("n = 1.0f @? 1 : 2;"), "the condition of '?' cannot be of floating-point type 'float'"),
    (body("n = @*n;"), "cannot dereference 'int', which is not a pointer"),
    (body("n = p@[1.0f];"), "a subscript must be an integer, not 'float'"),
    (body("(int)n @= 1;"), "expression is not assignable"),
    (body("(1 ? n : n) @= 1;"), "expression is not assignable"),
    (body("@&(n + 1);"), "cannot take the address of a value of type 'int'"),
    (body("const int c = 1; c@++;"), "cannot assign to a read-only object of type 'const int'"),
    ("void f(constant int *c) { *c @= 1; }",
     "cannot assign to a read-only object of type 'constant int'"),
    (body("int a[2], b[2]; a @= b;"), "cannot assign to an object of type 'int[2]'"),
    (body("p @= n;"), "cannot convert 'int' to 'global int *' in an assignment"),
    (body("n = @sizeof(void);"), "'sizeof' does not apply to incomplete type 'void'"),
    # Vectors.
    (body("float4 a; float3 b; a @+ b;"), "invalid operands to '+' ('float4' and 'float3')"),
    (body("float4 a; a @* 2.0;"),
     "scalar operand 'double' has a greater rank than the elements of 'float4'"),
    (body("char4 a; a @+ 1;"),
     "scalar operand 'int' has a greater rank than the elements of 'char4'"),
    (body("int4 a; uint4 b = @a;"), "cannot convert 'int4' to 'uint4' in an initialiser"),
    (body("int4 a; @(float4)a;"), "cannot cast 'int4' to 'float4'; use convert_ or as_"),
    (body("@(int4)(1, 2, 3);"), "'int4' has 4 components, but 3 are given"),
    (body("int4 a = @{1};"), "'int4' has 4 components, but 1 are given"),
    (body("(int4)(@(float2)(1), 2, 3);"), "cannot convert 'float2' to 'int' in a vector literal"),
    (body("int2 a; a.@z;"), "'int2' has no component 'z'"),
    (body("int4 a; a.@xs1;"), "'int4' has no component 'xs1'"),
    (body("int8 a; a.@s01234;"), "no vector has 5 components"),
    (body("int2 a; a.xx @= a;"), "cannot assign to a vector's component twice at once"),
    (body("int2 a; @&a.x;"), "cannot take the address of a vector's component"),
    (body("int2 a; if (@a) {}"), "a condition must be a scalar, not 'int2'"),
    (body("int2 a; n @<< a;"), "invalid operands to '<<' ('int' and 'int2')"),
    (body("float2 a; a@++;"), "invalid operand to '++' ('float2')"),
    (body("char2 a; int2 b; a @? b : b;"), "condition 'char2' and result 'int2' differ in shape"),
    (body("@as_long(n);"), "cannot reinterpret 'int' as 'long', which has another size"),
    # Address spaces.
    (body("int *q = @p;"), "cannot convert 'global int *' to 'private int *' in an initialiser"),
    (body("@(local int *)p;"), "cannot cast 'global int *' to 'local int *'"),
    (body("global @local int *q;"), "'local' conflicts with an earlier specifier"),
    (body("@generic int *q;"), "the generic address space needs -cl-std=CL2.0"),
    (body("global int @g;"), "a function's variable cannot be in the global address space"),
    (body("{ local int @l; }"), "a local variable must be declared in a kernel's outermost scope"),
    ("void f(void) { local int @l; }",
     "a local variable must be declared in a kernel's outermost scope"),
    (body("local int @l = 1;"), "a local variable cannot have an initialiser"),
    ("int @g;", "a program-scope, static or extern variable must be in the constant address space"),
    ("constant int @c;", "a constant variable must be initialised"),
    (body("constant int c = @n;"), "the initialiser is not a compile-time constant"),
    ("void f(global int @n);", "a parameter cannot be in the global address space"),
    ("struct s { local int @a; };", "a member cannot have an address space"),
    (body("half @h;"), "a 'half' value needs '#pragma OPENCL EXTENSION cl_khr_fp16 : enable'"),
    ("float f(global half *h) { return @*h; }",
     "reading a 'half' needs cl_khr_fp16 enabled, or vload_half"),
    # Initialisers.
    (body("int a[2] = @1;"), "an array's initialiser must be a list in braces"),
    (body("int a[2] = {[@2] = 1};"), "the designator is beyond the end of 'int[2]'"),
    (body("int a[2] = {@.x = 1};"), "a member's designator cannot initialise 'int[2]'"),
    (body("int a[@-1];"), "an array's size is negative"),
    # Calls.
    ("void f(int); void g(void) { @f(); }", "'f' takes 1 argument, not 0"),
    (body("@sqrt(p);"), "no overload of 'sqrt' takes (global int *)"),
    (body("@min(n, 1u);"), "ambiguous call: more than one overload of 'min' takes (int, uint)"),
    ("__attribute__((overloadable)) void f(long); __attribute__((overloadable)) void f(float); "
     "void g(void) { @f(1); }", "ambiguous call: more than one overload of 'f' takes (int)"),
    # Kernels.
    ("kernel int @k(void) { return 1; }", "a kernel must return void, not 'int'"),
    ("static kernel void @k(void) {}", "a kernel cannot be static"),
    ("kernel void k(int *@p) {}",
     "a kernel's parameter cannot point to anything but global, constant or local memory"),
    ("kernel void k(global int *global *@p) {}",
     "a kernel's parameter cannot be a pointer to a pointer"),
    ("kernel void k(bool @b) {}", "a kernel's parameter cannot be or contain a 'bool'"),
    ("kernel void k(event_t @e) {}", "a kernel's parameter cannot be an 'event_t'"),
    ("typedef size_t length; kernel void k(length @n) {}",
     "a kernel's parameter cannot be a 'size_t', 'ptrdiff_t', 'intptr_t' or 'uintptr_t'"),
    ("struct s { global int *p[2]; }; kernel void k(struct s @v) {}",
     "a kernel's parameter cannot be a struct or union that contains a pointer"),
    ("__attribute__((reqd_work_group_size(1, 1, 1))) void @f(void) {}",
     "'f' has an attribute that only a kernel may have"),
    ("__attribute__((reqd_work_group_size(1, @0, 1))) kernel void k(void) {}",
     "a work-group's size must be from 1 to 1024"),
    # Not in the language.
    (body("int a[@n];"), "variable-length arrays are not supported"),
    ("struct s { int a @: 3; };", "bit-fields are not supported"),
    ("void f(int (@*callback)(int));", "function pointers are not supported"),
    ("void f(void); void g(void) { (void)@f; }",
     "function pointers are not supported: 'f' can only be called"),
    ("void f(int, @...);", "variadic functions are not supported"),
    (body("void (@^block)(void);"), "blocks are not supported"),
]

# What clang lets through, or compiles and we don't.
REFUSALS = [
    (body("int a[4] = {[0 @... 3] = 1};"), "ranges in designators are not supported"),
    ("int f(int n) { return n ? @f(n - 1) : 0; }",
     "recursive call to 'f': OpenCL C has no recursion"),
    ("void g(void); void f(void) { g(); } void g(void) { @f(); }",
     "recursive call to 'f': OpenCL C has no recursion"),
    ("kernel void k(read_only @image2d_t image) {}", "images are not supported ('image2d_t')"),
    ("constant @sampler_t s = 0;", "samplers are not supported ('sampler_t')"),
    (body('@__asm__ volatile("s_nop 0");'), "inline assembly is not supported"),
    (body("@__builtin_amdgcn_s_barrier();"), "'__builtin_amdgcn_s_barrier' is not supported"),
    ("typedef int v __attribute__((@vector_size(16)));",
     "attribute 'vector_size' is not supported"),
    (body('printf(@"%d %d", n);'), "the format has more conversions than arguments"),
    (body('printf(@"%q");'), "invalid conversion '%q' in a format"),
    (body('printf("%v4d", @(int2)(n));'), "the format's 'd' conversion cannot print 'int2'"),
    (body('printf("%s", @p);'), "the argument for '%s' must be a string literal"),
]

WARNINGS = [
    ("int f(int n) { if (n) return 1; else if (n < 0) return 2; @}",
     "function 'f' may end without returning a value"),
    (body("n = n @/ 0;"), "division by zero is undefined"),
    (body("int a[1] = {1, @2, {3}};"), "excess initialiser is ignored"),
    (body('char a[2] = @"abc";'), "the string is too long for the array"),
    (body("const int c = 1; int *q = @&c;"), "converting 'const private int *' to 'private int *' "
     "in an initialiser discards qualifiers"),
    (body("global uint *q = @p;"), "converting 'global int *' to 'global uint *' "
     "in an initialiser changes the sign of the pointee"),
    (body("n = p @== 1;"), "comparison between a pointer and an integer"),
    (body('printf("%f", @n);'), "the format's 'f' conversion does not match 'int'"),
    ("__attribute__((@shiny(1, (2)))) void f(void);", "unknown attribute 'shiny' is ignored"),
    ("#pragma OPENCL EXTENSION @cl_made_up : enable",
     "extension 'cl_made_up' is unknown or unsupported"),
]


class Diagnostics(CliTest):
    def check(self, marked, severity, message, *options, status=1):
        source = marked.replace("@", "")
        column = marked.index("@")
        self.write("bad.cl", f"\n{source}\n")
        lines = self.cruller(*options, "bad.cl", status=status).stderr.splitlines()
        self.assertEqual(lines[:3], [f"bad.cl:2:{column + 1}: {severity}: {message}", source,
                                     " " * column + "^"])

    def test_errors(self):
        for marked, message in ERRORS + REFUSALS:
            with self.subTest(marked):
                self.check(marked, "error", message, "-fsyntax-only")

    def test_warnings(self):
        for marked, message in WARNINGS:
            with self.subTest(marked):
                self.check(marked, "warning", message, "-fsyntax-only", status=0)

    def test_what_a_kernel_reaches_must_be_defined(self):
        self.check("void f(void); " + body("@f();"), "error",
                   "function 'f' is declared but never defined", "--emit=ir")
        self.check("extern constant int c; " + body("@*p = c;"), "error",
                   "variable 'c' is declared but never defined", "--emit=ir")

    def test_a_redefinition_points_at_the_first(self):
        self.write("bad.cl", "constant int c = 1;\nconstant int c = 2;\n")
        self.assertIn("bad.cl:1:14: note: it was declared here",
                      self.cruller("-fsyntax-only", "bad.cl", status=1).stderr)

    def test_deep_nesting_is_an_error_and_no_crash(self):
        deep = 100000
        for name, source in {
            "parentheses": body("n = " + "(" * deep + "1" + ")" * deep + ";"),
            "prefixes": body("n = " + "~" * deep + "n;"),
            "assignments": body("n = " * deep + "1;"),
            "choices": body("n = " + "n ? " * deep + "0" + " : 1" * deep + ";"),
            "conversions": body("n = " + "n == " * deep + "0;"),
            "blocks": body("{" * deep + "}" * deep),
            "loops": body("while (n) " * deep + ";"),
            "declarators": body("int " + "*" * deep + "q;"),
            "arrays": body("const int a" + "[1]" * deep + " = {1};"),
            "structs": body("struct { " * deep),
            "initialisers": body("int m = " + "{" * deep + "1" + "}" * deep + ";"),
        }.items():
            with self.subTest(name):
                self.write("deep.cl", source)
                self.assertIn("nested too deeply",
                              self.cruller("--emit=ir", "deep.cl", status=1).stderr[:200])
