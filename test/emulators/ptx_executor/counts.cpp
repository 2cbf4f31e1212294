// Keeps the counts of each kernel, and writes them out.
#include <cstdlib>
#include <fstream>
#include <iostream>

#include "executor.hpp"

namespace executor {
namespace {

[[gnu::destructor]] void write_counts() {
    const char* const path = std::getenv("STENCIL_EXECUTOR_COUNTS");
    if (path == nullptr || kernel_counts().empty()) return;
    std::ofstream table(path, std::ios::app);
    table << "launches\tinstructions\twarp instructions\tbytes loaded\tbytes stored\tsectors loaded\tsectors stored\t"
             "bank conflicts\tbarriers\tkernel\n";
    for (const auto& [name, own] : kernel_counts()) {
        for (const std::uint64_t each :
             {own.launches, own.instructions, own.warp_instructions, own.bytes_loaded, own.bytes_stored,
              own.sectors_loaded, own.sectors_stored, own.bank_conflicts, own.barriers})
            table << each << '\t';
        table << name << '\n';
    }
    if (!table.flush()) std::cerr << "The executor cannot write its counts to " << path << '\n';
}

}  // namespace

std::map<std::string, counts>& kernel_counts() {
    static auto* const all = new std::map<std::string, counts>;
    return *all;
}

}  // namespace executor
