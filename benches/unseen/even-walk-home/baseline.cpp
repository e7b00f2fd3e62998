// The shortest even walk home from each asked town. One breadth-first search, back along the streets.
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

int main() {
    const int towns = read_int(), streets = read_int(), asked = read_int();
    std::vector<int> first(towns + 1, -1), next(streets), source(streets);
    for (int i = 0; i < streets; i++) {
        source[i] = read_int();
        const int target = read_int();
        next[i] = first[target];
        first[target] = i;
    }
    // A state is twice its town, plus 1 if the walk is odd.
    std::vector<int> steps(2 * towns + 2, -1), queue{2};
    steps[2] = 0;
    for (size_t done = 0; done < queue.size(); done++) {
        const int state = queue[done];
        for (int i = first[state / 2]; i >= 0; i = next[i]) {
            const int before = 2 * source[i] + !(state & 1);
            if (steps[before] >= 0) continue;
            steps[before] = steps[state] + 1;
            queue.push_back(before);
        }
    }
    for (int i = 0; i < asked; i++) printf("%d\n", steps[2 * read_int()]);
}
