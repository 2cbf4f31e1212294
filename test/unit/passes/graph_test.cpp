// Each pass on small graphs, and the graphs that tracing gives.
#include "support/helpers.hpp"
#include "support/vocabulary.hpp"

namespace {

using namespace st::detail;

/// Builds a graph by hand. Point 0 is the output.
struct sketch {
    graph_builder built;
    buffer<st::detail::access> points;

    sketch() { points.add({0}); }

    int load(int slot, st::offset at = {}, int level = -1) {
        points.add({slot, at, true, false, false, level >= 0, {}, position_guard_finder::all_bits});
        return built.add({opcode::load, scalar::f64, -1, level, -1, point_bits(points.size() - 1), spread::point});
    }
    int apply(opcode what, int a, int b = -1) {
        const bool to_bool = what >= opcode::logical_and && what <= opcode::not_equal;
        return built.add({what, to_bool ? scalar::boolean : scalar::f64, a, b});
    }
    int positive(int a) { return apply(opcode::greater, a, built.constant(0.0)); }
    int store(int a) {
        const int old = built.add({opcode::load, scalar::f64, -1, -1, -1, point_bits(0), spread::point});
        return built.add({opcode::store, scalar::f64, a, -1, old, point_bits(0)});
    }

    std::string text(int stores) const {
        const char* const names[] = {"out", "u", "v", "w"};
        return graph_in_words(graph_schedule<64>({all_of(built.nodes), all_of(points)}, stores).rows, names);
    }
};

int count_of(const std::string& text, const std::string& word) {
    int count = 0;
    for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++count;
    return count;
}

template <class Functor, class... Names>
std::string graph_of(Names... names) {
    const std::string all = st::describe(st::graphs, only(Functor{}, names...));
    return all.substr(all.find('\n'));
}

template <bool Reversed>
struct two_terms {
    STENCIL_FN void operator()(auto result, auto u) const {
        const auto left = [&] { return u(1) > 0 ? u(1) * 2 : u(2); };
        const auto right = [&] { return u(-1) > 0 ? u(-1) - 1 : u(-2); };
        auto x = u(), y = u();
        if (Reversed) y = right();
        x = left();
        if (!Reversed) y = right();
        result() = x / y;
    }
};

template <int Count, bool Selects>
struct sum_of_positives {
    STENCIL_FN void operator()(auto result, auto u) const {
        auto sum = u();
        for (int n = 1; n <= Count; ++n)
            if constexpr (Selects)
                sum = st::select(u(n) > 0, sum + 2 * u(n) + 1, sum);
            else if (u(n) > 0)
                sum = sum + 2 * u(n) + 1;
        result() = st::sqrt(sum * sum + 1);
    }
};

struct many_calls {
    STENCIL_FN void operator()(auto result, auto u) const {
        for (int n = 0; n < 20; ++n) result() += st::call(copy_if_positive{}, {n}, u);
    }
};

}  // namespace

TEST_CASE("a value is numbered once") {
    sketch g;
    const int u = g.load(1), v = g.load(2);
    CHECK(g.apply(opcode::add, u, v) == g.apply(opcode::add, u, v));
    CHECK(g.apply(opcode::add, u, v) != g.apply(opcode::add, v, u));
    CHECK(g.built.constant(0.0) != g.built.constant(-0.0));
    CHECK(g.built.constant(0) != g.built.constant(0U));
}

TEST_CASE("if-conversion puts the choice where the arms join") {
    sketch g;
    const int u = g.load(1), v = g.load(2), x = g.apply(opcode::add, u, v), condition = g.positive(u);
    const int known = g.built.trail.size();
    const int arm = g.apply(opcode::add, g.apply(opcode::add, x, v), u);
    const int taken = g.store(g.apply(opcode::negate, arm)), other = g.store(g.apply(opcode::negate, x));
    const int merged = if_converter(g.built).merge(condition, known, taken, other);
    CHECK(g.built.nodes[merged].a == g.apply(opcode::negate, g.built.select(condition, arm, x)));
    CHECK(g.built.nodes[merged].detail() == 0);
}

TEST_CASE("a store on one side keeps the old value on the other") {
    sketch g;
    const int u = g.load(1), condition = g.positive(u), taken = g.store(u);
    const int merged = if_converter(g.built).merge(condition, g.built.trail.size(), taken, -1);
    CHECK(g.built.nodes[merged].a == g.built.select(condition, u, g.built.nodes[taken].c));
    CHECK(g.built.nodes[merged].detail() == 1);
}

