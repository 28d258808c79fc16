/* Tests process-level conditions that a host may create: fibres with small stacks, floating-point
 * modes, and forks. Valgrind emulates few of the modes, so this program runs without it. */
#define _GNU_SOURCE
#include <fenv.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "check.h"

enum { FIBRE_BYTES = 64 << 10, PAINT = 0xa5 };

static char *nested(char *end, const char *open, const char *middle, const char *close, int depth) {
    for (int level = 0; level < depth; level++) end = stpcpy(end, open);
    end = stpcpy(end, middle);
    for (int level = 0; level < depth; level++) end = stpcpy(end, close);
    return end;
}

static ordain_error *tick_clone(void *data, ordain_world *clone) {
    (void)data;
    return ordain_world_tick(clone);
}

static void use_nested(const char *open, const char *close, int depth) {
    static char value[16000], game[32000];
    nested(value, open, "x", close, depth);
    char *end = game + sprintf(game, "global x: number\nkind A { n: number; me: A }\nkind B {}\n"
                                     "setup { spawn B; repeat 40 { spawn A }; A { me = it } }\n"
                                     "rule r { A { n = %s } }\nrule s { A { ", value);
    strcpy(nested(end, "me { ", "n += 1", " }", depth), " } }");

    ordain_rules *rules;
    ordain_world *world, *loaded;
    ordain_query *query;
    ordain_value result;
    ordain_bytes save;
    OK(ordain_rules_compile(game, &rules));
    OK(ordain_world_new(rules, 0, 1, &world));
    OK(ordain_world_tick(world));
    OK(ordain_world_preview(world, tick_clone, NULL, &result));
    ordain_value_clear(&result);
    OK(ordain_rules_query(rules, value, NULL, 0, &query));
    OK(ordain_world_eval(world, query, NULL, 0, &result));
    OK(ordain_world_explain(world, query, NULL, 0, &result));
    ordain_value_clear(&result);
    OK(ordain_world_save(world, &save));
    OK(ordain_world_load(rules, save.data, save.length, false, 1, &loaded));
    ordain_bytes_clear(&save);
    ordain_query_free(query);
    ordain_rules_free(rules);
    ordain_world_free(loaded);
    ordain_world_free(world);
}

static void use_nested_formula(int depth) {
    static char text[16000];
    ordain_formula *formula;
    ordain_value tree, given = ordain_number(2), endless = ordain_list(&endless, 1);
    const char *name = "x";
    double input = 0, result;
    nested(text, "abs(1 / x + ", "x", ")", depth);
    OK(ordain_formula_compile(text, &name, 1, &formula));
    FAILS(ordain_formula_call(formula, &input, 1, NULL, &result), "fault");
    OK(ordain_formula_explain(formula, ordain_list(&given, 1), NULL, &tree));
    ordain_value_clear(&tree);
    FAILS(ordain_formula_eval(formula, endless, NULL, &tree), "wrong-arguments");
    ordain_formula_free(formula);
}

static void use_deep_rules(void) {
    const int depths[] = {5, 12, 40, 250};
    for (size_t at = 0; at < COUNT(depths); at++) {
        use_nested("abs(x + ", ")", depths[at]);
        use_nested("sum(every B, ", ")", depths[at]);
        use_nested_formula(depths[at]);
    }
}

/* The fibre gets the upper half of `memory`, and must leave the lower half untouched. */
static void *run_fibre(void *memory) {
    unsigned char *bytes = memory;
    ucontext_t caller, fibre;
    memset(bytes, PAINT, 2 * FIBRE_BYTES);
    CHECK(getcontext(&fibre) == 0);
    fibre.uc_stack.ss_sp = bytes + FIBRE_BYTES;
    fibre.uc_stack.ss_size = FIBRE_BYTES;
    fibre.uc_link = &caller;
    makecontext(&fibre, use_deep_rules, 0);
    CHECK(swapcontext(&caller, &fibre) == 0);
    size_t untouched = 0;
    while (bytes[untouched] == PAINT) untouched++;
    printf("the fibre used %zu bytes\n", 2 * FIBRE_BYTES - untouched);
    CHECK(untouched >= FIBRE_BYTES);
    return NULL;
}

