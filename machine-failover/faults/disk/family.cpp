#include <machine-failover/faults/disk/family.hpp>
#include <machine-failover/faults/disk/faults.hpp>
#include <machine-failover/volume/volume.hpp>

namespace failover {

Family disk_family() {
    return {
        .faults = {{"DiskFull", on_mounted_volume(disk_full())},
                   {"DiskBurn", on_mounted_volume(disk_burn())},
                   {"DiskSlow", on_mounted_volume(disk_slow())},
                   {"DiskError", on_mounted_volume(disk_error())},
                   {"DiskReadOnly", on_mounted_volume(disk_read_only())},
                   {"CorruptFile", on_mounted_volume(corrupt_file())},
                   {"WipeData", on_mounted_volume(wipe_data())},
                   {"PowerLoss", power_loss()}},
        .settings = Volume::settings(),
        .service_attributes = {{.name = "keep",
                                .type = SettingType::list,
                                .help = "Paths or patterns under dir that WipeData and CorruptFile spare."}},
        .prepare = prepare_volume};
}

}  // namespace failover
