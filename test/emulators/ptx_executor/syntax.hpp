// The text of PTX: its tokens, and the variables and functions of a module.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace executor {

/// For PTX that the executor does not know. The kernel fails, whether or not a thread would come to that place.
[[noreturn]] void unknown(std::string_view what);

/// A token is a word, which may have dots in it, a string, or one mark of punctuation. The end is an empty one.
class tokens {
public:
    explicit tokens(std::string_view text) : rest_(text) { next(); }

    std::string_view peek() const { return current_; }
    std::string_view next();
    /// Takes the next token if it is this one.
    bool accept(std::string_view token);
    void expect(std::string_view token);
    /// An integer with its sign, or the bits of a floating-point number.
    std::uint64_t number();
    bool at_number() const;

private:
    std::string_view current_, rest_;
};

struct data_type {
    char kind = 'b';  ///< 's', 'u', 'f' or 'b', or 'p' for a predicate.
    int bytes = 0;
};

/// From a name without its dot, such as "f64".
std::optional<data_type> type_named(std::string_view name);

enum class state_space { generic, global, constant, shared, local, parameter };

struct variable {
    state_space space = state_space::generic;
    std::string_view name{};
    std::size_t bytes = 0, alignment = 1;
    bool is_unsized = false;  ///< As dynamic shared memory is.
    std::vector<std::byte> initial{};
};

/// Nothing, with no token taken, unless a declaration of memory is next. It leaves the mark that ends it.
std::optional<variable> parse_variable(tokens& in);

struct function {
    bool is_kernel = false;
    std::vector<variable> results{}, parameters{};
    std::string_view body{};  ///< Within its braces. It is parsed when it is needed.
};

struct module {
    std::map<std::string_view, variable> variables;
    std::map<std::string_view, function> functions;

    /// The text must outlast it.
    explicit module(std::string_view text);
};

}  // namespace executor
