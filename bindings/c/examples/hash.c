/* hash GAME TICKS prints what `ordain run GAME --ticks TICKS --hash` prints. */
#include <ordain.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    ordain_rules *rules = NULL;
    ordain_world *world = NULL;
    char hash[33], *end = NULL;
    long ticks = argc == 3 ? strtol(argv[2], &end, 10) : -1;
    if (ticks < 0 || *end) {
        fputs("usage: hash GAME TICKS\n", stderr);
        return 2;
    }

    ordain_error *error = ordain_rules_load(argv[1], &rules);
    if (!error) error = ordain_world_new(rules, 0, 0, &world);
    while (!error && ticks-- > 0) error = ordain_world_tick(world);
    if (!error) error = ordain_world_hash(world, hash);

    int status = error ? 1 : 0;
    if (error) fprintf(stderr, "%s\n", ordain_error_text(error));
    else puts(hash);
    ordain_error_free(error);
    ordain_world_free(world);
    ordain_rules_free(rules);
    return status;
}
