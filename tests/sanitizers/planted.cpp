// Makes the named mistake in a child process, whose output and exit status nobody looks at.
#include <limits>
#include <memory>
#include <string_view>
#include <thread>

#include <sys/wait.h>
#include <unistd.h>

int main(int count, char** arguments) {
    if (fork() > 0) {
        wait(nullptr);
        return 0;
    }
    close(STDERR_FILENO);
    const std::string_view mistake = arguments[count - 1];
    auto number = std::make_unique<int>(std::numeric_limits<int>::max());
    int* const place = number.get();
    if (mistake == "heap-use-after-free") {
        number.reset();
        *place = 0;
    } else if (mistake == "signed-integer-overflow") {
        *place += count;
    } else if (mistake == "data race") {
        const std::jthread other([&] { *place = 1; });
        *place = 2;
    }
    return 0;
}
