// Streams, events and graphs. Work is put off for as long as CUDA's rules allow.
#include <algorithm>
#include <list>
#include <map>
#include <utility>

#include "machine.hpp"

struct CUevent_st {
    CUctx_st* context;
    cudaStream_t stream = nullptr;
    long position = 0;
    std::shared_ptr<CUgraph_st> capture{};
};

namespace simulator {
namespace {

thread_local cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;

std::list<CUstream_st>& all_streams() {
    static auto* const streams = new std::list<CUstream_st>;
    return *streams;
}

long end_of(const CUstream_st& stream) { return stream.started + std::ssize(stream.queued); }

void run_until(CUstream_st& stream, long position) {
    while (stream.started < position) {
        const std::function<void()> work = std::move(stream.queued.front());
        stream.queued.pop_front();
        ++stream.started;
        stream.busy = true;
        work();
        stream.busy = false;
    }
}

bool any_capture() {
    return std::ranges::any_of(all_streams(), [](const CUstream_st& stream) { return stream.capture != nullptr; });
}

}  // namespace

bool is_restricted() { return capture_mode != cudaStreamCaptureModeRelaxed && any_capture(); }

cudaStream_t make_stream(CUctx_st* context) { return &all_streams().emplace_back(CUstream_st{context}); }

cudaStream_t stream_for(cudaStream_t handle) {
    static auto* const defaults = new std::map<CUctx_st*, cudaStream_t>;
    if (handle != nullptr) return handle;
    cudaStream_t& stream = (*defaults)[context_in_use()];
    return stream != nullptr ? stream : stream = make_stream(context_in_use());
}

cudaError_t enqueue(cudaStream_t handle, std::function<void()> work) {
    CUstream_st& stream = *stream_for(handle);
    if (stream.context != context_in_use()) return cudaErrorInvalidResourceHandle;
    if (stream.capture != nullptr)
        stream.capture->work.push_back(std::move(work));
    else
        stream.queued.push_back(std::move(work));
    return cudaSuccess;
}

/// The newest stream goes first, as it is the likeliest to depend on another.
void finish_device(int device) {
    for (auto stream = all_streams().rbegin(); stream != all_streams().rend(); ++stream)  // NOLINT(*-loop-convert)
        if (device < 0 || stream->context->device == device) run_until(*stream, end_of(*stream));
}

bool run_idle_device() {
    for (CUstream_st& stream : all_streams()) {
        const auto occupies = [&](const CUstream_st& other) {
            return other.busy && other.context->device == stream.context->device;
        };
        if (stream.queued.empty() || std::ranges::any_of(all_streams(), occupies)) continue;
        run_until(stream, stream.started + 1);
        return true;
    }
    return false;
}

}  // namespace simulator

using namespace simulator;

cudaError_t cudaDeviceSynchronize() {
    return SIMULATED([] {
        if (any_capture()) return cudaErrorStreamCaptureUnsupported;
        ++control.waits;
        finish_device(context_in_use()->device);
        return cudaSuccess;
    });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
    return SIMULATED([&] { *stream = make_stream(context_in_use()); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
    return SIMULATED([&] {
        if (stream_for(stream)->capture != nullptr) misuse("a query has spoilt a capture");
        *device = stream_for(stream)->context->device;
    });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    // Whether or not it fails, no work is left.
    const call waiting{__func__};
    ++control.waits;
    if (stream_for(stream)->capture != nullptr) misuse("a wait has spoilt a capture");
    run_until(*stream_for(stream), end_of(*stream_for(stream)));
    return waiting([] {});
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
    return SIMULATED([&] { *event = new CUevent_st{context_in_use()}; });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return SIMULATED([&] {
        if (event->context != stream_for(stream)->context) return cudaErrorInvalidResourceHandle;
        event->stream = stream_for(stream);
        event->position = end_of(*event->stream);
        event->capture = event->stream->capture;
        return cudaSuccess;
    });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
    return SIMULATED([&] {
        if (event->capture == nullptr && stream_for(stream)->capture != nullptr)
            return cudaErrorStreamCaptureUnsupported;
        if (event->capture == nullptr)
            return enqueue(stream, [mark = *event] { run_until(*mark.stream, mark.position); });
        stream_for(stream)->capture = event->capture;
        return cudaSuccess;
    });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    delete event;
    return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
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

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* runnable, cudaGraph_t graph, unsigned long long /*flags*/) {
    return SIMULATED([&] { *runnable = new CUgraph_st(*graph); });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t stream) {
    return SIMULATED([&] {
        return enqueue(stream, [graph = *runnable] {
            for (const auto& work : graph.work) work();
        });
    });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    return SIMULATED([&] { delete graph; });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t runnable) { return cudaGraphDestroy(runnable); }
