// Refusals at run time.
#pragma once

#include <cstdarg>
#include <cstdio>
#include <stdexcept>
#include <string>

namespace stencil {

/// What the library throws. The message names the thing, the fault and the cure.
class error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

namespace detail {

[[noreturn, gnu::cold, gnu::format(printf, 1, 2)]] inline void fail(const char* format, ...) {
    char fault[768];
    va_list values;
    va_start(values, format);
    std::vsnprintf(fault, sizeof fault, format, values);
    va_end(values);
    throw error(std::string("stencil: ") + fault);
}

/// Holds the functor's name, as the compiler spells it.
template <class Functor>
constexpr const char* signature_with() {
    return __PRETTY_FUNCTION__;
}

inline std::string functor_in(const std::string& signature) {
    const auto first = signature.find("= ") + 2;
    return signature.substr(first, signature.rfind(']') - first);
}

}  // namespace detail
}  // namespace stencil
