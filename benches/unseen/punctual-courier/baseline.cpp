// How many walks are at the last junction at an exact minute. A table over (minute, junction), filled in order of time.
#include <cstdio>
#include <vector>

struct Path { int a, b, minutes; };

int main() {
    constexpr int MODULUS = 1000000007, LONGEST = 20;
    int junctions, count, end;
    if (scanf("%d %d %d", &junctions, &count, &end) != 3) return 2;
    std::vector<Path> paths(count);
    for (Path& path : paths)
        if (scanf("%d %d %d", &path.a, &path.b, &path.minutes) != 3) return 2;
    std::vector<int> ways((end + LONGEST + 1) * junctions);
    std::vector<char> is_reached(ways.size());
    ways[0] = is_reached[0] = 1;
    auto walk = [&](int from, int to) {
        is_reached[to] |= is_reached[from];
        const int sum = ways[to] + ways[from];
        ways[to] = sum >= MODULUS ? sum - MODULUS : sum;
    };
    for (int now = 0; now < end; now++)
        for (const auto [a, b, minutes] : paths) {
            const int before = now * junctions - 1, after = (now + minutes) * junctions - 1;
            walk(before + a, after + b);
            walk(before + b, after + a);
        }
    const int last = (end + 1) * junctions - 1;
    printf("%s\n%d\n", is_reached[last] ? "YES" : "NO", ways[last]);
}
