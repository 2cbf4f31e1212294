// Streams, events and graphs. Work is put off for as long as CUDA's rules allow.
#include <algorithm>
#include <chrono>
#include <list>
#include <map>
#include <thread>
#include <utility>

#include "machine.hpp"

struct CUevent_st {
    CUctx_st* context;
    cudaStream_t stream = nullptr;
    long position = 0;
    std::shared_ptr<CUgraph_st> capture{};
};

struct CUgraphExec_st : CUgraph_st {};

namespace simulator {
namespace {

thread_local cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;

std::list<CUstream_st>& all_streams() {
    static auto* const streams = new std::list<CUstream_st>;
    return *streams;
}

std::map<CUctx_st*, cudaStream_t>& default_streams() {
    static auto* const streams = new std::map<CUctx_st*, cudaStream_t>;
    return *streams;
}

long end_of(const CUstream_st& stream) { return stream.finished + std::ssize(stream.queued); }

/// Gives the stream's first work a turn, and says whether that did anything.
bool advance(CUstream_st& stream) {
    if (stream.queued.empty()) return false;
    try {
        if (status_of(stream.context->device) == cudaSuccess)
            if (const progress made = stream.queued.front()(); made != progress::done) return made == progress::some;
    } catch (const fault& found) {
        note_fault(stream.context->device, found);
    }
    stream.queued.pop_front();
    ++stream.finished;
    return true;
}

bool advance_all() {
    bool any = false;
    for (CUstream_st& stream : all_streams()) any = advance(stream) || any;
    return any;
}

/// Other streams run only if this one is stuck. If all are, another thread of the host may still release one.
void run_until(CUstream_st& stream, long position) {
    using clock = std::chrono::steady_clock;
    for (clock::time_point moved = clock::now(); stream.finished < position;) {
        if (advance(stream) || advance_all()) {
            moved = clock::now();
            continue;
        }
        if (clock::now() - moved > std::chrono::seconds(30)) misuse("a kernel waits for something that never happens");
        machine_mutex().unlock();
        std::this_thread::sleep_for(std::chrono::microseconds(100));
        machine_mutex().lock();
    }
}

work wait_for(CUstream_st& other, long position) {
    return [&other, position] {
        return other.finished >= position ? progress::done : advance(other) ? progress::some : progress::none;
    };
}

/// The default stream and the blocking ones of its context wait for each other.
void follow_default_stream(CUstream_st& stream) {
    CUstream_st* const legacy = default_streams()[stream.context];
    if (legacy == nullptr || !stream.blocking) return;
    for (CUstream_st& other : all_streams())
        if (&other != &stream && other.context == stream.context && other.blocking && !other.queued.empty() &&
            (&other == legacy || &stream == legacy))
            stream.queued.push_back(wait_for(other, end_of(other)));
}

bool any_capture() {
    return std::ranges::any_of(all_streams(), [](const CUstream_st& stream) { return stream.capture != nullptr; });
}

}  // namespace

bool is_restricted() { return capture_mode != cudaStreamCaptureModeRelaxed && any_capture(); }

cudaStream_t make_stream(CUctx_st* context, bool blocking) {
    return &all_streams().emplace_back(CUstream_st{context, blocking});
}

/// The handle 1 is `cudaStreamLegacy`.
cudaStream_t stream_for(cudaStream_t handle) {
    if (reinterpret_cast<std::uintptr_t>(handle) > 1) return handle;
    cudaStream_t& stream = default_streams()[context_in_use()];
    return stream != nullptr ? stream : stream = make_stream(context_in_use(), true);
}

cudaError_t enqueue(cudaStream_t handle, work next) {
    CUstream_st& stream = *stream_for(handle);
    if (stream.context != context_in_use()) return cudaErrorInvalidResourceHandle;
    if (stream.capture != nullptr) {
        stream.capture->work.push_back(std::move(next));
    } else {
        follow_default_stream(stream);
        stream.queued.push_back(std::move(next));
    }
    return status_of(stream.context->device);
}

cudaError_t enqueue_action(cudaStream_t handle, std::function<void()> action) {
    return enqueue(handle, [action = std::move(action)] { return action(), progress::done; });
}

cudaError_t finish_stream(cudaStream_t handle) {
    CUstream_st& stream = *stream_for(handle);
    if (&stream != handle) follow_default_stream(stream);
    run_until(stream, end_of(stream));
    return status_of(stream.context->device);
}

/// The newest stream goes first, as it is the likeliest to depend on another.
void finish_device(int device) {
    std::vector<cudaStream_t> streams;
    for (CUstream_st& stream : all_streams())
        if (device < 0 || stream.context->device == device) streams.insert(streams.begin(), &stream);
    for (cudaStream_t stream : streams) run_until(*stream, end_of(*stream));
}

}  // namespace simulator

