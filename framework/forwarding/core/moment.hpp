// The first release installed this header. Moment, in core/task_moment.hpp, has taken its place.
#pragma once

#include <array>

#include <failover/core/task.hpp>

namespace failover {

// "election:ID", "elected:ID" or "rejoined:ID".
struct Sighting {
    enum class Kind {
        election,  // the leader that the action found is gone; at the latest, when the action has healed
        elected,   // another node leads; at the latest, when the action has healed
        rejoined,  // the action has healed and its nodes answer again, though they may not have caught up
    };

    Kind kind;
    std::string id;

    static std::optional<Sighting> parse(std::string_view moment) {
        for (std::size_t index = 0; index < prefixes.size(); ++index) {
            if (moment.starts_with(prefixes[index])) {
                return Sighting{static_cast<Kind>(index), std::string(moment.substr(prefixes[index].size()))};
            }
        }
        return std::nullopt;
    }

    std::string text() const { return std::string(prefixes[static_cast<std::size_t>(kind)]) + id; }

    static constexpr std::array<std::string_view, 3> prefixes{"election:", "elected:", "rejoined:"};
};

// The "ID" or "ID.end" by which `moment` is sure to come.
inline std::string at_the_latest(const std::string& moment) {
    const std::optional<Sighting> sighting = Sighting::parse(moment);
    return sighting ? sighting->id + ".end" : moment;
}

// The id of the action on which `moment` depends.
inline std::string action_behind(const std::string& moment) {
    return Trigger::parse(at_the_latest(moment)).id;
}

}  // namespace failover
