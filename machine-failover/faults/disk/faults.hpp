// The members of the disk family.
#pragma once

#include <machine-failover/host/fault.hpp>

namespace failover {

std::shared_ptr<const Fault> disk_full();
std::shared_ptr<const Fault> disk_burn();
std::shared_ptr<const Fault> disk_slow();
std::shared_ptr<const Fault> disk_error();
std::shared_ptr<const Fault> disk_read_only();
std::shared_ptr<const Fault> corrupt_file();
std::shared_ptr<const Fault> wipe_data();
std::shared_ptr<const Fault> power_loss();

// What `obstacle` answers, asked again after PowerLoss has mounted the volume if that may be the cause.
std::string obstacle_on_mounted_volume(const Host& host, const std::function<std::string()>& obstacle);
// `fault`, made to wait while PowerLoss has the node's volume unmounted.
std::shared_ptr<const Fault> on_mounted_volume(std::shared_ptr<const Fault> fault);

// Mounts the node's volume, if it has one.
void prepare_volume(const Host& host);

}  // namespace failover
