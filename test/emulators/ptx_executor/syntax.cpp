#include "syntax.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <utility>

#include "../cuda_simulator/machine.hpp"

namespace executor {
namespace {

bool is_in_word(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("_$%.").find(letter) != std::string_view::npos;
}

std::string_view without_blanks(std::string_view text) {
    while (true) {
        text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
        if (!text.starts_with("//")) return text;
        text.remove_prefix(std::min(text.find('\n'), text.size()));
    }
}

std::vector<variable> parse_parameters(tokens& in) {
    std::vector<variable> all;
    if (!in.accept("(")) return all;
    while (!in.accept(")")) {
        const std::optional<variable> next = parse_variable(in);
        if (!next) unknown(in.peek());
        all.push_back(*next);
        in.accept(",");
    }
    return all;
}

std::string_view skip_block(tokens& in) {
    const char* const first = in.next().end();
    for (int depth = 1;;) {
        const std::string_view token = in.next();
        if (token.empty()) unknown("a block without an end");
        depth += token == "{" ? 1 : token == "}" ? -1 : 0;
        if (depth == 0) return {first, token.begin()};
    }
}

}  // namespace

void unknown(std::string_view what) {
    throw simulator::fault{cudaErrorIllegalInstruction, "the executor does not know '" + std::string(what) + "'"};
}

std::string_view tokens::next() {
    rest_ = without_blanks(rest_);
    std::size_t length = std::min<std::size_t>(rest_.size(), 1);
    if (rest_.starts_with('"'))
        length = rest_.find('"', 1) + 1;
    else if (length > 0 && is_in_word(rest_[0]))
        length = static_cast<std::size_t>(std::ranges::find_if_not(rest_, is_in_word) - rest_.begin());
    const std::string_view found = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return std::exchange(current_, found);
}

bool tokens::accept(std::string_view token) {
    if (current_ != token) return false;
    next();
    return true;
}

void tokens::expect(std::string_view token) {
    if (!accept(token)) unknown(current_);
}

bool tokens::at_number() const {
    return current_ == "-" || (!current_.empty() && std::isdigit(static_cast<unsigned char>(current_[0])) != 0);
}

std::uint64_t tokens::number() {
    const bool negative = accept("-");
    const std::string_view whole = next();
    std::string_view digits = whole;
    const bool hexadecimal =
        digits.size() > 2 && digits[0] == '0' && std::string_view("xXfFdD").find(digits[1]) != std::string_view::npos;
    if (hexadecimal) digits.remove_prefix(2);
    if (digits.ends_with('U')) digits.remove_suffix(1);
    std::uint64_t value = 0;
    const auto [end, status] = std::from_chars(digits.begin(), digits.end(), value, hexadecimal ? 16 : 10);
    if (status != std::errc{} || end != digits.end()) unknown(whole);
    return negative ? -value : value;
}

std::optional<data_type> type_named(std::string_view name) {
    if (name == "pred") return data_type{'p', 1};
    const std::string_view bits = name.substr(std::min<std::size_t>(name.size(), 1));
    const int bytes = bits == "8" ? 1 : bits == "16" ? 2 : bits == "32" ? 4 : bits == "64" ? 8 : 0;
    if (bytes == 0 || std::string_view("subf").find(name[0]) == std::string_view::npos) return std::nullopt;
    if (name[0] == 'f' && bytes < 4) return std::nullopt;
    return data_type{name[0], bytes};
}

std::optional<variable> parse_variable(tokens& in) {
    static const std::map<std::string_view, state_space> spaces{{".global", state_space::global},
                                                                {".const", state_space::constant},
                                                                {".shared", state_space::shared},
                                                                {".local", state_space::local},
                                                                {".param", state_space::parameter}};
    if (!spaces.contains(in.peek())) return std::nullopt;
    variable found{spaces.at(in.next())};
    std::size_t element = 0;
    while (in.peek().starts_with('.')) {
        const std::string_view word = in.next();
        const std::optional<data_type> type = type_named(word.substr(1));
        if (type)
            element = static_cast<std::size_t>(type->bytes);
        else if (word != ".align" && word != ".ptr" && !spaces.contains(word))
            unknown(word);
        // One that follows the type is that of what a pointer points to.
        if (const std::size_t alignment = word == ".align" ? in.number() : 1; element == 0) found.alignment = alignment;
    }
    found.name = in.next();
    found.alignment = std::max(found.alignment, element);
    found.bytes = element;
    while (in.accept("[")) {
        found.is_unsized = in.peek() == "]";
        found.bytes *= found.is_unsized ? 0 : in.number();
        in.expect("]");
    }
    if (!in.accept("=")) return found;
    while (in.peek() != ";") {
        if (in.accept("{") || in.accept("}") || in.accept(",")) continue;
        const std::uint64_t bits = in.number();
        for (std::size_t n = 0; n < element; ++n) found.initial.push_back(static_cast<std::byte>(bits >> 8 * n));
    }
    return found;
}

module::module(std::string_view text) {
    for (tokens in(text); !in.peek().empty();) {
        if (const std::optional<variable> found = parse_variable(in)) {
            variables[found->name] = *found;
            continue;
        }
        const std::string_view word = in.next();
        if (word == ".entry" || word == ".func") {
            function found{word == ".entry", parse_parameters(in)};
            const std::string_view name = in.next();
            found.parameters = parse_parameters(in);
            // Such directives as .maxntid have had their effect on the count of registers.
            while (in.peek() != "{" && in.peek() != ";" && !in.peek().empty()) in.next();
            if (in.peek() != "{") continue;
            found.body = skip_block(in);
            functions[name] = found;
        } else if (word == ".version" || word == ".target" || word == ".address_size") {
            in.next();
        } else if (word != ";" && word != ".visible" && word != ".extern" && word != ".weak") {
            unknown(word);
        }
    }
}

}  // namespace executor
