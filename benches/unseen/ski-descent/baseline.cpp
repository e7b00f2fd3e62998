// The most fun on the way down, with a few runs doubled. Runs lead to higher numbers, so one pass fills the table.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <vector>

static int64_t read_int() {
    int c = getchar_unlocked();
    while (c != EOF && c <= ' ') c = getchar_unlocked();
    const bool negative = c == '-';
    if (negative) c = getchar_unlocked();
    int64_t value = 0;
    for (; c >= '0'; c = getchar_unlocked()) value = value * 10 + c - '0';
    return negative ? -value : value;
}

struct Run { int to, fun, next; };

int main() {
    const int places = read_int(), count = read_int(), levels = read_int() + 1;
    std::vector<Run> runs(count);
    std::vector<int> first(places + 1, -1);
    for (int i = 0; i < count; i++) {
        const int from = read_int();
        runs[i] = {int(read_int()), int(read_int()), first[from]};
        first[from] = i;
    }
    std::vector<int64_t> best((places + 1) * levels, -1);
    best[levels] = 0;
    for (int from = 1; from < places; from++)
        for (int i = first[from]; i >= 0; i = runs[i].next)
            for (int used = 0; used < levels; used++) {
                const int64_t fun = best[from * levels + used];
                if (fun < 0) continue;
                int64_t* next = &best[runs[i].to * levels + used];
                next[0] = std::max(next[0], fun + runs[i].fun);
                if (used + 1 < levels) next[1] = std::max(next[1], fun + 2 * runs[i].fun);
            }
    printf("%lld\n", (long long)*std::max_element(best.begin() + places * levels, best.end()));
}
