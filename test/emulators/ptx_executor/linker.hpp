// Makes a program of a kernel's text, and that of the functions which it calls.
#pragma once

#include <functional>
#include <memory>
#include <unordered_map>

#include "program.hpp"

namespace executor {

/// The memory of a module's global and constant variables, by their names. All devices share it.
using variable_storage = std::map<std::string_view, std::vector<std::byte>>;

/// `edit` may be null. Throws a `fault` if it does not know some of the PTX.
std::shared_ptr<const program> link(const module& source, std::string_view kernel, variable_storage& storage,
                                    const std::function<std::string(std::string)>& edit);

struct symbol {
    operand value = sink;  ///< A register, or the constant that is an address.
    state_space space = state_space::generic;
    std::size_t bytes = 0;
};

using scope = std::unordered_map<std::string, symbol>;

struct linked_function {
    std::size_t entry = 0;
    operand way_back = sink;  ///< Has the position to return to. It is the sink while the function is being linked.
    std::vector<symbol> results{}, parameters{};
};

/// Gives out some more of a state space.
inline std::size_t append(std::size_t& used, const variable& wanted) {
    used = (used + wanted.alignment - 1) / wanted.alignment * wanted.alignment + wanted.bytes;
    return used - wanted.bytes;
}

/// Gives out registers, constants and memory. No function is recursive, so each keeps its own for the whole launch.
class linker {
public:
    linker(const module& source, variable_storage& storage, program& made)
        : source_(source), storage_(storage), made_(made) {
        for (operand n = 0; const std::string name : {"%tid", "%ntid", "%ctaid", "%nctaid"})
            for (const char* const axis : {".x", ".y", ".z"}) globals_[name + axis] = {n++};
        globals_["%laneid"] = {lane_index};
        globals_["_"] = {sink};
        dynamic_shared_ = new_constant(0);
    }

    void link_kernel(function kernel) {
        made_.entry = link(kernel).entry;
        append(made_.static_shared_bytes, {.alignment = 16});
        append(made_.local_bytes, {.alignment = 16});
        made_.constants.begin()[~dynamic_shared_].fill(first_address + made_.static_shared_bytes);
    }

    operand new_register() { return made_.registers++; }

    operand constant(std::uint64_t bits) {
        const auto known = constants_.find(bits);
        return known != constants_.end() ? known->second : constants_[bits] = new_constant(bits);
    }

    /// The parameters of all but the kernel itself are in local memory.
    symbol place(const variable& wanted) {
        if (wanted.space == state_space::shared)
            return {wanted.is_unsized ? dynamic_shared_
                                      : constant(first_address + append(made_.static_shared_bytes, wanted)),
                    wanted.space};
        if (wanted.space == state_space::local || wanted.space == state_space::parameter)
            return {constant(first_address + append(made_.local_bytes, wanted)), state_space::local, wanted.bytes};
        std::vector<std::byte>& memory = storage_.try_emplace(wanted.name, wanted.initial).first->second;
        memory.resize(wanted.bytes);
        made_.variables.emplace_back(memory.data(), wanted.bytes);
        return {constant(reinterpret_cast<std::uintptr_t>(memory.data())), wanted.space};
    }

    symbol global(const std::string& name) {
        if (const auto known = globals_.find(name); known != globals_.end()) return known->second;
        if (!source_.variables.contains(name)) unknown(name);
        return globals_[name] = place(source_.variables.at(name));
    }

    const linked_function& callee(std::string_view name) {
        if (!source_.functions.contains(name)) unknown("call " + std::string(name));
        const auto [known, is_new] = functions_.try_emplace(name);
        if (is_new) known->second = link(source_.functions.at(name));
        if (known->second.way_back == sink) unknown("a recursive call of " + std::string(name));
        return known->second;
    }

private:
    operand new_constant(std::uint64_t bits) {
        made_.constants.emplace_back().fill(bits);
        return -static_cast<operand>(made_.constants.size());
    }

    linked_function link(const function& own);

    const module& source_;
    variable_storage& storage_;
    program& made_;
    scope globals_;
    std::unordered_map<std::uint64_t, operand> constants_;
    std::map<std::string_view, linked_function> functions_;
    operand dynamic_shared_;
};

}  // namespace executor
