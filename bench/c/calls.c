/* Times an effect, a query and a stat read on one entity, from C, against the same calls in Lua
 * 5.4. */
#define _POSIX_C_SOURCE 200809L

#include <lauxlib.h>
#include <lualib.h>
#include <math.h>
#include <ordain.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* A sweep visits the units in memory order. Any other order would slow Lua more than Ordain. */
enum { UNITS = 4096, SWEEPS = 4, ROUNDS = 101, QUICK_ROUNDS = 5 };

/* The Lua stack indexes of the values that army.lua returns. The stack is faster than the
 * registry. */
enum { LUA_UNITS = 1, LUA_STRIKE, LUA_THREAT, LUA_ATTACK };

static const char THREAT[] = "if(unit.hp < 500, unit.morale / 2, unit.morale) + unit.armour * range";

typedef struct {
    ordain_rules *rules;
    ordain_world *world;
    ordain_effect *strike;
    ordain_query *threat;
    ordain_field *attack;
    ordain_entity units[UNITS];
    lua_State *lua;
} Game;

/* Makes one call for the unit with index `unit`. An effect returns 0; the query that runs after it
 * checks what the effect did. */
typedef double Call(Game *game, int unit, double number);

static void fail(const char *message) {
    fprintf(stderr, "%s\n", message);
    exit(1);
}

static void ok(ordain_error *error) {
    if (error) fail(ordain_error_text(error));
}

static double ordain_strike(Game *game, int unit, double damage) {
    ordain_value args[] = {ordain_link(game->units[unit]), ordain_number(damage)};
    ok(ordain_world_call_effect(game->world, game->strike, args, 2));
    return 0;
}

static double ordain_strike_by_name(Game *game, int unit, double damage) {
    ordain_value args[] = {ordain_link(game->units[unit]), ordain_number(damage)};
    ok(ordain_world_call(game->world, "strike", args, 2));
    return 0;
}

static double ordain_threat(Game *game, int unit, double range) {
    ordain_value value, inputs[] = {ordain_link(game->units[unit]), ordain_number(range)};
    ok(ordain_world_eval(game->world, game->threat, inputs, 2, &value));
    return value.number;
}

static double ordain_attack(Game *game, int unit, double unused) {
    ordain_value value;
    (void)unused;
    ok(ordain_world_get(game->world, game->units[unit], game->attack, &value));
    return value.number;
}

/* Uses a protected call, as a real game would, so that an error in a mod cannot crash it. */
static double call_lua(lua_State *lua, int args, int results) {
    if (lua_pcall(lua, args, results, 0) != LUA_OK) fail(lua_tostring(lua, -1));
    if (results == 0) return 0;
    double result = lua_tonumber(lua, -1);
    lua_pop(lua, 1);
    return result;
}

static double lua_strike(Game *game, int unit, double damage) {
    lua_pushvalue(game->lua, LUA_STRIKE);
    lua_rawgeti(game->lua, LUA_UNITS, unit + 1);
    lua_pushnumber(game->lua, damage);
    return call_lua(game->lua, 2, 0);
}

static double lua_strike_by_name(Game *game, int unit, double damage) {
    lua_getglobal(game->lua, "strike");
    lua_rawgeti(game->lua, LUA_UNITS, unit + 1);
    lua_pushnumber(game->lua, damage);
    return call_lua(game->lua, 2, 0);
}

static double lua_threat(Game *game, int unit, double range) {
    lua_pushvalue(game->lua, LUA_THREAT);
    lua_rawgeti(game->lua, LUA_UNITS, unit + 1);
    lua_pushnumber(game->lua, range);
    return call_lua(game->lua, 2, 1);
}

static double lua_attack(Game *game, int unit, double unused) {
    (void)unused;
    lua_pushvalue(game->lua, LUA_ATTACK);
    lua_rawgeti(game->lua, LUA_UNITS, unit + 1);
    return call_lua(game->lua, 1, 1);
}

static void start_ordain(Game *game) {
    ok(ordain_rules_load(".", &game->rules));
    ok(ordain_world_new(game->rules, 0, 1, &game->world));
    for (int unit = 0; unit < UNITS; unit++) {
        ok(ordain_world_spawn(game->world, "Unit", NULL, 0, &game->units[unit]));
        ordain_value args[] = {ordain_link(game->units[unit]), ordain_number(unit)};
        ok(ordain_world_call(game->world, "enlist", args, 2));
    }
    ordain_value inputs[] = {ordain_named("unit", ordain_link(game->units[0])),
                             ordain_named("range", ordain_number(0))};
    ok(ordain_rules_effect(game->rules, "strike", &game->strike));
    ok(ordain_rules_query(game->rules, THREAT, inputs, 2, &game->threat));
    ok(ordain_rules_field(game->rules, "Unit", "attack", &game->attack));
}

