#include <fmt/core.h>

#include <failover/base/error.hpp>
#include <failover/base/json.hpp>
#include <failover/load/engine/script.hpp>

namespace failover::load {
namespace {

std::optional<std::string> text_between(std::string_view text, std::string_view after,
                                        std::string_view before) {
    const auto start = text.find(after);
    if (start == std::string_view::npos) {
        return std::nullopt;
    }
    text.remove_prefix(start + after.size());
    const auto end = before.empty() ? text.size() : text.find(before);
    return end == std::string_view::npos ? std::nullopt : std::optional(std::string(text.substr(0, end)));
}

std::optional<std::string> json_at(const std::string& body, const std::string& pointer) {
    try {
        const Json value = parse_json(body, "the reply").at(Json::json_pointer(pointer));
        return value.is_string() ? value.get<std::string>() : to_text(value);
    } catch (const InputError&) {
        return std::nullopt;
    } catch (const Json::exception&) {
        return std::nullopt;
    }
}

std::optional<std::string> extract(const Extraction& extraction, const Answer& answer) {
    std::optional<std::string> source;
    if (!extraction.header.empty()) {
        source = text_between('\n' + answer.headers, '\n' + extraction.header + ':', "\n");
    } else if (!extraction.json.empty()) {
        source = json_at(answer.body, extraction.json);
    } else {
        source = answer.body;
    }
    return source ? text_between(*source, extraction.after, extraction.before) : std::nullopt;
}

bool has_variables(const Template& pieces) {
    return std::ranges::any_of(pieces, [](const Piece& piece) { return piece.variable >= 0; });
}

}  // namespace

Script::Script(const Plan& plan, Share share)
    : plan_(plan), share_(share), random_(Random(plan.seed).next() + share.index) {
    for (const Sampler& sampler : plan.samplers) {
        weights_.push_back(sampler.weight);
        auto& fixed = fixed_requests_.emplace_back();
        if (std::ranges::none_of(sampler.request, has_variables)) {
            render(sampler, {}, fixed.emplace());
        }
    }
}

Place Script::first_place() const {
    Place place;
    for (const Variable& variable : plan_.variables) {
        place.values.push_back(variable.kind == VariableKind::extracted ? variable.values[0] : "");
    }
    return place;
}

std::size_t Script::advance(Place& place) {
    if (!plan_.in_sequence) {
        draw(place.values);
        return weights_.size() == 1 ? 0 : random_.weighted(weights_);
    }
    const std::size_t sampler = place.step++ % plan_.samplers.size();
    if (sampler == 0) {
        draw(place.values);
    }
    return sampler;
}

void Script::draw(Strings& values) {
    const std::uint64_t turn = draws_++ * share_.count + share_.index;
    for (std::size_t index = 0; index < values.size(); ++index) {
        const Variable& variable = plan_.variables[index];
        if (variable.kind == VariableKind::column) {
            values[index] = variable.values[turn % variable.values.size()];
        } else if (variable.kind != VariableKind::extracted) {
            const std::uint64_t range = variable.max - variable.min + 1;
            const std::uint64_t offset =
                variable.kind == VariableKind::counter ? turn % range : random_.below(range);
            values[index] = std::to_string(variable.min + static_cast<std::int64_t>(offset));
        }
    }
}

const std::string& Script::rendered(const Template& pieces, const Strings& values) {
    part_.clear();
    append_rendered(part_, pieces, values);
    return part_;
}

void Script::render(const Sampler& sampler, const Strings& values, std::string& out) {
    out.clear();
    if (sampler.destination.protocol == Protocol::redis) {
        out.append("*").append(std::to_string(sampler.request.size())).append("\r\n");
        for (const Template& argument : sampler.request) {
            append_bulk_string(out, rendered(argument, values));
        }
        return;
    }
    append_rendered(out, sampler.request[0], values);
    if (sampler.request.size() > 1) {
        const std::string& body = rendered(sampler.request[1], values);
        out.append("Content-Length: ").append(std::to_string(body.size())).append("\r\n\r\n").append(body);
    } else if (sampler.destination.protocol == Protocol::http) {
        out += "\r\n";
    }
}

std::string_view Script::request(std::size_t sampler, const Place& place, std::string& scratch) {
    if (fixed_requests_[sampler]) {
        return *fixed_requests_[sampler];
    }
    render(plan_.samplers[sampler], place.values, scratch);
    return scratch;
}

std::optional<RequestFailed> Script::judge(std::size_t sampler, const Answer& answer, Place& place) {
    const Sampler& expected = plan_.samplers[sampler];
    const auto covers = [&](const auto& range) {
        return range.first <= answer.status && answer.status <= range.second;
    };
    if (!expected.statuses.empty() && std::ranges::none_of(expected.statuses, covers)) {
        return RequestFailed(Failure::status, fmt::format("HTTP status {}", answer.status));
    }
    if (!answer.error.empty()) {
        return RequestFailed(Failure::status, answer.error);
    }
    if (!expected.must_contain.empty() &&
        answer.body.find(rendered(expected.must_contain, place.values)) == std::string::npos) {
        return RequestFailed(Failure::assertion, "the reply lacks the text that it must contain");
    }
    for (const Extraction& extraction : expected.extractions) {
        auto value = extract(extraction, answer);
        if (!value) {
            return RequestFailed(Failure::assertion, fmt::format("the reply has no value for '{}'",
                                                                 plan_.variables[extraction.variable].name));
        }
        place.values[extraction.variable] = std::move(*value);
    }
    return std::nullopt;
}

}  // namespace failover::load
