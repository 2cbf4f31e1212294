// Passes a lambda to a function that is compiled once.
#pragma once

#include <utility>

namespace stencil::detail {

/// As C++26's: it allocates nothing, and the callable must outlast it.
template <class Signature>
class function_ref;

template <class Result, class... Parameters>
class function_ref<Result(Parameters...)> {
public:
    template <class Callable>
    function_ref(const Callable& callable)
        : callable_(&callable), call_([](const void* own, Parameters... arguments) -> Result {
              return (*static_cast<const Callable*>(own))(std::forward<Parameters>(arguments)...);
          }) {}

    Result operator()(Parameters... arguments) const {
        return call_(callable_, std::forward<Parameters>(arguments)...);
    }

private:
    const void* callable_;
    Result (*call_)(const void*, Parameters...);
};

}  // namespace stencil::detail
