#include "core/recording.hpp"

#include "core/cuda_check.hpp"

namespace strata {

void Recording::play(const std::function<void()>& launch) {
#ifdef KOKKOS_ENABLE_CUDA
  const cudaStream_t stream = Execution().cuda_stream();
  // What runs only once is not worth recording.
  if (played_ && !graph_) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "cannot record a graph");
    launch();
    check(cudaStreamEndCapture(stream, &graph), "cannot record a graph");
    check(cudaGraphInstantiate(&runnable, graph), "cannot prepare a graph");
    cudaGraphDestroy(graph);
    graph_.reset(runnable, cudaGraphExecDestroy);
  }
  if (graph_) {
    check(cudaGraphLaunch(static_cast<cudaGraphExec_t>(graph_.get()), stream),
          "cannot launch a graph");
    return;
  }
#endif
  played_ = true;
  launch();
}

}  // namespace strata
