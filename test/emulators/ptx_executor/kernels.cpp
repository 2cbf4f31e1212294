// The calls by which nvcc's host code registers kernels and launches them.
#include <cstdlib>
#include <cstring>
#include <list>

#include "executor.hpp"
#include "fat_binary.hpp"
#include "grid.hpp"
#include "linker.hpp"
#include "machine_code.hpp"

namespace executor {
namespace {

/// One object file. It is read when one of its kernels is first used, as programs link libraries that they never call.
struct object_file {
    const void* wrapper;
    std::optional<fat_binary> binary{};
    std::optional<module> source{};
    variable_storage storage{};
    std::string listing{};
};

struct kernel {
    object_file* file;
    std::string name;
    std::shared_ptr<const program> code{};
    fat_binary::resources given{};
};

struct registry {
    std::list<object_file> files;
    std::map<const void*, kernel> kernels;  ///< By their stubs on the host.
    std::function<std::string(std::string)> edit;
    bool runs_machine_code = false;
};

registry& registered() {
    static auto* const all = new registry;
    return *all;
}

/// The machine is held.
const kernel& loaded(const void* function) try {
    if (!registered().kernels.contains(function)) simulator::misuse("a function that is no kernel is used as one");
    kernel& own = registered().kernels.at(function);
    object_file& file = *own.file;
    if (!file.binary) file.binary.emplace(file.wrapper);
    if (!file.source) file.source.emplace(file.binary->ptx);
    if (own.code != nullptr) return own;
    own.given = file.binary->kernels.at(own.name);
    own.code = link(*file.source, own.name, file.storage, registered().edit);
    if (!registered().runs_machine_code) return own;
    if (file.listing.empty()) file.listing = disassembled(file.binary->cubin);
    if (auto listed = from_listing(file.listing, own.name, *own.code, own.given.tables)) own.code = std::move(listed);
    return own;
} catch (const simulator::fault& found) {
    simulator::misuse(found.account);
}

/// From `<<<...>>>` to the kernel's stub.
thread_local cudaLaunchConfig_t pushed{};

[[gnu::constructor]] void size_machine() {
    if (const char* const asked = std::getenv("STENCIL_EXECUTOR_DEVICES")) simulator::devices = std::stoi(asked);
    if (const char* const asked = std::getenv("STENCIL_EXECUTOR_MULTIPROCESSORS"))
        simulator::multiprocessors = std::stoi(asked);
}

}  // namespace

void edit_kernels(std::function<std::string(std::string)> edit) {
    const std::lock_guard lock(simulator::machine_mutex());
    registered().edit = std::move(edit);
    for (auto& [stub, own] : registered().kernels) own.code = nullptr;
}

void run_machine_code(bool wanted) {
    const std::lock_guard lock(simulator::machine_mutex());
    registered().runs_machine_code = wanted;
    for (auto& [stub, own] : registered().kernels) own.code = nullptr;
}

}  // namespace executor

/// A multiprocessor has four parts of 16,384 registers, which it gives to a warp in units of 256.
simulator::kernel_facts simulator::facts_of(const void* function) {
    const executor::kernel& own = executor::loaded(function);
    const int per_warp = (std::max(own.given.registers, 1) + 7) / 8 * 256;
    return {std::min(64, 4 * (16384 / per_warp)), own.code->static_shared_bytes};
}

using namespace executor;

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* func, void** args) {
    std::shared_ptr<const program> code;
    fat_binary::resources given;
    {
        const std::lock_guard lock(simulator::machine_mutex());
        code = loaded(func).code;
        given = loaded(func).given;
    }
    std::vector<std::byte> parameters(code->parameter_bytes);
    for (const auto& [offset, bytes] : code->parameters) std::memcpy(parameters.data() + offset, *args++, bytes);
    return simulator::launch(*config, func, [code, parameters, given](const simulator::launch_record& asked) {
        counts& counted = kernel_counts()[code->name];
        counted.registers = given.registers;
        counted.stack_bytes = given.stack_bytes;
        counted.shared_bytes = code->static_shared_bytes + asked.shared_bytes;
        counted.resident_warps = asked.resident_warps;
        return start_grid(code, asked, parameters);
    });
}

cudaError_t cudaLaunchKernel(const void* func, dim3 gridDim, dim3 blockDim, void** args, std::size_t sharedMem,
                             cudaStream_t stream) {
    const cudaLaunchConfig_t config{gridDim, blockDim, sharedMem, stream, nullptr, 0};
    return cudaLaunchKernelExC(&config, func, args);
}

// NOLINTBEGIN(*-reserved-identifier)
extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
    const std::lock_guard lock(simulator::machine_mutex());
    return reinterpret_cast<void**>(&registered().files.emplace_back(object_file{wrapper}));
}

/// It has further arguments, which say nothing.
void __cudaRegisterFunction(void** file, const char* stub, char* /*on_device*/, const char* name) {
    const std::lock_guard lock(simulator::machine_mutex());
    registered().kernels.insert_or_assign(stub, kernel{reinterpret_cast<object_file*>(file), name});
}

// The host cannot reach a module's variables, as the calls that take a symbol are missing.
void __cudaRegisterVar() {}
void __cudaRegisterFatBinaryEnd(void** /*file*/) {}
void __cudaUnregisterFatBinary(void** /*file*/) {}
char __cudaInitModule(void** /*file*/) { return 1; }

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream) {
    pushed = {grid, block, shared_bytes, stream, nullptr, 0};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes, cudaStream_t* stream) {
    std::tie(*grid, *block, *shared_bytes, *stream) =
        std::tie(pushed.gridDim, pushed.blockDim, pushed.dynamicSmemBytes, pushed.stream);
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** handle, const void* stub) {
    *handle = stub;
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* handle, dim3 grid, dim3 block, void** args, std::size_t shared_bytes,
                               cudaStream_t stream) {
    return cudaLaunchKernel(handle, grid, block, args, shared_bytes, stream);
}
}
// NOLINTEND(*-reserved-identifier)
