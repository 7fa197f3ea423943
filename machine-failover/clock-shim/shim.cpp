// Preloaded into a service to shift the wall clock that it sees. It may be called from a signal handler, or
// by an allocator before any constructor has run, so no function here allocates or takes a lock.
#include <atomic>
#include <cstdlib>
#include <ctime>

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <machine-failover/clock-shim/clock_file.hpp>

// The shim runs on the service's C library, which may be older than 2.34, the default version of dlsym.
#if defined(__GLIBC__) && defined(__x86_64__)
asm(".symver dlsym, dlsym@GLIBC_2.2.5");
#elif defined(__GLIBC__) && defined(__aarch64__)
asm(".symver dlsym, dlsym@GLIBC_2.17");
#endif

namespace {

using failover::ClockFile;

constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;

ClockFile unskewed;
ClockFile* shared = &unskewed;

int ask_kernel(clockid_t clock, timespec* now) noexcept {
    return static_cast<int>(syscall(SYS_clock_gettime, clock, now));
}

// dlsym may allocate and an allocator may read the clock, so the kernel answers until start-up is over.
int (*read_true_clock)(clockid_t, timespec*) = ask_kernel;

// The definition that the shim's `Function` hides.
template <auto Function>
auto hidden(const char* name) {
    static std::atomic<void*> address;
    if (address == nullptr) {
        address = dlsym(RTLD_NEXT, name);
    }
    return reinterpret_cast<decltype(Function)>(address.load());
}

[[gnu::constructor]] void map_clock_file() {
    read_true_clock = hidden<clock_gettime>("clock_gettime");
    const char* const path = std::getenv(failover::clock_file_variable);
    const int file = path == nullptr ? -1 : open(path, O_RDWR | O_CLOEXEC);
    if (file < 0) {
        return;
    }
    ClockFile content;
    if (read(file, &content, sizeof content) == sizeof content &&
        content.format == ClockFile::current_format) {
        void* const mapped = mmap(nullptr, sizeof content, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        shared = mapped == MAP_FAILED ? shared : static_cast<ClockFile*>(mapped);
    }
    close(file);
}

std::int64_t offset_ms() {
    return std::atomic_ref(shared->offset_ms).load(std::memory_order_relaxed);
}

timespec shifted(timespec time, std::int64_t milliseconds) {
    // The borrowed second keeps the remainder positive.
    const std::int64_t nanoseconds = time.tv_nsec + milliseconds % 1000 * 1'000'000 + nanoseconds_per_second;
    return {time.tv_sec + milliseconds / 1000 - 1 + nanoseconds / nanoseconds_per_second,
            nanoseconds % nanoseconds_per_second};
}

timespec skewed(timespec now) {
    const std::int64_t offset = offset_ms();
    const std::atomic_ref served(shared->served_ms);
    if (served.load(std::memory_order_relaxed) != offset) {
        served.store(offset, std::memory_order_relaxed);
    }
    return shifted(now, offset);
}

timespec skewed_now() {
    timespec now{};
    read_true_clock(CLOCK_REALTIME, &now);
    return skewed(now);
}

// The kernel compares deadlines with the true clock. A condition variable or timer does not tell which clock
// it uses, but only a wall-clock deadline lies between 2001 and "never".
timespec true_deadline(const timespec& deadline) {
    const bool on_wall_clock = deadline.tv_sec > 1'000'000'000 && deadline.tv_sec < 1'000'000'000'000;
    return on_wall_clock ? shifted(deadline, -offset_ms()) : deadline;
}

}  // namespace

extern "C" {

int clock_gettime(clockid_t clock, timespec* now) noexcept {
    const int result = read_true_clock(clock, now);
    if (result == 0 && (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI)) {
        *now = skewed(*now);
    }
    return result;
}

int gettimeofday(timeval* now, void* zone) noexcept {
    // The header promises that `now` is not null, but the C library lets it be when `zone` is asked for.
    if (zone != nullptr) {
        syscall(SYS_gettimeofday, nullptr, zone);
    }
    if (timeval* volatile result = now; result != nullptr) {
        const timespec precise = skewed_now();
        *result = {precise.tv_sec, precise.tv_nsec / 1000};
    }
    return 0;
}

time_t time(time_t* copy) noexcept {
    const time_t now = skewed_now().tv_sec;
    if (copy != nullptr) {
        *copy = now;
    }
    return now;
}

int timespec_get(timespec* now, int base) noexcept {
    if (base != TIME_UTC) {
        return hidden<timespec_get>("timespec_get")(now, base);
    }
    *now = skewed_now();
    return base;
}

int clock_nanosleep(clockid_t clock, int flags, const timespec* when, timespec* left) {
    const timespec wanted = (flags & TIMER_ABSTIME) != 0 ? true_deadline(*when) : *when;
    return hidden<clock_nanosleep>("clock_nanosleep")(clock, flags, &wanted, left);
}

int timerfd_settime(int timer, int flags, const itimerspec* when, itimerspec* old) noexcept {
    const itimerspec wanted{
        when->it_interval, (flags & TFD_TIMER_ABSTIME) != 0 ? true_deadline(when->it_value) : when->it_value};
    return hidden<timerfd_settime>("timerfd_settime")(timer, flags, &wanted, old);
}

int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* deadline) {
    const timespec wanted = true_deadline(*deadline);
    return hidden<pthread_cond_timedwait>("pthread_cond_timedwait")(condition, mutex, &wanted);
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* deadline) {
    const timespec wanted = true_deadline(*deadline);
    return hidden<pthread_cond_clockwait>("pthread_cond_clockwait")(condition, mutex, clock, &wanted);
}

int pthread_mutex_timedlock(pthread_mutex_t* mutex, const timespec* deadline) noexcept {
    const timespec wanted = true_deadline(*deadline);
    return hidden<pthread_mutex_timedlock>("pthread_mutex_timedlock")(mutex, &wanted);
}

int sem_timedwait(sem_t* semaphore, const timespec* deadline) {
    const timespec wanted = true_deadline(*deadline);
    return hidden<sem_timedwait>("sem_timedwait")(semaphore, &wanted);
}

int sem_clockwait(sem_t* semaphore, clockid_t clock, const timespec* deadline) {
    const timespec wanted = true_deadline(*deadline);
    return hidden<sem_clockwait>("sem_clockwait")(semaphore, clock, &wanted);
}

}  // extern "C"
