// The first release installed this header. Its content is now in the one below.
#pragma once

#include <failover/workload/workload.hpp>

namespace failover::workload {

using Scheme = Workload;

inline std::unique_ptr<Scheme> make_key_scheme(const Options& options, std::string prefix) {
    return make_register_workload(options, std::move(prefix));
}

inline std::unique_ptr<Scheme> make_archive_scheme(const Options& options, std::string prefix) {
    return make_archive_workload(options, std::move(prefix));
}

inline std::unique_ptr<Scheme> make_set_scheme(const Options& options, std::string prefix) {
    return make_set_workload(options, std::move(prefix));
}

inline std::unique_ptr<Scheme> make_sequence_scheme() {
    return make_monotonic_workload();
}

}  // namespace failover::workload
