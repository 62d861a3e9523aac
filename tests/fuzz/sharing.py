"""Statements in which work-items meet, with a result that no order of theirs changes."""

from .datatypes import INT, UINT, ULONG
from .launch import GROUP_CELLS, ROW_WORDS, TILE_WORDS
from .scope import Spread, digest
from .tree import Node

ATOMICS = ["add", "and", "or", "xor", "min", "max", "sub"]
LOCAL_BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"
GLOBAL_BARRIER = "barrier(CLK_GLOBAL_MEM_FENCE);"


def atomic(writer, context):
    """Each shared cell has one operation, whose order doesn't matter."""
    rng = writer.rng
    if writer.scope.chance(0.5):
        cell = rng.randrange(len(ATOMICS))
        value = writer.value(UINT, rng.choice([Spread.NONE, Spread.BY_LANE]))
        return Node(f"atomic_{ATOMICS[cell]}(&out[{cell}], $0);", value)
    t = rng.choice([INT, UINT])
    cell = rng.choice([f"(global {t} *)row + {ROW_WORDS - 1}", f"(local {t} *)own + 2"])
    call = rng.choice([f"atomic_{name}({cell}, ({t})$1)" for name in ATOMICS + ["xchg"]]
                      + [f"atomic_cmpxchg({cell}, ({t})($1 & 1u), ({t})($1 >> 1 & 3u))",
                         f"atomic_inc({cell})", f"atomic_dec({cell})"])
    fence = f" mem_fence(CLK_{rng.choice(['LOCAL', 'GLOBAL'])}_MEM_FENCE);" * (rng.random() < 0.25)
    target, _ = writer.uint_target(context, Spread.BY_LANE)
    return Node(f"{{ uint got = {call};{fence} $0 = got; }}", target, writer.value(UINT))


def wide_atomic(writer, context):
    """On the work-item's own cell, so that a target without them can do the same plainly."""
    if writer.rng.typed != ULONG:
        return None
    name, plainly = writer.rng.choice([
        ("add(typed, wide)", "got + wide"), ("sub(typed, wide)", "got - wide"),
        ("xor(typed, wide)", "got ^ wide"), ("max(typed, wide)", "max(got, wide)"),
        ("xchg(typed, wide)", "wide"), ("cmpxchg(typed, 0ul, wide)", "got ? got : wide")])
    target, _ = writer.uint_target(context, Spread.BY_LANE)
    return Node("\n".join([
        "{", "ulong wide = $1;", "#ifdef cl_khr_int64_extended_atomics",
        f"ulong got = atom_{name};", "#else", "ulong got = *typed;", f"*typed = {plainly};",
        "#endif", "$0 = $2;", "}"]), target, writer.value(ULONG), digest(Node("got", type=ULONG)))


def exchange(writer, context):
    """Begins with a barrier, so that no earlier exchange is still being read."""
    if not context.together:
        return None
    rng, items = writer.rng, writer.launch.group_items
    target, spread = writer.uint_target(context, Spread.NONE)
    value, index = writer.value(UINT), writer.value(UINT, spread, 1)
    cell = f"out[{GROUP_CELLS} + group]"
    lines = rng.choice([
        [LOCAL_BARRIER, "shared[item] = $1;", LOCAL_BARRIER, f"$0 = shared[$2 % {items}u];"],
        [GLOBAL_BARRIER, f"if (item == {rng.randrange(items)}) {cell} = $1;", GLOBAL_BARRIER,
         f"$0 = {cell} + $2;"],
        [LOCAL_BARRIER, "if (item == 0) shared[0] = $2;", LOCAL_BARRIER,
         f"if ($1 & 3u) atomic_{rng.choice(ATOMICS)}(shared, $1);", LOCAL_BARRIER,
         "$0 = shared[0];"]])
    return Node("\n".join(lines), target, value, index)