TEST_CASE("the canonical order drops what is dead, and forgets what came first") {
    sketch first, second;
    const int u = first.load(1), v = first.load(2);
    second.apply(opcode::exp, second.load(3));
    const int later_v = second.load(2), later_u = second.load(1);
    const std::string text = first.text(first.store(first.apply(opcode::subtract, u, v)));
    CHECK(text == second.text(second.store(second.apply(opcode::subtract, later_u, later_v))));
    CHECK(text == "  double v0 = u()\n  double v1 = v()\n  double v2 = subtract(v0, v1)\n  out() = v2\n");
}

TEST_CASE("a costly arm gets a block with its own loads, and a cheap one none") {
    for (const opcode what : {opcode::exp, opcode::negate}) {
        sketch g;
        const int u = g.load(1), arm = g.apply(what, g.apply(opcode::add, u, g.load(2)));
        const std::string text = g.text(g.store(g.built.select(g.positive(u), u, arm)));
        CHECK((text ==
               says("  if any !v2\n    double v3 = v()\n    double v4 = add(v0, v3)\n    double v5 = exp(v4)\n")) ==
              (what == opcode::exp));
        CHECK(count_of(text, "if any") == (what == opcode::exp ? 1 : 0));
    }
}

TEST_CASE("an arm that needs its own choice is split") {
    sketch g;
    const int u = g.load(1), condition = g.positive(u);
    const int x = g.built.select(condition, g.apply(opcode::exp, u), u);
    const int y = g.built.select(condition, g.apply(opcode::log, x), u);
    CHECK(count_of(g.text(g.store(g.apply(opcode::add, x, y))), "if any v2") == 2);
}

TEST_CASE("a costly value that two arms share waits for either") {
    sketch g;
    const int u = g.load(1), v = g.load(2), shared = g.apply(opcode::exp, u);
    const int x = g.built.select(g.positive(u), g.apply(opcode::add, shared, u), u);
    const int y = g.built.select(g.positive(v), g.apply(opcode::add, shared, v), v);
    const std::string text = g.text(g.store(g.apply(opcode::add, x, y)));
    CHECK(text == says("= exp(v0), when first needed"));
    CHECK(count_of(text, "if any") == 2);
}

TEST_CASE("an index is reported only where its value is chosen") {
    sketch g;
    const int u = g.load(1), found = g.load(2, {}, g.built.add({opcode::convert, scalar::i32, u}));
    CHECK(g.text(g.store(g.built.select(g.positive(u), found, u))) ==
          says("  int v6 = stray v(0, 0, v3)\n  int v8 = select(v2, v6, 0)\n  out() = v5\n  report v8\n"));
    CHECK(count_of(g.text(g.store(u)), "report") == 0);
}

TEST_CASE("a load is guarded by the tests that all its uses share") {
    const parameter_role roles[] = {{}, {}, {slot_kind::position, 2}, {slot_kind::size, 2}};
    sketch g;
    const int k = g.load(2), nk = g.load(3), above = g.load(1, {0, 0, 1}), below = g.load(1, {0, 0, -1});
    const int inside = g.apply(opcode::less, g.apply(opcode::add, k, g.built.constant(1)), nk);
    position_guard_finder finder(g.built.nodes, g.points, roles);
    finder.use(g.built.select(inside, g.apply(opcode::add, above, below), below), 0);
    CHECK(g.points[3].guards == 1);
    CHECK(g.points[4].guards == 0);
    CHECK(finder.tests[0] == position_test{2, position_test::relation::below, true, -1, -1});
}

TEST_CASE("a graph does not depend on the order of evaluation") {
    CHECK(graph_of<two_terms<false>>(out, in) == graph_of<two_terms<true>>(out, in));
}

TEST_CASE("ifs give the graph that selects give") {
    CHECK(graph_of<sum_of_positives<6, false>>(out, in) == graph_of<sum_of_positives<6, true>>(out, in));
}

TEST_CASE("the branches of calls add") {
    CHECK(count_of(graph_of<many_calls>(out, in), "select") == 20);
    static_assert(st::extent_of(only(many_calls{}, out, in), in) == st::extent{{0, 19}});
}

TEST_CASE("describe says that a functor has no graph") {
    CHECK(graph_of<sum_of_positives<20, false>>(out, in) == says("has no graph"));
    CHECK(plan_of(only(sum_of_positives<20, false>{}, out, in)) == says("called for each path"));
}
