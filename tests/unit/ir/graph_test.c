/* Block order, dominance, loops and variables on random graphs, against their plain definitions. */
#include "ir/cfg.h"
#include "ir/validate.h"
#include "ir/variables.h"
#include "unit/ir/support.h"

enum {
    MOST_BLOCKS = 40,
    VARIABLES = 5,
    ROUNDS = 2000,
};

typedef struct Graph {
    uint32_t count;
    IrBlockId succs[MOST_BLOCKS + 1][2];
} Graph;

/* Most edges go a little way forward, and the rest anywhere but to the entry. */
static Graph random_graph(uint64_t *seed)
{
    Graph graph = {.count = 2 + random_below(seed, MOST_BLOCKS - 1)};
    uint32_t tameness = 1 + random_below(seed, 12);
    for (IrBlockId block = IR_ENTRY_BLOCK; block < graph.count; block++) {
        for (unsigned i = 0, count = 1 + random_below(seed, 2); i < count; i++) {
            IrBlockId near = block + 1 + i * random_below(seed, 4);
            graph.succs[block][i] = random_below(seed, tameness)
                                        ? MIN(near, graph.count)
                                        : 2 + random_below(seed, graph.count - 1);
        }
        if (graph.succs[block][0] == graph.succs[block][1])
            graph.succs[block][1] = 0;
    }
    return graph;
}

static void end_block(IrBuilder *builder, const IrBlockId *succs)
{
    if (succs[1])
        ir_branch(builder, builder->function->params.items[0], succs[0], succs[1]);
    else if (succs[0])
        ir_jump(builder, succs[0]);
    else
        ir_return(builder, NULL);
}

static IrBuilder start_function(Job *job, uint32_t block_count)
{
    IrFunction *function = new_function(job, block_count);
    ir_add_param(function, IR_B1);
    return ir_builder(function, function->arena, false);
}

/* The blocks that can be reached from `from` without entering `avoided`. */
static uint64_t reach(const IrFunction *function, IrBlockId from, IrBlockId avoided, uint64_t seen)
{
    if (!from || from == avoided || seen >> from & 1)
        return seen;
    const IrBlockId *succs = ir_block(function, from)->succs;
    seen = reach(function, succs[0], avoided, seen | UINT64_C(1) << from);
    return reach(function, succs[1], avoided, seen);
}

static void check_dominance(const IrFunction *function, const IrDominance *dominance)
{
    uint64_t reachable = reach(function, IR_ENTRY_BLOCK, 0, 0);
    IR_FOREACH_BLOCK (above, function) {
        assert_int_equal(ir_is_reachable(dominance, above), reachable >> above & 1);
        uint64_t without = reach(function, IR_ENTRY_BLOCK, above, 0);
        IR_FOREACH_BLOCK (below, function)
            assert_int_equal(ir_dominates(dominance, above, below), !(without >> below & 1));
    }
}

static void check_loops(const IrFunction *function, const IrDominance *dominance)
{
    IrLoops loops = ir_loops(function, dominance, function->arena);
    bool irreducible = false;
    uint32_t depth[MOST_BLOCKS + 1] = {0};
    IR_FOREACH_BLOCK (header, function) {
        uint64_t latches = 0;
        ARRAY_FOREACH (const IrBlockId, pred, &ir_block(function, header)->preds) {
            latches |= (uint64_t)ir_dominates(dominance, header, *pred) << *pred;
            irreducible |= *pred >= header && !ir_dominates(dominance, header, *pred);
        }
        const IrLoop *loop = &loops.all.items[loops.innermost[header]];
        assert_int_equal(loops.innermost[header] && loop->header == header, latches != 0);
        for (IrBlockId block = IR_ENTRY_BLOCK; latches && block < function->blocks.count; block++) {
            bool is_inside = block == header || reach(function, block, header, 0) & latches;
            assert_int_equal(ir_loop_contains(loop, block), is_inside);
            depth[block] += is_inside;
        }
        assert_int_equal(loop->depth, depth[header]);
        assert_true(dominance->parent[header] < header);
    }
    assert_int_equal(loops.irreducible, irreducible);
}

