// Breadth first, a swipe at a time, over boards of four bits a cell in an open-addressing table.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <vector>

namespace {

using Board = uint64_t;

// For each swipe: a cell of the edge that tiles slide to, the step along that edge, and the step away from it.
struct Swipe {
    int corner, along, away;
};
constexpr Swipe SWIPES[4] = {{0, 1, 4}, {0, 4, 1}, {3, 4, -1}, {12, 1, -4}};

int tile_at(Board board, int cell) { return board >> 4 * cell & 15; }

Board slide(Board board, const Swipe& swipe) {
    Board result = 0;
    for (int line = 0; line < 4; line++) {
        const int edge = swipe.corner + line * swipe.along;
        int free = edge, last = 0;
        for (int i = 0; i < 4; i++) {
            const int tile = tile_at(board, edge + i * swipe.away);
            if (tile == 0) continue;
            if (tile == last) {
                result += Board(1) << 4 * (free - swipe.away);
                last = 0;
            } else {
                result |= Board(tile) << 4 * free;
                last = tile;
                free += swipe.away;
            }
        }
    }
    return result;
}

std::vector<Board> next_boards(const std::vector<Board>& boards, int incoming) {
    int bits = 4;
    while (size_t(1) << bits < 6 * boards.size()) bits++;
    std::vector<Board> table(size_t(1) << bits), found;  // 0 is a free slot: no new board is empty
    for (Board board : boards)
        for (const Swipe& swipe : SWIPES) {
            Board next = slide(board, swipe);
            if (next == board) continue;
            int cell = 0;
            while (tile_at(next, cell) != 0) cell++;
            next |= Board(incoming) << 4 * cell;

            size_t slot = next * 0x9E3779B97F4A7C15 >> (64 - bits);
            while (table[slot] != 0 && table[slot] != next) slot = (slot + 1) & (table.size() - 1);
            if (table[slot] == next) continue;
            table[slot] = next;
            found.push_back(next);
        }
    return found;
}

}  // namespace

int main() {
    int swipes, tile;
    if (scanf("%d", &swipes) != 1) return 1;
    Board start = 0;
    for (int cell = 0; cell < 16; cell++) {
        if (scanf("%d", &tile) != 1) return 1;
        start |= Board(tile) << 4 * cell;
    }

    std::vector<Board> boards{start};
    while (swipes--) {
        if (scanf("%d", &tile) != 1) return 1;
        boards = next_boards(boards, tile);
    }

    int largest = 0;
    for (Board board : boards)
        for (int cell = 0; cell < 16; cell++) largest = std::max(largest, tile_at(board, cell));
    printf("%zu %d\n", boards.size(), largest);
}
