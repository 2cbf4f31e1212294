// Reads what nvcc has embedded in an object file.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace executor {

struct fat_binary {
    /// For the latest architecture that it has.
    std::string_view ptx;
    /// That ptxas has given each thread of a kernel, by its mangled name.
    std::map<std::string, int, std::less<>> registers;

    /// `wrapper` is what the file gives to `__cudaRegisterFatBinary`.
    explicit fat_binary(const void* wrapper);
};

}  // namespace executor