JOB_TEST(dominance_and_loops_match_their_definitions)
{
    for (uint64_t round = 0; round < ROUNDS; round++) {
        Graph graph = random_graph(&(uint64_t){round});
        IrBuilder builder = start_function(job, graph.count);
        IrFunction *function = builder.function;
        IR_FOREACH_BLOCK (block, function) {
            ir_begin_block(&builder, block);
            end_block(&builder, graph.succs[block]);
        }
        IrDominance dominance = ir_dominance(function, function->arena);
        check_dominance(function, &dominance);
        ir_sort_blocks(function);
        ir_validate_function(function, "sorting");
        dominance = ir_dominance(function, function->arena);
        check_dominance(function, &dominance);
        check_loops(function, &dominance);
        ir_function_destroy(function);
    }
}

/* The builder's own tree, which it makes from forward edges alone. */
JOB_TEST(the_builder_knows_dominators_in_reducible_graphs)
{
    for (uint64_t round = 0; round < ROUNDS; round++) {
        Graph graph = random_graph(&(uint64_t){round});
        IrBuilder builder = start_function(job, graph.count);
        IrFunction *function = builder.function;
        IR_FOREACH_BLOCK (block, function) {
            ir_begin_block_under(&builder, block, IR_ENTRY_BLOCK);
            end_block(&builder, graph.succs[block]);
        }
        ir_sort_blocks(function);
        IrDominance dominance = ir_dominance(function, function->arena);
        if (ir_loops(function, &dominance, function->arena).irreducible)
            continue;
        builder = ir_builder(function, function->arena, true);
        IR_FOREACH_BLOCK (block, function) {
            ir_begin_block(&builder, block);
            IR_FOREACH_BLOCK (above, function)
                assert_int_equal(ir_is_available(&builder, above),
                                 ir_dominates(&dominance, above, block));
        }
    }
}

/* A read becomes a volatile store to the variable's number, and a write a volatile load from it. */
static void access_variables(IrBuilder *builder, IrVariables *variables, uint64_t *seed)
{
    while (random_below(seed, 2)) {
        IrVariable variable = random_below(seed, 1 + random_below(seed, VARIABLES));
        IrPointer tag = {ir_const(builder->function, IR_B32, variable), IR_SPACE_LOCAL, 1, true};
        IrValue value;
        if (random_below(seed, 3)) {
            value = ir_variable_read(variables, variable, builder->block);
            ir_store(builder, tag, 1, &value);
        } else {
            ir_load(builder, tag, IR_B32, 1, &value);
            ir_variable_write(variables, variable, builder->block, value);
        }
    }
}

static void seal_complete_blocks(IrVariables *variables, const Graph *graph, IrBlockId filled,
                                 uint64_t *seed)
{
    uint64_t waiting = 0;
    for (IrBlockId block = filled + 1; block <= graph->count; block++)
        waiting |= UINT64_C(1) << graph->succs[block][0] | UINT64_C(1) << graph->succs[block][1];
    for (IrBlockId block = IR_ENTRY_BLOCK; block <= MIN(filled + 1, graph->count); block++)
        if (!(waiting >> block & 1) && random_below(seed, 16))
            ir_variables_seal(variables, block);
}

/* Follows a random path, on which each read must see the latest write. */
static void walk(IrFunction *function, uint64_t *seed)
{
    uint32_t *held = ARENA_ZEROED(function->arena, uint32_t, function->insts.count);
    uint32_t *incoming = ARENA_ZEROED(function->arena, uint32_t, function->insts.count);
    uint32_t latest[VARIABLES] = {0}, clock = 0;
    for (IrBlockId block = IR_ENTRY_BLOCK, steps = 0; block && steps < 200; steps++) {
        IR_FOREACH_INST (value, function, block) {
            const IrInst *inst = ir_inst(function, value);
            if (inst->op == IR_PHI)
                held[value] = incoming[value];
            else if (inst->op == IR_LOAD)
                held[value] = latest[ir_inst(function, inst->args[0])->bits] = ++clock;
            else if (inst->op == IR_STORE)
                assert_int_equal(held[inst->args[1]],
                                 latest[ir_inst(function, inst->args[0])->bits]);
        }
        const IrBlockId *succs = ir_block(function, block)->succs;
        IrBlockId next = succs[succs[1] && random_below(seed, 2)];
        IR_FOREACH_PHI (phi, function, next)
            incoming[phi] =
                held[ir_args(ir_inst(function, phi))[ir_pred_index(function, next, block)]];
        block = next;
    }
}

