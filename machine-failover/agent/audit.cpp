#include <failover/base/capped_log.hpp>
#include <failover/base/log.hpp>
#include <machine-failover/agent/audit.hpp>

namespace failover {

void audit(const Host& host, std::string_view event, std::string_view by, Json details) {
    details.update({{"format", 1}, {"time", epoch_ms()}, {"event", event}, {"by", by}});
    const std::string line = to_text(details);
    try {
        const NamedLock rotating = host.lock("the audit log", 1s);
        if (append_to_log(host.state_dir() / "audit.jsonl", line + '\n', host.settings().bytes("audit.limit"),
                          0600)) {
            return;
        }
    } catch (const std::exception& error) {
        log::error("{}", error.what());
    }
    log::error("cannot write to the audit log: {}", line);
}

}  // namespace failover