static void start_lua(Game *game) {
    lua_State *lua = game->lua = luaL_newstate();
    if (!lua) fail("there is no memory for Lua");
    luaL_openlibs(lua);
    if (luaL_loadfile(lua, "army.lua") != LUA_OK) fail(lua_tostring(lua, -1));
    lua_pushinteger(lua, UNITS);
    if (lua_pcall(lua, 1, LUA_ATTACK, 0) != LUA_OK) fail(lua_tostring(lua, -1));
    lua_pushvalue(lua, LUA_STRIKE);
    lua_setglobal(lua, "strike");
}

static void end(Game *game) {
    lua_close(game->lua);
    ordain_field_free(game->attack);
    ordain_query_free(game->threat);
    ordain_effect_free(game->strike);
    ordain_world_free(game->world);
    ordain_rules_free(game->rules);
}

static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Returns the mean nanoseconds per call, and stores each unit's last result in `results`. */
static double measure(Game *game, Call *call, double results[UNITS]) {
    double start = nanoseconds();
    for (int at = 0; at < SWEEPS * UNITS; at++) {
        int unit = at % UNITS;
        results[unit] = call(game, unit, 1 + at % 13);
    }
    return (nanoseconds() - start) / (SWEEPS * UNITS);
}

static int ascending(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static double median(double times[ROUNDS]) {
    qsort(times, ROUNDS, sizeof *times, ascending);
    return times[ROUNDS / 2];
}

static const struct {
    const char *name;
    Call *contenders[2];
} ROWS[] = {
    {"effect", {ordain_strike, lua_strike}},
    {"effect, by name", {ordain_strike_by_name, lua_strike_by_name}},
    {"query", {ordain_threat, lua_threat}},
    {"stat", {ordain_attack, lua_attack}},
};

enum { ROW_COUNT = sizeof ROWS / sizeof *ROWS };

/* Allows a small difference, because Ordain rounds results to their decimal places and Lua does
 * not. */
static void check_agreement(const char *row, const double ours[UNITS], const double theirs[UNITS]) {
    for (int unit = 0; unit < UNITS; unit++) {
        if (fabs(ours[unit] - theirs[unit]) <= 1e-9) continue;
        fprintf(stderr, "%s, unit %d: %.17g, but %.17g in Lua\n", row, unit, ours[unit], theirs[unit]);
        exit(1);
    }
}

/* Compares every unit's `hp` with Lua's, because the query only shows whether `hp` is below 500. */
static void check_hp(Game *game) {
    static double theirs[UNITS];
    const double *ours;
    size_t count;
    ordain_field *hp;
    ok(ordain_rules_field(game->rules, "Unit", "hp", &hp));
    ok(ordain_world_numbers(game->world, hp, &ours, &count));
    if (count != UNITS) fail("some units are gone");
    for (int unit = 0; unit < UNITS; unit++) {
        lua_rawgeti(game->lua, LUA_UNITS, unit + 1);
        lua_getfield(game->lua, -1, "hp");
        theirs[unit] = lua_tonumber(game->lua, -1);
        lua_pop(game->lua, 2);
    }
    check_agreement("hp", ours, theirs);
    ordain_field_free(hp);
}

int main(int count, char **args) {
    static Game game;
    static double results[2][UNITS], times[ROW_COUNT][2][ROUNDS];
    bool is_quick = count == 2 && strcmp(args[1], "--quick") == 0;
    if (count > 1 && !is_quick) fail("usage: bench/c/run [--quick]");
    start_ordain(&game);
    start_lua(&game);

    for (int round = 0; round < (is_quick ? QUICK_ROUNDS : ROUNDS); round++) {
        for (int row = 0; row < ROW_COUNT; row++) {
            for (int turn = 0; turn < 2; turn++) {
                int who = (round + turn) % 2;
                times[row][who][round] = measure(&game, ROWS[row].contenders[who], results[who]);
            }
            check_agreement(ROWS[row].name, results[0], results[1]);
        }
    }
    check_hp(&game);
    end(&game);

    printf("Ordain and %s agree on %d units.\n", LUA_RELEASE, UNITS);
    if (is_quick) return 0;
    printf("\n| ns a call, from C | Ordain | Lua | ratio |\n|---|--:|--:|--:|\n");
    for (int row = 0; row < ROW_COUNT; row++) {
        double ours = median(times[row][0]), theirs = median(times[row][1]);
        printf("| %s | %.0f | %.0f | %.2fx |\n", ROWS[row].name, ours, theirs, ours / theirs);
    }
    return 0;
}