static void check_no_phi_is_trivial(const IrFunction *function)
{
    IR_FOREACH_BLOCK (block, function) {
        IR_FOREACH_PHI (phi, function, block) {
            IrValue other = 0;
            bool differs = false;
            IR_FOREACH_ARG (arg, ir_inst(function, phi)) {
                differs |= other && *arg != phi && *arg != other;
                other = *arg == phi ? other : *arg;
            }
            assert_true(differs);
        }
    }
}

JOB_TEST(reads_see_the_latest_write_on_every_path)
{
    for (uint64_t round = 0; round < 2 * ROUNDS; round++) {
        uint64_t seed = round;
        Graph graph = random_graph(&seed);
        IrBuilder builder = start_function(job, graph.count);
        IrFunction *function = builder.function;
        IrVariables *variables = ir_variables_create(function, function->arena);
        ir_variables_add(variables, IR_B32, VARIABLES);
        IR_FOREACH_BLOCK (block, function) {
            ir_begin_block(&builder, block);
            access_variables(&builder, variables, &seed);
            end_block(&builder, graph.succs[block]);
            seal_complete_blocks(variables, &graph, block, &seed);
        }
        ir_variables_finish(variables);
        check_no_phi_is_trivial(function);
        ir_sort_blocks(function);
        ir_validate_function(function, "renaming");
        for (unsigned i = 0; i < 8; i++)
            walk(function, &seed);
        ir_function_destroy(function);
    }
}

/* Each of many ifs in a row writes its own variable, so each variable needs exactly one phi. */
JOB_TEST(many_variables_and_blocks_make_no_spare_phi)
{
    enum {
        COUNT = 20000
    };
    IrBuilder builder = start_function(job, 1 + 2 * COUNT);
    IrFunction *function = builder.function;
    IrVariables *variables = ir_variables_create(function, function->arena);
    ir_variables_add(variables, IR_B32, COUNT);
    IrValue one = ir_const(function, IR_B32, 1), undefined = ir_undef(function, IR_B32);
    ir_begin_block(&builder, IR_ENTRY_BLOCK);
    for (IrBlockId arm = 2; arm <= 2 * COUNT; arm += 2) {
        end_block(&builder, (IrBlockId[]){arm, arm + 1});
        ir_variables_seal(variables, arm);
        ir_begin_block(&builder, arm);
        ir_variable_write(variables, arm / 2 - 1, arm, one);
        ir_jump(&builder, arm + 1);
        ir_variables_seal(variables, arm + 1);
        ir_begin_block(&builder, arm + 1);
    }
    uint32_t before = function->insts.count;
    for (IrVariable variable = 0; variable < COUNT; variable++) {
        IrValue value = ir_variable_read(variables, variable, builder.block);
        const IrInst *phi = ir_inst(function, value);
        assert_int_equal(phi->block, 2 * variable + 3);
        assert_memory_equal(phi->args, ((IrValue[]){undefined, one}), 2 * sizeof one);
    }
    assert_int_equal(function->insts.count, before + COUNT);
}

JOB_TEST(edges_split_and_go_with_their_phi_arguments)
{
    IrModule *module =
        parse_text(job, HEADER "function @f(b1 %c) b8 {\n"
                               "a:\n branch %c, z, b\n b:\n branch %c, c, z\n"
                               "c:\n branch %c, d, z\n d:\n jump z\n"
                               "z:\n %x = phi b8 a: 1, b: 2, c: 3, d: 4\n return %x\n}");
    IrFunction *function = module->functions.items[0];
    assert_int_equal(ir_split_edge(function, 2, 5), 6);
    ir_remove_pred(function, 5, 4);
    ir_block(function, 4)->succs[0] = 4;
    ARRAY_PUSH(function->arena, &ir_block(function, 4)->preds, 4);
    ir_validate_module(module, "editing");
    assert_non_null(strstr(module_text(module), "phi b8 b1: 1, b6: 2, b3: 3\n"));
    assert_int_equal(ir_count_uses(function, function->arena)[function->params.items[0]], 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dominance_and_loops_match_their_definitions),
        cmocka_unit_test(the_builder_knows_dominators_in_reducible_graphs),
        cmocka_unit_test(reads_see_the_latest_write_on_every_path),
        cmocka_unit_test(many_variables_and_blocks_make_no_spare_phi),
        cmocka_unit_test(edges_split_and_go_with_their_phi_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
