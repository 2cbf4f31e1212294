// Builds a CUDA graph of what one thread gives to one stream. It adds the nodes itself: a capture would take in what
// other threads give to that stream, and make their waits for the device fail.
#pragma once

#include <vector>

#include "stencil/backend/cuda/status.hpp"
#include "stencil/language/function_ref.hpp"
#include "stencil/places/device_runtime.hpp"

namespace stencil::detail {

class cuda_graph final : public recording {
public:
    cuda_graph(device_runtime& runtime, const device_queue& queue) : runtime_(runtime), queue_(queue) {
        const context_scope scope(runtime_, queue_.context);
        check(cudaGraphCreate(&graph_, 0), "create a graph");
        in_making() = this;
    }
    cuda_graph(const cuda_graph&) = delete;
    cuda_graph& operator=(const cuda_graph&) = delete;
    /// CUDA keeps what queued replays need until they are done.
    ~cuda_graph() override {
        if (in_making() == this) in_making() = nullptr;
        try {
            const context_scope scope(runtime_, queue_.context);
            if (runnable_ != nullptr) failed(cudaGraphExecDestroy(runnable_));
            failed(cudaGraphDestroy(graph_));
            for (const scratch& each : scratch_) failed(cudaFreeAsync(each.data, queue_.stream));
        } catch (const error&) {  // NOLINT(bugprone-empty-catch)
        }
    }

    /// The one that takes what this thread would give to a stream, or null.
    static cuda_graph* recording_on(cudaStream_t stream) {
        return in_making() != nullptr && in_making()->queue_.stream == stream ? in_making() : nullptr;
    }

    // For these three the context is current. Each node follows the one before.

    void add_kernel(const cudaLaunchConfig_t& config, void* function, const void* body) {
        void* arguments[] = {const_cast<void*>(body)};
        cudaKernelNodeParams node{};
        node.func = function;
        node.gridDim = config.gridDim;
        node.blockDim = config.blockDim;
        node.sharedMemBytes = static_cast<unsigned>(config.dynamicSmemBytes);
        node.kernelParams = arguments;
        add(cudaGraphAddKernelNode, node);
    }

    void add_clear(std::byte* first, index_t bytes) {
        cudaMemsetParams node{};
        node.dst = first;
        node.elementSize = 1;
        node.width = static_cast<std::size_t>(bytes);
        node.height = 1;
        add(cudaGraphAddMemsetNode, node);
    }

    /// It lasts as long as the graph, whose runs take turns with it. `allocate()` gives more, in the stream's order.
    void* scratch_for(index_t bytes, function_ref<void*()> allocate) {
        for (const scratch& each : scratch_)
            if (each.bytes >= bytes) return each.data;
        scratch_.reserve(scratch_.size() + 1);
        return scratch_.emplace_back(scratch{allocate(), bytes}).data;
    }

    index_t launches() const override { return nodes_; }

    void finish() override {
        in_making() = nullptr;
        const context_scope scope(runtime_, queue_.context);
        check(cudaGraphInstantiate(&runnable_, graph_, 0), "prepare a graph");
    }

    void replay() override {
        const context_scope scope(runtime_, queue_.context);
        check(cudaGraphLaunch(runnable_, queue_.stream), "launch a graph");
    }

private:
    struct scratch {
        void* data;
        index_t bytes;
    };

    STENCIL_DETAIL_ONE_PER_PROGRAM static cuda_graph*& in_making();

    void add(auto adder, const auto& node) {
        cudaGraphNode_t earlier = last_;
        check(adder(&last_, graph_, nodes_ > 0 ? &earlier : nullptr, nodes_ > 0 ? 1 : 0, &node), "add to a graph");
        ++nodes_;
    }

    device_runtime& runtime_;
    device_queue queue_;
    cudaGraph_t graph_ = nullptr;
    cudaGraphExec_t runnable_ = nullptr;
    cudaGraphNode_t last_ = nullptr;
    index_t nodes_ = 0;
    std::vector<scratch> scratch_;
};

// NOLINTNEXTLINE(misc-definitions-in-headers): it is weak.
cuda_graph*& cuda_graph::in_making() {
    static thread_local cuda_graph* own = nullptr;
    return own;
}

}  // namespace stencil::detail
