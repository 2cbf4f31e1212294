// Makes a program of a kernel's text, and that of the functions which it calls.
#pragma once

#include <functional>
#include <memory>

#include "program.hpp"

namespace executor {

/// The memory of a module's global and constant variables, by their names. All devices share it.
using variable_storage = std::map<std::string_view, std::vector<std::byte>>;

/// `edit` may be null. Throws a `fault` if it does not know some of the PTX.
std::shared_ptr<const program> link(const module& source, std::string_view kernel, variable_storage& storage,
                                    const std::function<std::string(std::string)>& edit);

}  // namespace executor
