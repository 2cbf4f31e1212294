// Random sequences of calls, which must give the same values on plain fields and on any number of places.
#include <random>

#include "conditions.hpp"
#include "support/stepping.hpp"

namespace {

using st::index_t, test::next, test::now;
using whole_field = st::field<double>;
using parted_field = st::distributed_field<double>;

constexpr st::backend::openmp cpu{};
constexpr st::halo width{2, 2, 0};

// What a program does differently with the two kinds.

double* address_in(whole_field& u, st::position at) { return &u(at.i, at.j, at.k); }
double* address_in(parted_field& u, st::position at) { return u.owns(at) ? &u(at.i, at.j, at.k) : nullptr; }

using view_list = std::vector<std::pair<st::view<double>, st::position>>;
void add_views(view_list& all, whole_field& u) { all.emplace_back(u.view(), st::position{}); }
void add_views(view_list& all, parted_field& u) {
    u.for_each_part([&](st::view<double> own, const st::part& where) { all.emplace_back(own, where.origin); });
}

void load(whole_field& u, const whole_field& values) { st::copy(u, values); }
void load(parted_field& u, const whole_field& values) { u.scatter(values, st::every_rank); }

void exchange(const whole_field& /*u*/) {}
void exchange(const parted_field& u) { st::exchange_halos(u); }

template <class Field>
class program {
public:
    Field u, v, w;

    program(const Field& start, unsigned seed) : u(start), v(start), w(start), random_(seed) {}

    void do_one() {
        switch (below(12)) {
            case 0:
                return any().fill(number());
            case 1:
                return load(any(), test::random_field(u.size(), width, random_()));
            case 2:
                return exchange(any());
            case 3:
                return fill_halo(any());
            case 4:
            case 5:
                return iterate();
            case 6:
            case 7:
                return change();
            case 8:
                return st::run(cpu, only(blend<-2, 2>{}, out, in), out = v, in = w);
            default:
                change();
                return st::run(cpu, only(smooth{}, out, in), out = v, in = u);
        }
    }

private:
    index_t below(index_t n) { return static_cast<index_t>(random_() % static_cast<unsigned>(n)); }
    double number() { return static_cast<double>(below(100)) / 50 - 1; }
    Field& any() { return *std::array{&u, &v, &w}[static_cast<std::size_t>(below(3))]; }

    /// Keeps some access to a field, or writes through what has been kept, or exchanges whole fields.
    void change() {
        const index_t kind = below(8), line = below(u.size().j);
        const double value = number();
        if (kind == 0) {
            Field& own = any();
            pointers_.push_back(address_in(own, {below(u.size().i), line, 0}));
        } else if (kind == 1) {
            add_views(views_, any());
        } else if (kind <= 3) {
            for (double* const each : pointers_)
                if (each != nullptr) *each = value;
        } else if (kind <= 5) {
            for (const auto& [own, origin] : views_)
                if (line >= origin.j && line < origin.j + own.size().j)
                    for (index_t i = 0; i < own.size().i; ++i) own(i, line - origin.j, 1) += value;
        } else if (kind == 6) {
            u = any();
        } else {
            swap(u, w);
        }
    }

    void fill_halo(Field& own) {
        if (below(2) == 0)
            return st::fill_halo(cpu, own, st::side::i = st::boundary::periodic, st::side::j = test::free_surface{});
        st::fill_halo(cpu, own, st::side::all = st::boundary::mirror, st::side::j_lower = test::antiperiodic{});
    }

    void iterate() {
        const index_t steps = 1 + below(5), period = 1 + below(3);
        const auto observe = [this](index_t /*done*/) { below(3) == 0 ? fill_halo(u) : change(); };
        st::iterate(cpu, only(smooth{}, next, now), steps, st::rotate(next, now), next = v, now = u,
                    st::boundary_conditions(now, st::side::j_upper = test::line_mean{}), st::every(period, observe));
    }

    std::mt19937 random_;
    std::vector<double*> pointers_;
    view_list views_;
};

TEST_CASE("sequences of fills, writes, copies, runs and observers do not depend on the places") {
    const st::decomposition ways[] = {
        {}, {.mode = st::exchange_mode::overlapped}, {{1, 0, 1}}, {{1, 0, 1}, st::partitioners::tiled({9, 2, 2})}};
    for (unsigned seed = 0; seed < 12; ++seed) {
        INFO("seed ", seed);
        const st::shape size{3 + seed % 5, 4 + seed % 7, 2};
        const whole_field start = test::random_field(size, width, seed);
        test::on_places({1, 2, 3, 4, 5}, size, ways[seed % 4], [&](const st::composite_place& place) {
            program<whole_field> right(start, seed);
            program<parted_field> got(test::spread(place, start), seed);
            for (int call = 1; call <= 60; ++call) {
                right.do_one();
                got.do_one();
                if (call % 4 != 0) continue;
                INFO("call ", call);
                REQUIRE(test::differences(got.u, right.u) + test::differences(got.v, right.v) +
                            test::differences(got.w, right.w) ==
                        0);
            }
        });
    }
}

}  // namespace
