// The earliest arrival by ferries that leave at regular times. Binary-heap Dijkstra over the ports.
#include <cstdint>
#include <cstdio>
#include <queue>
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

struct Ferry { int to, next; int64_t begin, period, length; };

int main() {
    const int ports = read_int(), count = read_int();
    std::vector<Ferry> ferries(count);
    std::vector<int> first(ports + 1, -1);
    for (int i = 0; i < count; i++) {
        const int from = read_int();
        ferries[i] = {int(read_int()), first[from], read_int(), read_int(), read_int()};
        first[from] = i;
    }
    using Arrival = std::pair<int64_t, int>;
    std::priority_queue<Arrival, std::vector<Arrival>, std::greater<>> heap;
    std::vector<int64_t> best(ports + 1, INT64_MAX);
    heap.push({best[1] = 0, 1});
    while (!heap.empty()) {
        const auto [now, port] = heap.top();
        heap.pop();
        if (now > best[port]) continue;
        if (port == ports) return printf("%lld\n", (long long)now) < 0;
        for (int i = first[port]; i >= 0; i = ferries[i].next) {
            const Ferry& ferry = ferries[i];
            const int64_t missed = now <= ferry.begin ? 0 : (now - ferry.begin + ferry.period - 1) / ferry.period;
            const int64_t arrival = ferry.begin + missed * ferry.period + ferry.length;
            if (arrival < best[ferry.to]) heap.push({best[ferry.to] = arrival, ferry.to});
        }
    }
    puts("-1");
}
