// Dijkstra with a ring of buckets over (lit lamps, cell), in one flat array.
#include <cstdint>
#include <cstdio>
#include <vector>

namespace {

constexpr int CELL_BITS = 5, MAX_CELLS = 1 << CELL_BITS, RING = 3, IMPOSSIBLE = -1;
constexpr int DR[4] = {-1, 0, 0, 1}, DC[4] = {0, -1, 1, 0};

int solve(int rows, int cols, int home, uint32_t lamps) {
    const int cells = rows * cols;
    int neighbour[MAX_CELLS][4];
    for (int cell = 0; cell < cells; cell++)
        for (int d = 0; d < 4; d++)
            neighbour[cell][d] = (cell / cols + DR[d] + rows) % rows * cols + (cell % cols + DC[d] + cols) % cols;

    std::vector<uint8_t> best(size_t(cells) << cells, UINT8_MAX);
    std::vector<uint32_t> buckets[RING];
    size_t waiting = 0;
    auto reach = [&](uint32_t lit, int cell, int cost) {
        uint8_t& known = best[lit * cells + cell];
        if (cost >= known) return;
        known = cost;
        buckets[cost % RING].push_back(lit << CELL_BITS | cell);
        waiting++;
    };

    reach(lamps, home, 0);
    for (int cost = 0; waiting > 0; cost++) {
        std::vector<uint32_t>& bucket = buckets[cost % RING];
        for (uint32_t state : bucket) {
            const uint32_t lit = state >> CELL_BITS;
            const int cell = state % MAX_CELLS;
            if (best[lit * cells + cell] != cost) continue;
            if (lit == 0) return cost;
            for (int d = 0; d < 4; d++) {
                const int next = neighbour[cell][d], beyond = neighbour[next][d];
                reach(lit ^ 1u << next ^ 1u << beyond, next, cost + 1 + (lit >> next & 1));
            }
        }
        waiting -= bucket.size();
        bucket.clear();
    }
    return IMPOSSIBLE;
}

}  // namespace

int main() {
    int cases;
    if (scanf("%d", &cases) != 1) return 1;
    while (cases--) {
        int rows, cols, row, col;
        if (scanf("%d %d %d %d", &rows, &cols, &row, &col) != 4) return 1;
        uint32_t lamps = 0;
        for (int r = 0; r < rows; r++) {
            char line[16];
            if (scanf("%15s", line) != 1) return 1;
            for (int c = 0; c < cols; c++) lamps |= uint32_t(line[c] == '*') << (r * cols + c);
        }
        const int cost = solve(rows, cols, row * cols + col, lamps);
        if (cost == IMPOSSIBLE) puts("impossible");
        else printf("%d\n", cost);
    }
}
