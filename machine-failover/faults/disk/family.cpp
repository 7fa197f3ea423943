#include <failover/disk_faults/family.hpp>
#include <failover/disk_faults/faults.hpp>
#include <failover/volume/volume.hpp>

namespace failover {

Family disk_family() {
    return {
        .faults = {{"DiskFull", disk_full()},
                   {"DiskBurn", disk_burn()},
                   {"DiskSlow", disk_slow()},
                   {"DiskError", disk_error()},
                   {"DiskReadOnly", disk_read_only()},
                   {"CorruptFile", corrupt_file()},
                   {"WipeData", wipe_data()},
                   {"PowerLoss", power_loss()}},
        .settings = Volume::settings(),
        .service_attributes = {{.name = "keep",
                                .type = SettingType::list,
                                .help = "Paths or patterns under dir that WipeData and CorruptFile spare."}},
        .prepare = prepare_volume};
}

}  // namespace failover
