// A* over (head, shape), where the shape holds two bits a segment: the direction to the next one.
#include <cstdint>
#include <cstdio>
#include <vector>

namespace {

struct Node {
    int head;
    uint32_t shape;
};

int solve() {
    int rows, cols, length;
    if (scanf("%d %d %d", &rows, &cols, &length) != 3) return -1;
    const int width = cols + 2, cells = (rows + 2) * width;
    const int step[4] = {-width, -1, 1, width};  // 3 - d is the opposite of d

    std::vector<char> open(cells);
    int exit_cell = 0;
    for (int r = 1; r <= rows; r++) {
        char line[256];
        if (scanf("%255s", line) != 1) return -1;
        for (int c = 1; c <= cols; c++) {
            open[r * width + c] = line[c - 1] != '#';
            if (line[c - 1] == 'E') exit_cell = r * width + c;
        }
    }

    Node start{0, 0};
    for (int i = 0, previous = 0; i < length; i++) {
        int r, c;
        if (scanf("%d %d", &r, &c) != 2) return -1;
        const int cell = (r + 1) * width + c + 1;
        if (i == 0) start.head = cell;
        for (uint32_t d = 0; i > 0 && d < 4; d++)
            if (previous + step[d] == cell) start.shape |= d << 2 * (i - 1);
        previous = cell;
    }

    std::vector<int> to_exit(cells, -1), queue{exit_cell};
    to_exit[exit_cell] = 0;
    for (size_t i = 0; i < queue.size(); i++)
        for (int offset : step) {
            const int next = queue[i] + offset;
            if (!open[next] || to_exit[next] >= 0) continue;
            to_exit[next] = to_exit[queue[i]] + 1;
            queue.push_back(next);
        }
    if (to_exit[start.head] < 0) return -1;

    // A move keeps moves + estimate or raises it by 2, so two stacks make the priority queue.
    const int bits = 2 * (length - 1);
    const uint32_t mask = (1u << bits) - 1;
    static std::vector<bool> closed;
    static std::vector<size_t> touched;
    for (size_t key : touched) closed[key] = false;
    touched.clear();
    if (closed.size() < size_t(cells) << bits) closed.resize(size_t(cells) << bits);

    std::vector<Node> now{start}, later;
    for (int bound = to_exit[start.head]; !now.empty(); bound += 2, now.swap(later)) {
        while (!now.empty()) {
            const Node node = now.back();
            now.pop_back();
            if (node.head == exit_cell) return bound;
            const size_t key = size_t(node.head) << bits | node.shape;
            if (closed[key]) continue;
            closed[key] = true;
            touched.push_back(key);

            for (uint32_t d = 0; d < 4; d++) {
                const int next = node.head + step[d];
                bool free = open[next];
                for (int i = 0, cell = node.head; free && i < bits; i += 2) {
                    cell += step[node.shape >> i & 3];
                    free = cell != next;
                }
                if (!free) continue;
                auto& stack = to_exit[next] < to_exit[node.head] ? now : later;
                stack.push_back({next, (node.shape << 2 | (3 - d)) & mask});
            }
        }
    }
    return -1;
}

}  // namespace

int main() {
    int cases;
    if (scanf("%d", &cases) != 1) return 1;
    for (int i = 1; i <= cases; i++) printf("Case %d: %d\n", i, solve());
}
