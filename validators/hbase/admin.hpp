// TableAdmin.java, kept running from its first use until destruction. Thread-safe: operations take turns.
#pragma once

#include <mutex>

#include <failover/base/proof.hpp>
#include <failover/base/subprocess.hpp>
#include <failover/core/context.hpp>

namespace failover {

class TableAdmin {
public:
    // Why it cannot run on this machine, or empty.
    std::string obstacle(const Context& context);

    // `request` is an object with an `operation`. Trouble is a proof that is not proven.
    Proof run(const Context& context, Json request, Duration timeout, const std::stop_token& stop);

private:
    struct Jvm {
        TempDir directory;
        Pipe requests = make_pipe();
        Pipe answers = make_pipe();
        std::optional<Subprocess> process;
    };

    void start(const Context& context);
    // Nothing if the JVM ended, or gave no answer in time.
    std::optional<std::string> await_answer(Instant deadline, const std::stop_token& stop);

    std::once_flag looked_;
    std::string class_path_;
    std::string obstacle_;

    std::mutex mutex_;
    std::unique_ptr<Jvm> jvm_;
};

}  // namespace failover
