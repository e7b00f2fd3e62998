// The least time for all to cross a bridge with one torch. Binary-heap Dijkstra over (who is still here, the torch).
#include <algorithm>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <queue>
#include <vector>

int main() {
    int people, limit, pace[20], weight[20];
    if (scanf("%d %d", &people, &limit) != 2) return 2;
    for (int i = 0; i < people; i++)
        if (scanf("%d %d", &pace[i], &weight[i]) != 2) return 2;
    const int everyone = (1 << people) - 1;
    std::vector<int> best(2 << people, INT_MAX);
    std::priority_queue<int64_t, std::vector<int64_t>, std::greater<>> heap;  // time, state
    auto reach = [&](int here, bool has_torch, int time) {
        const int state = 2 * here + has_torch;
        if (time < best[state]) heap.push(int64_t(best[state] = time) << 32 | state);
    };
    reach(everyone, true, 0);
    while (!heap.empty()) {
        const int now = heap.top() >> 32, state = int(heap.top()), here = state / 2;
        heap.pop();
        if (now > best[state]) continue;
        if (!here) return printf("%d\n", now) < 0;
        if (state % 2 == 0) {
            for (int rest = everyone ^ here; rest; rest &= rest - 1)
                reach(here | (rest & -rest), true, now + pace[__builtin_ctz(rest)]);
            continue;
        }
        for (int firsts = here; firsts; firsts &= firsts - 1)
            for (int seconds = firsts; seconds; seconds &= seconds - 1) {
                const int a = __builtin_ctz(firsts), b = __builtin_ctz(seconds);
                if (a == b || weight[a] + weight[b] <= limit)
                    reach(here & ~(1 << a | 1 << b), false, now + std::max(pace[a], pace[b]));
            }
    }
    puts("-1");
}
