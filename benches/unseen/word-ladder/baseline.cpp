// The shortest ladders from the first word to the last. A word is four bits a letter, and indexes a flat table.
#include <cstdio>
#include <vector>

int main() {
    const int modulus = 1000000007;
    int count, length;
    if (scanf("%d %d", &count, &length) != 2) return 1;
    std::vector<int> words(count), number_of(1 << 4 * length, -1), steps(count, -1), ways(count);
    for (int i = 0; i < count; i++) {
        char letters[8];
        if (scanf("%7s", letters) != 1) return 1;
        for (int place = 0; place < length; place++) words[i] |= (letters[place] - 'a') << 4 * place;
        number_of[words[i]] = i;
    }
    std::vector<int> queue{0};
    steps[0] = 0;
    ways[0] = 1;
    for (size_t done = 0; done < queue.size() && queue[done] != count - 1; done++) {
        const int from = queue[done], word = words[from];
        const auto go = [&](int other) {
            const int to = number_of[other];
            if (to < 0) return;
            if (steps[to] < 0) {
                steps[to] = steps[from] + 1;
                queue.push_back(to);
            }
            if (steps[to] == steps[from] + 1) ways[to] = (ways[to] + ways[from]) % modulus;
        };
        int mirrored = 0;
        for (int shift = 0; shift < 4 * length; shift += 4) {
            mirrored = mirrored << 4 | (word >> shift & 15);
            for (int letter = 0; letter < 16; letter++) go((word & ~(15 << shift)) | letter << shift);
        }
        go(mirrored);
    }
    printf("%d %d\n", steps[count - 1], ways[count - 1]);
}