def tile(writer, context):
    """The group fills a tile of local memory, and each work-item reads some words of it."""
    if not context.together:
        return None
    rng, items = writer.rng, writer.launch.group_items
    words = items * TILE_WORDS
    each = f"for (int k = 0; k < {TILE_WORDS}; k++) "
    fill = rng.choice([
        f"{each}tile[item * {TILE_WORDS} + k] = seed >> k;",
        f"{each}tile[k * {items} + item] = in[seed % 64u + k * {items}];",
        "vstore4((uint4)(seed, ~seed, item, seed * 3u), item, tile);",
        f"event_t done = async_work_group_copy(tile, in + group, {words}, 0);\n"
        "wait_group_events(1, &done);"])
    count = rng.randint(2, 6)
    stride = rng.choice([1, 1, 2, rng.randint(1, words // count)])
    t = rng.choice([INT, UINT, ULONG])
    shift = rng.randint(1, 3)
    read = rng.choice([f"tile[lowest + k * {stride}]"] * 2 + [
        f"((local {rng.choice(['uchar', 'ushort', 'uint'])} *)tile)"
        f"[(lowest >> {shift}) * {1 << rng.randint(0, shift)} + k]"])
    target, spread = writer.uint_target(context, Spread.NONE)
    return Node("\n".join([
        "{", f"local uint *tile = shared + {writer.launch.first_tile_word};",
        f"uint seed = $1, sum = 0;\n{t} lowest = $2 % {words - (count - 1) * stride}u;",
        LOCAL_BARRIER, fill, LOCAL_BARRIER, rng.choice(["", "", "#pragma unroll 1"]),
        f"for ({t} k = 0; k < {count}; k++) sum = sum * 3u + {read};",
        "$0 += sum;", "}"]), target, writer.value(UINT), writer.value(UINT, spread, 1))


def subgroup(writer, context):
    """Uses of subgroups that give the same at every width."""
    if not context.together:
        return None
    lane, size = "get_sub_group_local_id()", "get_sub_group_size()"
    forms = [f"sub_group_broadcast(same + {lane}, 0u)",
             f"sub_group_reduce_max({lane} + 1) - {size}",
             f"sub_group_reduce_add(same) - same * ({size} - 1)",
             f"sub_group_scan_inclusive_add(same) - same * {lane}",
             f"sub_group_shuffle(same ^ {lane}, own_value % {size}) ^ own_value % {size}",
             f"(sub_group_any({lane} == 0 && same & 1u) != 0)",
             f"(sub_group_all({lane} != 0 || same & 1u) != 0)"]
    if writer.launch.local_size[0] % 2 == 0:
        forms += ["sub_group_shuffle_xor(own_value, 1u)",
                  "(uint)(sub_group_shuffle_xor(own_value * 0x10001234ul, 1u) >> 9)"] * 2
    target, _ = writer.uint_target(context, Spread.BY_LANE)
    return Node(f"{{\nuint same = $1, own_value = $2;\nuint got = {writer.rng.choice(forms)};\n"
                "$0 += got;\n}", target, writer.value(UINT, Spread.NONE), writer.value(UINT))


def printing(writer, _):
    """Only one work-item prints, so the order is fixed."""
    real = writer.rng.choice(writer.rng.precisions)
    fields = writer.rng.sample([("%u", "$0"), ("%d", "(char)$0"), ("%lx", "$1"), ("%s", '"text"'),
                                ("%v2hlx", "as_uint2($1)"), ("%v4hhu", "as_uchar4($0)"),
                                ("%v2hd", "as_short2($0)"), ("%.1f", f"({real})($0 >> 22)"),
                                ("%.1v2hlf", "(float2)($0 >> 22, 1)")],
                               writer.rng.randint(0, 4))
    text = " ".join(field for field, _ in fields)
    arguments = [f'"at {text}\\n"', *(value for _, value in fields)]
    return Node(f"if (item + group * 1000 == 5) printf({', '.join(arguments)});",
                writer.value(UINT), writer.value(ULONG))
