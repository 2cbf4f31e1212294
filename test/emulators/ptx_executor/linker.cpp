#include "linker.hpp"

#include <cxxabi.h>

#include <cstdlib>

namespace executor {
namespace {

std::string demangled(std::string_view name) {
    const std::string mangled(name);
    const std::unique_ptr<char, decltype(&std::free)> text(
        abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), std::free);
    return text != nullptr ? text.get() : mangled;
}

}  // namespace

std::shared_ptr<const program> link(const module& source, std::string_view kernel, variable_storage& storage,
                                    const std::function<std::string(std::string)>& edit) {
    if (!source.functions.contains(kernel)) unknown(kernel);
    auto made = std::make_shared<program>(program{demangled(kernel)});
    function own = source.functions.at(kernel);
    if (edit) own.body = made->edited_text = edit(std::string(own.body));
    linker(source, storage, *made).link_kernel(own);
    return made;
}

}  // namespace executor
