// Stands for each program in the bin/ of a portable archive. It is linked statically, and starts the real
// program with the archive's own loader and libraries. It sets no variable, so what that program starts is
// unaffected.
#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <unistd.h>

int main(int argc, char** argv) {
    using Path = std::array<char, std::size_t{2} * PATH_MAX>;
    std::array<char, PATH_MAX> own{};
    if (readlink("/proc/self/exe", own.data(), own.size() - 1) < 0) {
        std::perror("/proc must be mounted: /proc/self/exe");
        return 4;
    }
    char* const slash = std::strrchr(own.data(), '/');
    *slash = '\0';
    // The loader has the program's name there, so that the process has it too.
    Path loader{};
    std::snprintf(loader.data(), loader.size(), "%s/../libexec/%s", own.data(), slash + 1);
    Path program{};
    std::snprintf(program.data(), program.size(), "%s/../lib/portable/%s", own.data(), slash + 1);

    // $ORIGIN is the program's folder, whose path may hold the loader's separators.
    const std::array<const char*, 6> front{argv[0],   "--library-path", "$ORIGIN",
                                           "--argv0", argv[0],          program.data()};
    auto** const arguments = static_cast<char**>(alloca((front.size() + argc) * sizeof(char*)));
    std::memcpy(static_cast<void*>(arguments), static_cast<const void*>(front.data()), sizeof front);
    std::memcpy(static_cast<void*>(arguments + front.size()), static_cast<void*>(argv + 1),
                argc * sizeof(char*));
    execv(loader.data(), arguments);
    std::fprintf(stderr, "%s cannot be run: %s; unpack the whole archive\n", loader.data(),
                 std::strerror(errno));
    return 4;
}
