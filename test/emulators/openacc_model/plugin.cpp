// The model behind the interface that the runtime of g++ 12 expects of a plugin.
#include <deque>
#include <functional>
#include <mutex>
#include <vector>

#include "memory.hpp"

namespace model {
namespace {

struct queue {
    int device;
    std::deque<std::function<void()>> work{};
    std::size_t given = 0;

    void add(std::function<void()> next) {
        work.push_back(std::move(next));
        ++given;
    }
    /// Does the first `count` things that it was ever given.
    void finish(std::size_t count) {
        while (given - work.size() < count) {
            const auto next = std::move(work.front());
            work.pop_front();
            next();
        }
    }
};

struct machine {
    std::recursive_mutex mutex;
    memory devices[2];
    counters counted;
};

/// The runtime calls the plugin after static objects are gone.
machine& the() {
    static auto* const only = new machine;
    return *only;
}

thread_local int current_device = 0;

auto locked(auto action) {
    const std::lock_guard lock(the().mutex);
    return action();
}

bool copy(int device, void* to, const void* from, std::size_t bytes, bool to_host) {
    const std::lock_guard lock(the().mutex);
    if (bytes > largest_arguments) (to_host ? state().bytes_out : state().bytes_in) += bytes;
    the().devices[device].copy(to, from, bytes, to_host ? from : to);
    return true;
}

void execute(int device, void (*nest)(void*), void** addresses) {
    const std::lock_guard lock(the().mutex);
    ++state().launches;
    the().devices[device].open(true);
    nest(static_cast<void*>(addresses));
    the().devices[device].open(false);
}

bool enqueue(queue* on, std::function<void()> work) {
    const std::lock_guard lock(the().mutex);
    on->add(std::move(work));
    return true;
}

}  // namespace

counters& state() { return the().counted; }

// NOLINTBEGIN(readability-identifier-naming, misc-use-internal-linkage)
extern "C" {

unsigned GOMP_OFFLOAD_version() { return 1; }
const char* GOMP_OFFLOAD_get_name() { return "nvptx"; }
int GOMP_OFFLOAD_get_type() { return 5; }
/// It runs the host's code, and knows OpenACC. It lacks the bit for shared memory.
unsigned GOMP_OFFLOAD_get_caps() { return 2U | 8U; }
int GOMP_OFFLOAD_get_num_devices() { return 2; }
bool GOMP_OFFLOAD_init_device(int /*device*/) { return true; }
bool GOMP_OFFLOAD_fini_device(int /*device*/) { return true; }
int GOMP_OFFLOAD_load_image() { die("a program that was compiled for a real device"); }
bool GOMP_OFFLOAD_unload_image() { return true; }
std::size_t GOMP_OFFLOAD_openacc_get_property() { return 0; }

/// The runtime calls this whenever a thread changes its device.
void* GOMP_OFFLOAD_openacc_create_thread_data(int device) {
    current_device = device;
    return nullptr;
}
void GOMP_OFFLOAD_openacc_destroy_thread_data(void* /*data*/) {}

void* GOMP_OFFLOAD_alloc(int device, std::size_t bytes) {
    return locked([=] { return the().devices[device].allocate(bytes); });
}
bool GOMP_OFFLOAD_free(int device, void* first) {
    locked([=] { the().devices[device].release(first); });
    return true;
}

bool GOMP_OFFLOAD_host2dev(int device, void* to, const void* from, std::size_t bytes) {
    return copy(device, to, from, bytes, false);
}
bool GOMP_OFFLOAD_dev2host(int device, void* to, const void* from, std::size_t bytes) {
    return copy(device, to, from, bytes, true);
}
bool GOMP_OFFLOAD_dev2dev() { die("a copy within a device, for which OpenACC has no routine here"); }

void GOMP_OFFLOAD_openacc_exec(void (*nest)(void*), std::size_t /*count*/, void** /*on_host*/, void** addresses) {
    execute(current_device, nest, addresses);
}

queue* GOMP_OFFLOAD_openacc_async_construct(int device) { return new queue{device}; }
bool GOMP_OFFLOAD_openacc_async_destruct(queue* old) {
    delete old;
    return true;
}
int GOMP_OFFLOAD_openacc_async_test(queue* on) {
    return locked([=] { return on->work.empty() ? 1 : 0; });
}
bool GOMP_OFFLOAD_openacc_async_synchronize(queue* on) {
    locked([=] { on->finish(on->given); });
    return true;
}
bool GOMP_OFFLOAD_openacc_async_serialize(queue* earlier, queue* later) {
    return locked([=] { return enqueue(later, [earlier, count = earlier->given] { earlier->finish(count); }); });
}
void GOMP_OFFLOAD_openacc_async_queue_callback(queue* on, void (*callback)(void*), void* argument) {
    enqueue(on, [=] { callback(argument); });
}

void GOMP_OFFLOAD_openacc_async_exec(void (*nest)(void*), std::size_t count, void** /*on_host*/, void** addresses,
                                     unsigned* /*sizes*/, void* /*memory*/, queue* on) {
    enqueue(on,
            [=, own = std::vector(addresses, addresses + count)]() mutable { execute(on->device, nest, own.data()); });
}

/// The runtime itself queues copies of scalars from its stack, so those are read at once.
bool GOMP_OFFLOAD_openacc_async_host2dev(int device, void* to, const void* from, std::size_t bytes, queue* on) {
    if (bytes > sizeof(void*)) return enqueue(on, [=] { copy(device, to, from, bytes, false); });
    std::uintptr_t scalar = 0;
    std::memcpy(&scalar, from, bytes);
    return enqueue(on, [=] { copy(device, to, &scalar, bytes, false); });
}
bool GOMP_OFFLOAD_openacc_async_dev2host(int device, void* to, const void* from, std::size_t bytes, queue* on) {
    return enqueue(on, [=] { copy(device, to, from, bytes, true); });
}

// A queue stands in for its stream.
void* GOMP_OFFLOAD_openacc_cuda_get_stream(queue* of) { return of; }
int GOMP_OFFLOAD_openacc_cuda_set_stream() { return 0; }
void* GOMP_OFFLOAD_openacc_cuda_get_current_device() { return nullptr; }
void* GOMP_OFFLOAD_openacc_cuda_get_current_context() { return nullptr; }
}
// NOLINTEND(readability-identifier-naming, misc-use-internal-linkage)

}  // namespace model