static void a_fibre_of_64_kb_will_do_wherever_it_lies(void) {
    static unsigned char below_every_thread[2 * FIBRE_BYTES];
    unsigned char on_this_thread[2 * FIBRE_BYTES];
    pthread_t lower_thread;
    run_fibre(below_every_thread);
    run_fibre(on_this_thread);
    CHECK(pthread_create(&lower_thread, NULL, run_fibre, on_this_thread) == 0);
    CHECK(pthread_join(lower_thread, NULL) == 0);
}

static ordain_world *start_ants(size_t threads) {
    ordain_rules *rules;
    ordain_world *world;
    OK(ordain_rules_compile("kind Ant { x: number = 0.1 }\nsetup { repeat 50000 { spawn Ant } }\n"
                            "rule r { Ant { x = sin(x + random()) / 3 }; Ant { x = 1 / (x - x) } }",
                            &rules));
    OK(ordain_world_new(rules, 7, threads, &world));
    ordain_rules_free(rules);
    return world;
}

static void tick_and_hash(ordain_world *world, char hash[33]) {
    OK(ordain_world_tick(world));
    OK(ordain_world_hash(world, hash));
    ordain_world_free(world);
}

static void rounding_and_traps_change_nothing(void) {
    char usual[33], found[33];
    tick_and_hash(start_ants(1), usual);
    CHECK(fesetround(FE_UPWARD) == 0);
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
    tick_and_hash(start_ants(2), found);
    volatile double one = 1, tiny = 1e-30;
    volatile double rounded_up = one + tiny;
    CHECK(fesetenv(FE_DFL_ENV) == 0);
    CHECK(strcmp(found, usual) == 0 && rounded_up > 1);
}

static void a_world_with_threads_survives_a_fork(size_t threads) {
    ordain_world *world = start_ants(threads), *clone;
    char usual[33], found[33];
    int status;
    OK(ordain_world_clone(world, &clone));
    tick_and_hash(clone, usual);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        tick_and_hash(world, found);
        _exit(strcmp(found, usual) != 0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    ordain_world_free(world);
}

static void check_own_stack(void *calls, ordain_call *call, const ordain_value *args, size_t count) {
    pthread_attr_t attributes;
    void *lowest;
    size_t size;
    CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
    CHECK(pthread_attr_getstack(&attributes, &lowest, &size) == 0);
    CHECK((uintptr_t)&size - (uintptr_t)lowest < size && count == 1);
    pthread_attr_destroy(&attributes);
    ++*(int *)calls;
    ordain_call_return(call, args[0]);
}

static void *call_from_deep_rules(void *calls) {
    static char game[16000];
    char *end = stpcpy(game, "extern fn f(x: number): number\nglobal x = 1\nkind B {}\nsetup { spawn B; x = ");
    strcpy(nested(end, "sum(every B, ", "f(x)", ")", 250), " }");
    ordain_builder *builder = ordain_builder_new();
    ordain_rules *rules;
    ordain_world *world;
    ordain_builder_source(builder, "deep.ord", game);
    ordain_builder_function(builder, "f", check_own_stack, calls);
    OK(ordain_builder_finish(builder, &rules));
    OK(ordain_world_new(rules, 0, 1, &world));
    ordain_world_free(world);
    ordain_rules_free(rules);
    return NULL;
}

/* This cannot be undone, so it must come after the fibres. */
static void threads_can_be_kept_to_their_stacks(void) {
    pthread_attr_t small;
    pthread_t thread;
    int calls = 0;
    ordain_keep_to_thread_stacks();
    call_from_deep_rules(&calls);
    CHECK(pthread_attr_init(&small) == 0 && pthread_attr_setstacksize(&small, 2 * FIBRE_BYTES) == 0);
    CHECK(pthread_create(&thread, &small, call_from_deep_rules, &calls) == 0);
    CHECK(pthread_join(thread, NULL) == 0 && calls == 2);
    pthread_attr_destroy(&small);
}

int main(void) {
    a_fibre_of_64_kb_will_do_wherever_it_lies();
    rounding_and_traps_change_nothing();
    a_world_with_threads_survives_a_fork(0);
    a_world_with_threads_survives_a_fork(2);
    threads_can_be_kept_to_their_stacks();
    return 0;
}
