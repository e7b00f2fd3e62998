// Retrograde analysis of the reachable states, on flat arrays, with each state's predecessors in a chain.
#include <cstdio>
#include <vector>
using namespace std;

struct Edge { int from, next; };
char g[64][64];

int main() {
    int R, C;
    vector<Edge> edges;
    while (scanf("%d %d", &R, &C) == 2) {
        for (int r = 0; r < R; r++) scanf("%s", g[r]);
        int n = R * C, w0 = 0, c0 = 0;
        vector<vector<int>> walk(n), chase(n);
        vector<char> ground(n), isExit(n);
        for (int v = 0; v < n; v++) {
            char k = g[v / C][v % C];
            ground[v] = k == '.' || k == 'W' || k == 'C', isExit[v] = k == 'E';
            if (k == 'W') w0 = v;
            if (k == 'C') c0 = v;
        }
        const int dr[] = {-1, 0, 0, 1}, dc[] = {0, -1, 1, 0};
        for (int v = 0; v < n; v++) {
            chase[v].push_back(v);
            for (int d = 0; d < 4; d++) {
                int r = v / C + dr[d], c = v % C + dc[d], u = r * C + c;
                if (r < 0 || c < 0 || r >= R || c >= C) continue;
                if (g[r][c] != '#') walk[v].push_back(u);
                if (ground[u]) chase[v].push_back(u);
            }
        }
        // A state is (walker * n + chaser) * 2 + 1 if the chaser is to move.
        int start = (w0 * n + c0) * 2;
        vector<int> head(2 * n * n, -1), steps(2 * n * n, -1), found{start}, won;
        vector<unsigned char> left(2 * n * n), seen(2 * n * n);
        seen[start] = 1, edges.clear();
        auto add = [&](int s, int to) {
            edges.push_back({s, head[to]}), head[to] = edges.size() - 1;
            if (!seen[to]) seen[to] = 1, found.push_back(to);
        };
        for (size_t i = 0; i < found.size(); i++) {
            int s = found[i], w = s / 2 / n, c = s / 2 % n;
            if (isExit[w]) {
                steps[s] = 0, won.push_back(s);
            } else if (s & 1) {
                left[s] = chase[c].size();
                for (int u : chase[c]) if (u != w) add(s, (w * n + u) * 2);
            } else {
                left[s] = 1;
                for (int u : walk[w]) if (u != c) add(s, (u * n + c) * 2 + 1);
            }
        }
        for (size_t i = 0; i < won.size(); i++)
            for (int s = won[i], e = head[s]; e >= 0; e = edges[e].next)
                if (int p = edges[e].from; --left[p] == 0) steps[p] = steps[s] + (s & 1), won.push_back(p);
        printf("%d\n", steps[start]);
    }
}
