#include "nn/kernels.h"

#include <atomic>

#include "base/cpu.h"

namespace qb {
namespace {

constinit std::atomic<const NetworkKernels*> chosen{nullptr};

const NetworkKernels& fastest() {
#ifdef QB_HAS_AVX2_CODE
    if (cpu_has_avx2()) {
        return kAvx2Kernels;
    }
#endif
    return kBaselineKernels;
}

}  // namespace

const NetworkKernels& network_kernels() {
    const NetworkKernels* const kernels = chosen.load(std::memory_order_relaxed);
    return kernels != nullptr ? *kernels : fastest();
}

qb_status choose_network_kernels(std::string_view name) {
    for (const NetworkKernels* const kernels : {&fastest(), &kBaselineKernels}) {
        if (name.empty() || name == kernels->name) {
            chosen.store(kernels, std::memory_order_relaxed);
            return QB_OK;
        }
    }
    const bool two = &fastest() != &kBaselineKernels;
    return fail(QB_ERROR_ARGUMENT, "there is no kernel \"", name, "\" here; this build on this ",
                "processor has ", two ? fastest().name : "only", two ? " and " : " ",
                kBaselineKernels.name);
}

}  // namespace qb
