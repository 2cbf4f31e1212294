// What is particular to a mesh on several ranks. It needs three, and has the shared tests run on them too.
#include <ranges>

#include "logged_ranks.hpp"
#include "sample.hpp"
#include "unit/distributed/ranks.hpp"

namespace {

using logged::log, logged::logged_ranks, st::index_t;

constexpr st::backend::reference plainly{};

struct take_next {
    STENCIL_FN void operator()(auto out, auto in) const { out() = in(0); }
};

struct count_up {
    STENCIL_FN void operator()(auto u) const { u(0) += 1; }
};

struct logged_take {
    void operator()(auto out, auto in) const {
        ++log::calls;
        out() = in(0);
    }
};

/// A ring that no rank has in whole. Each has ten links, and the next rank's first as a ghost.
struct ring {
    mesh::partition parts{logged_ranks{}};
    index_t first = index_t{10} * parts.rank();
    mesh::set links =
        parts.make_set("links", std::views::iota(first, first + 10), {{(first + 10) % 30, (parts.rank() + 1) % 3}});
    mesh::map<1> next{links, links, std::views::iota(1, 11)};
    mesh::data<double> u{links}, v{links};

    ring() { REQUIRE(parts.ranks() == 3); }
};

TEST_CASE_FIXTURE(ring, "ghosts travel while the core runs, and only when they are stale") {
    const auto messages = [&] {
        log::sends = log::calls = 0;
        log::waits.clear();
        mesh::for_each(plainly, links, logged_take{}, mesh::write(v), mesh::read(u, next));
        return log::sends;
    };
    u(0) = 5;
    CHECK(messages() == 1);
    CHECK(log::waits == std::vector{5, 10});
    CHECK(v(9) == 5);
    CHECK(messages() == 0);

    if (parts.rank() == 1) u(0) = 6;
    CHECK(messages() == 1);
    CHECK(v(9) == (parts.rank() == 0 ? 6 : 5));

    mesh::for_each(plainly, links, count_up{}, mesh::increment(u, next));
    CHECK(messages() == 1);
    CHECK(v(9) == (parts.rank() == 0 ? 7 : 6));

    mesh::data<double[1]> parted(links);
    const auto component = parted[0];
    for (const double value : {1, 2}) {
        component(0) = value;
        mesh::for_each(
            plainly, links, [](auto out, auto in) { out() = in[0](0); }, mesh::write(v), mesh::read(parted, next));
        CHECK(v(9) == value);
    }

    const auto kept = u.view();
    messages();
    kept(0) = 8;
    CHECK(messages() == 1);
    CHECK(v(9) == 8);
    CHECK(messages() == 0);
}

TEST_CASE_FIXTURE(ring, "a write through a kept pointer is noticed, unless the caller has promised to tell") {
    const auto taken = [&] {
        mesh::for_each(plainly, links, take_next{}, mesh::write(v), mesh::read(u, next));
        return v(9);
    };
    double* const values = &u(0);
    for (const double value : {1, 10}) {
        values[0] = value;
        CHECK(taken() == value);
    }
    values[10] = 0;  // The ghost.
    CHECK(taken() == 10);

    mesh::data<double> other(links);
    other.fill(3);
    u = other;
    u = mesh::data<double>(other);
    CHECK(values == &u(0));
    CHECK(taken() == 3);

    u.trust_ghosts();
    taken();
    values[0] = 4;
    CHECK(taken() == 3);
    u.invalidate_ghosts();
    CHECK(taken() == 4);
    u(0) = 5;
    CHECK(taken() == 5);
}

/// One of the two numbers that each link writes is the zero that was there.
struct point_out {
    STENCIL_FN void operator()(auto pair, auto third, auto link) const {
        pair[0](0) = link() % 10 == 0;
        pair[1](0) = link() % 10 != 0;
        third(0) = link() % 10 == 0;
    }
};

/// The two ranks that meet write different components.
struct fill_in {
    STENCIL_FN void operator()(auto pair, auto link) const {
        if (link() % 10 == 0)
            pair[0](0) = 0;
        else
            pair[1](0) = 0;
    }
};

TEST_CASE_TEMPLATE("what two ranks write to one element is all from one of them", T, float, int, signed char) {
    const ring own;
    const mesh::map<1> meeting(own.links, own.links, {0, 1, 1, 1, 1, 1, 1, 1, 1, 10});
    const auto check = [&](const auto& over, auto... layer) {
        using set = std::remove_cvref_t<decltype(over)>;
        mesh::data<T[2], set> pair(over);
        mesh::data<T, set> third(over);
        constexpr st::backend::openmp cpu{};
        mesh::for_each(cpu, over, point_out{}, mesh::write(pair, meeting), mesh::write(third, meeting),
                       mesh::element_number);
        CHECK(pair[0](0, layer...) + pair[1](0, layer...) == 1);
        CHECK(third(0, layer...) == pair[0](0, layer...));

        pair.fill(7);
        mesh::for_each(cpu, over, fill_in{}, mesh::write(pair, meeting), mesh::element_number);
        CHECK(pair[0](0, layer...) + pair[1](0, layer...) == 0);
        CHECK(pair[0](1, layer...) == 7);
    };
    check(own.links);
    check(mesh::extruded_set(own.links, 11), 10);
}

TEST_CASE_FIXTURE(ring, "a refusal on one rank is thrown on all") {
    const bool odd = parts.rank() == 1;
    CHECK_REFUSED(mesh::map<1>(links, links, std::vector<int>(10, odd ? 11 : 0)),
                  "is 11, but that set has 11 elements, numbered from 0. Found on rank 1");
    CHECK_REFUSED(mesh::subset(links, {odd ? 10 : 0}), "no element 10 in 'links', which has 10 on this rank");
    CHECK_REFUSED(links.range(0, odd ? 11 : 10), "no range [0, 11)");
    CHECK_REFUSED(mesh::extruded_set(links, odd ? 3 : 4), "not in the same call");
    CHECK_REFUSED(mesh::compose(next, next), "Compose the maps before they are divided");
    CHECK_REFUSED(mesh::for_each(plainly, links, take_next{}, mesh::write(v), mesh::read(odd ? v : u, next)),
                  "overlaps argument 1");
    CHECK_REFUSED(mesh::for_each(plainly, links, count_up{}, mesh::read_write(u, next)), "ranks cannot take turns");
    const auto differ = [&] {
        if (odd) return mesh::for_each(plainly, links, count_up{}, mesh::increment(u, next));
        mesh::for_each(plainly, links, take_next{}, mesh::write(v), mesh::read(u, next));
    };
    CHECK_REFUSED(differ(), "not in the same call");
    const auto differ_in_maps = [&] {
        const auto nothing = [](auto /*u*/) {};
        if (odd) return mesh::for_each(plainly, links, nothing, mesh::increment(u));
        mesh::for_each(plainly, links, nothing, mesh::increment(u, next));
    };
    CHECK_REFUSED(differ_in_maps(), "not in the same call");

    const mesh::set kinds("kinds", 1);
    const mesh::map<1> kind(links, kinds, std::vector<int>(10));
    mesh::data<double> property(kinds);
    property(0) = 3;
    mesh::for_each(plainly, links, take_next{}, mesh::write(v), mesh::read(property, kind));
    CHECK(v(4) == 3);
    CHECK_REFUSED(mesh::for_each(plainly, links, count_up{}, mesh::increment(property, kind)),
                  "'kinds' is not divided");
    CHECK_REFUSED(mesh::map<1>(kinds, links, {0}), "not of its partition");

    using ghosts = std::vector<mesh::ghost>;
    const auto make = [&](index_t number, int owner) {
        parts.make_set("few", {parts.rank()}, odd ? ghosts{{number, owner}} : ghosts{});
    };
    CHECK_REFUSED(make(2, 0), "rank 1 has element 2 of 'few' as a ghost from rank 0, which does not own it");
    CHECK_REFUSED(make(2, 1), "must be another of the ranks");
    CHECK_REFUSED(make(1, 0), "the number 1 in 'few' is repeated");
}

TEST_CASE("a whole mesh is divided, and its data scattered and gathered") {
    const test::sample whole(2, 100, 3);
    const st::mpi::ranks ranks;
    const mesh::partition parts(ranks, {{whole.cells, whole.cell_owners}, {whole.vertices, whole.vertex_owners}},
                                {whole.corners});
    const mesh::set cells = parts.local(whole.cells);
    CHECK(cells.size() == std::ranges::count(whole.cell_owners, parts.rank()));
    CHECK_REFUSED(parts.local(whole.neighbours), "List it among the partition's maps");
    CHECK_REFUSED(parts.local(mesh::set("edges", 1)), "'edges' was not given to the partition");
    CHECK_REFUSED(mesh::partition(ranks, {{whole.cells, whole.vertex_owners}}), "the ownership of 'cells' was given");
    CHECK_REFUSED(mesh::partition(ranks, {{mesh::set("one", 1), {3}}}), "has the owner 3, but the ranks are 0 to 2");
    CHECK_REFUSED(mesh::partition(ranks, {{mesh::set("one", 1), {parts.rank()}}}), "different owners");

    const mesh::extruded_set all(whole.vertices, 3), own(parts.local(whole.vertices), 3);
    test::checked<short[2], mesh::extruded_set> source(all, 1, {}), part(own, 1, {});
    test::checked<float[3]> flat_source(whole.cells, 2, {}), flat_part(cells, 2, {});
    const auto there_and_back = [&](auto& from, auto& to) {
        to.data.fill(99);
        parts.scatter(to.data, from.data);
        CHECK(to.mismatches() == 0);
        from.data.fill(99);
        parts.gather(from.data, to.data);
        CHECK(from.mismatches() == 0);
    };
    there_and_back(source, part);
    there_and_back(flat_source, flat_part);
    mesh::extruded_data<short[2]> taller(mesh::extruded_set(whole.vertices, 4));
    CHECK_REFUSED(parts.gather(taller, part.data), "has the layers [0, 4) in 'vertices', but [0, 3) in its part");
    mesh::data<int> three(mesh::set("three", 3));
    CHECK_REFUSED(parts.gather(three, mesh::data<int>(parts.make_set("few", {parts.rank() / 2}, {}))),
                  "3 elements with 2 different numbers");
    mesh::data<float[3]> larger(mesh::set("more", 1000));
    CHECK_REFUSED(parts.gather(larger, flat_part.data), "but the whole set has 1000");
}

void on_one_to_three_ranks(const std::function<void(const test::world&)>& action) {
    test::on_ranks({1, 2, 3}, [&](MPI_Comm some) {
        action(
            {test::size_of(some),
             [some](const auto& sets, const auto& maps) { return mesh::partition(st::mpi::ranks{some}, sets, maps); },
             [some](std::vector<double>& numbers) {
                 MPI_Allreduce(MPI_IN_PLACE, numbers.data(), static_cast<int>(numbers.size()), MPI_DOUBLE, MPI_SUM,
                               some);
             }});
    });
}

}  // namespace

int main(int argc, char** argv) {
    const st::mpi::session session;
    test::in_each_world = on_one_to_three_ranks;
    return doctest::Context(argc, argv).run();
}
