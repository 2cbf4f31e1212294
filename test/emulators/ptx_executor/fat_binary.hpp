// Reads what nvcc has embedded in an object file.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace executor {

struct fat_binary {
    /// For the latest architecture that it has.
    std::string_view ptx;
    /// Likewise.
    std::string_view cubin;

    /// What ptxas has given a kernel.
    struct resources {
        int registers = 0, stack_bytes = 0;
        std::string_view tables{};
    };
    /// By their mangled names.
    std::map<std::string, resources, std::less<>> kernels;

    /// `wrapper` is what the file gives to `__cudaRegisterFatBinary`.
    explicit fat_binary(const void* wrapper);
};

}  // namespace executor
