// Retrograde analysis on flat arrays. It stores no edges: a state's predecessors come from undoing a step.
#include <cstdio>
#include <vector>
using namespace std;

char g[64][64];

int main() {
    int R, C;
    while (scanf("%d %d", &R, &C) == 2) {
        for (int r = 0; r < R; r++) scanf("%s", g[r]);
        int n = R * C, w0 = 0, c0 = 0;
        vector<vector<int>> walk(n), chase(n);
        vector<char> open(n), ground(n), isExit(n);
        for (int v = 0; v < n; v++) {
            char k = g[v / C][v % C];
            open[v] = k != '#', ground[v] = k == '.' || k == 'W' || k == 'C', isExit[v] = k == 'E';
            if (k == 'W') w0 = v;
            if (k == 'C') c0 = v;
        }
        const int dr[] = {-1, 0, 0, 1}, dc[] = {0, -1, 1, 0};
        for (int v = 0; v < n; v++) {
            if (ground[v]) chase[v].push_back(v);
            for (int d = 0; d < 4; d++) {
                int r = v / C + dr[d], c = v % C + dc[d], u = r * C + c;
                if (r < 0 || c < 0 || r >= R || c >= C) continue;
                if (open[v] && open[u]) walk[v].push_back(u);
                if (ground[v] && ground[u]) chase[v].push_back(u);
            }
        }
        // A state is (walker * n + chaser) * 2 + 1 if the chaser is to move.
        vector<int> steps(2 * n * n, -1), queue;
        vector<unsigned char> left(n * n);
        for (int w = 0; w < n; w++)
            for (int c = 0; c < n; c++) {
                left[w * n + c] = chase[c].size();
                if (isExit[w] && ground[c]) steps[(w * n + c) * 2 + 1] = 0, queue.push_back((w * n + c) * 2 + 1);
            }
        for (size_t i = 0; i < queue.size(); i++) {
            int s = queue[i], w = s / 2 / n, c = s / 2 % n;
            if (s & 1) {
                for (int u : walk[w]) {
                    int p = (u * n + c) * 2;
                    if (u != c && !isExit[u] && steps[p] < 0) steps[p] = steps[s] + 1, queue.push_back(p);
                }
            } else {
                for (int u : chase[c])
                    if (u != w && --left[w * n + u] == 0) {
                        int p = (w * n + u) * 2 + 1;
                        steps[p] = steps[s], queue.push_back(p);
                    }
            }
        }
        printf("%d\n", steps[(w0 * n + c0) * 2]);
    }
}
