// Compiles the header as C++, and runs worlds on several threads that share rules and a host
// function.
#include <ordain.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

static void ok(ordain_error *error) {
    std::unique_ptr<ordain_error, decltype(&ordain_error_free)> owned(error, ordain_error_free);
    if (error) throw std::runtime_error(ordain_error_text(error));
}

static std::string play(const ordain_rules *rules, size_t threads) {
    ordain_world *world;
    ordain_value total;
    char hash[33];
    ok(ordain_world_new(rules, 7, threads, &world));
    ok(ordain_world_spawn_many(world, "Ant", 50000));
    ok(ordain_world_tick(world));
    ok(ordain_world_global(world, "total", &total));
    ok(ordain_world_hash(world, hash));
    ordain_world_free(world);
    if (total.number != 50000.0 * 50001.0) throw std::runtime_error("the total is wrong");
    return hash;
}

int main() {
    auto twice = [](void *, ordain_call *call, const ordain_value *args, size_t) {
        ordain_call_return(call, ordain_number(args[0].number * 2));
    };
    ordain_rules *rules;
    ordain_builder *builder = ordain_builder_new();
    ordain_builder_function(builder, "twice", twice, nullptr);
    ordain_builder_source(builder, "ants.ord", R"(
        extern fn twice(x: number): number
        global total = 0
        kind Ant { load: number; luck: number }
        rule carry { Ant { load = twice(id) + trunc(sin(id)); luck = sin(random()) }; total = sum(Ant, load) }
    )");
    ok(ordain_builder_finish(builder, &rules));

    std::vector<std::string> hashes(3);
    std::vector<std::thread> players;
    for (size_t threads = 0; threads < hashes.size(); threads++) {
        players.emplace_back([&, threads] { hashes[threads] = play(rules, threads); });
    }
    for (auto &player : players) player.join();
    ordain_rules_free(rules);
    return hashes[0] == hashes[1] && hashes[1] == hashes[2] ? 0 : 1;
}
