// The fewest flips that sort a stack of pancakes. IDA* with the count of gaps, which a flip changes at one place only.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

static int size, stack[32];  // with the plate last

static bool has_gap(int upper, int lower) { return abs(stack[upper] - stack[lower]) != 1; }

static bool sorts(int flips, int gaps, int last) {
    if (gaps == 0) return true;
    for (int k = 2; k <= size; k++) {
        const int left = gaps - has_gap(k - 1, k) + has_gap(0, k);
        if (k == last || left >= flips) continue;
        std::reverse(stack, stack + k);
        const bool is_sorted = sorts(flips - 1, left, k);
        std::reverse(stack, stack + k);
        if (is_sorted) return true;
    }
    return false;
}

int main() {
    int cases;
    if (scanf("%d", &cases) != 1) return 2;
    while (cases-- > 0 && scanf("%d", &size) == 1) {
        for (int i = 0; i < size; i++)
            if (scanf("%d", &stack[i]) != 1) return 2;
        stack[size] = size + 1;
        int gaps = 0;
        for (int i = 0; i < size; i++) gaps += has_gap(i, i + 1);
        int flips = gaps;
        while (!sorts(flips, gaps, 0)) flips++;
        printf("%d\n", flips);
    }
}
