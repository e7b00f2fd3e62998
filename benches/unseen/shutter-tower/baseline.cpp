// Dijkstra with a ring of buckets over (cell, time modulo 12), which counts the cheapest routes.
#include <climits>
#include <cstdio>
#include <vector>

namespace {

constexpr int PERIOD = 12, MODULUS = 1'000'000'007, CLIMB_COST = 3, RING = CLIMB_COST + 1;

struct Label {
    int cost = INT_MAX, routes = 0;
};

bool passable(char glyph, int phase) {
    if (glyph >= '2' && glyph <= '4') return phase % (glyph - '0') != 0;
    return glyph != '#';
}

}  // namespace

int main() {
    int floors, rows, cols;
    if (scanf("%d %d %d", &floors, &rows, &cols) != 3) return 1;
    const int width = cols + 2, area = (rows + 2) * width;
    std::vector<char> tower((floors + 2) * area, '#');
    int start = 0, bell = 0;
    for (int f = 1; f <= floors; f++)
        for (int r = 1; r <= rows; r++) {
            char line[256];
            if (scanf("%255s", line) != 1) return 1;
            for (int c = 0; c < cols; c++) {
                const int cell = f * area + r * width + c + 1;
                tower[cell] = line[c];
                if (line[c] == 'S') start = cell;
                if (line[c] == 'B') bell = cell;
            }
        }

    std::vector<Label> labels(tower.size() * PERIOD);
    std::vector<int> buckets[RING];
    int waiting = 0;
    auto reach = [&](int cell, int phase, int cost, int routes) {
        Label& label = labels[cell * PERIOD + phase];
        if (cost < label.cost) {
            label = {cost, routes};
            buckets[cost % RING].push_back(cell * PERIOD + phase);
            waiting++;
        } else if (cost == label.cost) {
            label.routes = (label.routes + routes) % MODULUS;
        }
    };

    reach(start, 0, 0, 1);
    for (int cost = 0; waiting > 0; cost++) {
        std::vector<int>& bucket = buckets[cost % RING];
        bool arrived = false;
        int total = 0;
        for (int state : bucket) {
            const Label label = labels[state];
            if (label.cost != cost) continue;
            const int cell = state / PERIOD, phase = (state + 1) % PERIOD;
            if (cell == bell) {
                arrived = true;
                total = (total + label.routes) % MODULUS;
                continue;
            }
            for (int next : {cell - width, cell - 1, cell, cell + 1, cell + width})
                if (passable(tower[next], phase)) reach(next, phase, cost + 1, label.routes);
            if (tower[cell] != 'H') continue;
            for (int next : {cell - area, cell + area})
                if (tower[next] == 'H') reach(next, phase, cost + CLIMB_COST, label.routes);
        }
        if (arrived) {
            printf("%d %d\n", cost, total);
            return 0;
        }
        waiting -= bucket.size();
        bucket.clear();
    }
    puts("no route");
}
