// The part of graph_text.hpp that is compiled once.
#pragma once

#include "stencil/runtime/graph_text.hpp"

namespace stencil::detail {

template <class = void>
class graph_writer {
public:
    graph_writer(const schedule_row* rows, const char* const* names) : rows_(rows), names_(names) {}

    std::string block(int number, int depth) const {  // NOLINT(misc-no-recursion)
        std::string text;
        const guarded_block& own = rows_[number].block;
        for (int step = own.first; step < own.first + own.count; ++step) {
            const int n = rows_[step].step;
            text.append(2 * static_cast<std::size_t>(depth), ' ');
            if (n >= 0)
                text.append(line(n)).append(rows_[n].lazy >= 0 ? ", when first needed\n" : "\n");
            else
                text.append("if any ")
                    .append(condition(rows_[-n].block.condition, rows_[-n].block.side))
                    .append("\n")
                    .append(block(-n, depth + 1));
        }
        return text;
    }

private:
    std::string condition(int n, bool side) const { return formatted("%s%s", side ? "" : "!", operand(n).c_str()); }

    std::string operand(int n) const {
        const node& x = rows_[n].x;
        if (x.what != opcode::constant) return formatted("v%d", n);
        return x.type >= scalar::f32 ? formatted("%.9g", from_bits<double>(x.bits))
                                     : formatted("%lld", from_bits<long long>(x.bits));
    }

    std::string point(const node& x) const {
        const access& at = rows_[x.point()].point;
        std::string indices;
        for (int n = at.indices.rank - 1, computed = x.a; n >= 0; --n) {
            const bool is_computed = at.indices[n] == subscripts::unknown;
            indices.insert(0, is_computed ? formatted("[%s]", operand(rows_[computed].x.b).c_str())
                                          : formatted("[%d]", at.indices[n]));
            if (is_computed) computed = rows_[computed].x.a;
        }
        std::string place = at.at == offset{} ? "" : formatted("%d, %d, %d", at.at.i, at.at.j, at.at.k);
        if (at.any_level)
            place = formatted(x.detail() == int{static_cast<unsigned char>(level_kind::relative)} ? "%d, %d, %s"
                                                                                                  : "%d, %d, level(%s)",
                              at.at.i, at.at.j, operand(x.b).c_str());
        return formatted("%s%s(%s)", names_[at.slot], indices.c_str(),
                         x.what == opcode::member ? "a member" : place.c_str());
    }

    std::string line(int n) const {
#define STENCIL_DETAIL_NAME(name, ...) #name,
        static constexpr const char* operations[] = {"convert", STENCIL_DETAIL_OPERATIONS(STENCIL_DETAIL_NAME)};
#undef STENCIL_DETAIL_NAME
        static constexpr const char* type_names[] = {"bool",     "int8",  "uint8",  "int16", "uint16", "int",
                                                     "unsigned", "int64", "uint64", "float", "double"};
        const node& x = rows_[n].x;
        if (x.what == opcode::report) return formatted("report %s", operand(x.a).c_str());
        if (x.what == opcode::store)
            return formatted("%s = %s%s%s", point(x).c_str(), operand(x.a).c_str(), x.b < 0 ? "" : ", if any ",
                             x.b < 0 ? "" : condition(x.b, x.detail() != 0).c_str());
        std::string text =
            formatted("%s v%d = %s", type_names[static_cast<int>(x.type)], n, x.what == opcode::stray ? "stray " : "");
        if (x.has_point()) return text.append(point(x));
        text.append(operations[static_cast<int>(x.what) - static_cast<int>(opcode::convert)])
            .append("(")
            .append(operand(x.a));
        for (const int more : {x.b, x.c})
            if (more >= 0) text.append(", ").append(operand(more));
        return text.append(")");
    }

    const schedule_row* rows_;
    const char* const* names_;
};

STENCIL_DETAIL_LAZY_RUNTIME std::string graph_in_words(const schedule_row* rows, const char* const* names) {
    return graph_writer<>(rows, names).block(0, 1);
}

}  // namespace stencil::detail