using namespace simulator;

cudaError_t cudaDeviceSynchronize() {
    return SIMULATED([] {
        if (any_capture()) return cudaErrorStreamCaptureUnsupported;
        ++control.waits;
        finish_device(context_in_use()->device);
        return status_of(context_in_use()->device);
    });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
    return SIMULATED([&] { *stream = make_stream(context_in_use(), flags != cudaStreamNonBlocking); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

#if CUDART_VERSION >= 12080
cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
    return SIMULATED([&] {
        if (stream_for(stream)->capture != nullptr) misuse("a query has spoilt a capture");
        *device = stream_for(stream)->context->device;
    });
}
#endif

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    // Whether or not it fails, no work is left.
    const call waiting{__func__};
    ++control.waits;
    if (stream_for(stream)->capture != nullptr) misuse("a wait has spoilt a capture");
    const cudaError_t status = finish_stream(stream);
    return waiting([status] { return status; });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
    return SIMULATED([&] { *event = new CUevent_st{context_in_use()}; });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return SIMULATED([&] {
        if (event->context != stream_for(stream)->context) return cudaErrorInvalidResourceHandle;
        event->stream = stream_for(stream);
        if (event->stream->capture == nullptr) follow_default_stream(*event->stream);
        event->position = end_of(*event->stream);
        event->capture = event->stream->capture;
        return cudaSuccess;
    });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
    return SIMULATED([&] {
        if (event->capture == nullptr && stream_for(stream)->capture != nullptr)
            return cudaErrorStreamCaptureUnsupported;
        if (event->capture == nullptr) return enqueue(stream, wait_for(*event->stream, event->position));
        stream_for(stream)->capture = event->capture;
        return cudaSuccess;
    });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    delete event;
    return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
    const std::lock_guard lock(machine_mutex());
    context_in_use();
    std::swap(*mode, capture_mode);
    return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
    return SIMULATED([&] {
        *status = stream_for(stream)->capture != nullptr ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
    });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
    return SIMULATED([&] { stream->capture = std::make_shared<CUgraph_st>(); });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
    return SIMULATED([&] {
        const std::shared_ptr<CUgraph_st> ended = stream->capture;
        for (CUstream_st& each : all_streams())
            if (each.capture == ended) each.capture = nullptr;
        *graph = new CUgraph_st(*ended);
    });
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned /*flags*/) {
    return SIMULATED([&] { *graph = new CUgraph_st; });
}

namespace {

/// The model runs a graph's nodes in turn, so each must say that it follows the last. `queue(stream)` gives the work.
cudaError_t add_node(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, std::size_t count,
                     auto queue) {
    const auto last = [graph] { return reinterpret_cast<cudaGraphNode_t>(graph->work.size()); };
    if (count != (graph->work.empty() ? 0 : 1) || (count > 0 && *after != last()))
        misuse("a node of a graph does not follow the one before");
    std::unique_lock lock(machine_mutex());
    CUstream_st unlisted{context_in_use(), false, {}, 0, std::shared_ptr<CUgraph_st>(std::shared_ptr<void>(), graph)};
    lock.unlock();
    const cudaError_t status = queue(&unlisted);
    *node = last();
    return status;
}

}  // namespace

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                   std::size_t count, const cudaKernelNodeParams* what) {
    return add_node(node, graph, after, count, [what](cudaStream_t stream) {
        const cudaLaunchConfig_t config{what->gridDim, what->blockDim, what->sharedMemBytes, stream, nullptr, 0};
        return cudaLaunchKernelExC(&config, what->func, what->kernelParams);
    });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                   std::size_t count, const cudaMemsetParams* what) {
    if (what->elementSize != 1 || what->height != 1) misuse("the model sets only a row of bytes in a graph");
    return add_node(node, graph, after, count, [what](cudaStream_t stream) {
        return cudaMemsetAsync(what->dst, static_cast<int>(what->value), what->width, stream);
    });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* runnable, cudaGraph_t graph, unsigned long long /*flags*/) {
    return SIMULATED([&] { *runnable = new CUgraphExec_st{*graph}; });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t stream) {
    return SIMULATED([&] {
        if (stream_for(stream)->capture != nullptr) return cudaErrorStreamCaptureUnsupported;
        ++control.graph_launches;
        for (const work& each : runnable->work) enqueue(stream, each);
        return enqueue_action(stream, [kept = runnable->memory] {});
    });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    return SIMULATED([&] { delete graph; });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t runnable) {
    return SIMULATED([&] { delete runnable; });
}
