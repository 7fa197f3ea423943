#include <fcntl.h>
#include <fmt/compile.h>
#include <unistd.h>

#include <failover/base/error.hpp>
#include <failover/base/log.hpp>
#include <failover/load/engine/sample_log.hpp>
#include <failover/load/plan/csv.hpp>

namespace failover::load {
namespace {

constexpr std::string_view jtl_columns =
    "timeStamp,elapsed,label,responseCode,responseMessage,threadName,dataType,success,failureMessage,bytes,"
    "sentBytes,grpThreads,allThreads,URL,Latency,IdleTime,Connect\n";
constexpr std::ptrdiff_t flush_size = std::ptrdiff_t{64} << 10;
// More than the numbers, fixed words and commas of any line.
constexpr std::size_t line_allowance = 512;

std::int64_t rounded_ms(Micros time) {
    return (time + 500us) / 1ms;
}

}  // namespace

SampleLog::SampleLog(const Plan& plan, const SampleLogOptions& options) : limit_(options.limit) {
    try {
        file_ = open_file(options.file, O_WRONLY | O_CREAT | O_TRUNC);
    } catch (const std::system_error& error) {
        throw InputError(error.what());
    }
    std::size_t longest_texts = 0;
    for (const Sampler& sampler : plan.samplers) {
        labels_.push_back(csv_text(sampler.name));
        endings_.push_back(fmt::format("{0},{0},{1}", plan.connections, csv_text(sampler.target)));
        longest_texts = std::max(longest_texts, labels_.back().size() + endings_.back().size());
    }
    text_.resize(flush_size + longest_texts + line_allowance);
    end_ = std::ranges::copy(jtl_columns, text_.data()).out;
}

void SampleLog::start(Instant zero) {
    epoch_zero_ = std::chrono::duration_cast<Micros>(std::chrono::system_clock::now().time_since_epoch() -
                                                     (Clock::now() - zero));
    thread_ = std::jthread([this](const std::stop_token& stop) {
        while (sleep_for(20ms, stop)) {
            empty_rings();
        }
    });
}

std::uint64_t SampleLog::finish() {
    thread_ = {};
    empty_rings();
    return dropped_;
}

void SampleLog::empty_rings() {
    for (SampleRing& ring : rings_) {
        while (const auto sample = ring.pop()) {
            add_line(*sample);
            if (end_ - text_.data() >= flush_size) {
                flush();
            }
        }
    }
    flush();
}

void SampleLog::add_line(const Sample& sample) {
    const std::string_view failure =
        sample.failure ? failure_names[static_cast<std::size_t>(*sample.failure)] : "";
    const auto ms_until = [&](Micros time) {
        return rounded_ms(std::min(time, sample.finished) - sample.due);
    };
    // JMeter's other samplers answer 200 or 500 where there is no status.
    const int code = sample.status != 0 ? sample.status : (sample.failure ? 500 : 200);
    end_ = fmt::format_to(end_, FMT_COMPILE("{},{},{},{},{},load 1-{},text,{},{},{},{},{},{},0,{}\n"),
                          (epoch_zero_ + sample.due) / 1ms, ms_until(sample.finished),
                          labels_[sample.sampler], code, sample.failure ? failure : "OK", sample.user + 1,
                          !sample.failure, failure, sample.bytes_received, sample.bytes_sent,
                          endings_[sample.sampler], ms_until(sample.first_byte), ms_until(sample.connected));
    ++lines_;
}

void SampleLog::flush() {
    const std::string_view text(text_.data(), std::exchange(end_, text_.data()));
    const std::uint64_t lines = std::exchange(lines_, 0);
    if (written_ + text.size() > limit_) {
        limit_ = 0;
        dropped_ += lines;
        return;
    }
    try {
        write_all(file_.get(), text);
        written_ += text.size();
    } catch (const std::system_error& error) {
        const bool whole_lines = ftruncate(file_.get(), static_cast<off_t>(written_)) == 0;
        log::warning("the sample log ends here{}: {}", whole_lines ? "" : ", perhaps within a line",
                     error.what());
        limit_ = 0;
        dropped_ += lines;
    }
}

}  // namespace failover::load
