// Dijkstra over (town, battery), which skips a state once its town was left with as much charge.
#include <algorithm>
#include <climits>
#include <cstdio>
#include <functional>
#include <queue>
#include <tuple>
#include <vector>

namespace {

struct Road {
    int dst, minutes, drain, opens;
};

int read_int() {
    int c = getchar_unlocked(), n = 0;
    while (c != EOF && c < '0') c = getchar_unlocked();
    for (; c >= '0'; c = getchar_unlocked()) n = n * 10 + (c - '0');
    return n;
}

}  // namespace

int main() {
    const int towns = read_int(), roads = read_int(), capacity = read_int();
    std::vector<int> charge_time(towns);
    for (int& minutes : charge_time) minutes = read_int();
    std::vector<std::vector<Road>> leaving(towns);
    for (int i = 0; i < roads; i++) {
        const int src = read_int();
        leaving[src].push_back({read_int(), read_int(), read_int(), read_int()});
    }

    using Entry = std::tuple<int, int, int>;  // time, town, battery
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> heap;
    std::vector<int> earliest(size_t(towns) * (capacity + 1), INT_MAX), fullest(towns, -1);
    auto reach = [&](int time, int town, int battery) {
        int& best = earliest[size_t(town) * (capacity + 1) + battery];
        if (battery <= fullest[town] || time >= best) return;
        best = time;
        heap.emplace(time, town, battery);
    };

    reach(0, 0, capacity);
    while (!heap.empty()) {
        const auto [time, town, battery] = heap.top();
        heap.pop();
        if (town == towns - 1) {
            printf("%d\n", time);
            return 0;
        }
        if (battery <= fullest[town]) continue;
        fullest[town] = battery;
        for (const Road& road : leaving[town]) {
            const int delay = std::max(0, road.opens - time % 60);
            if (battery >= road.drain) reach(time + delay + road.minutes, road.dst, battery - road.drain);
        }
        if (charge_time[town] > 0 && battery < capacity) reach(time + charge_time[town], town, battery + 1);
    }
    puts("stranded");
}
