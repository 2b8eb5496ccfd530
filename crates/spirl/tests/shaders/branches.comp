#version 450
// Every way out of a loop, a switch and a function.
// RUN: --groups 2 --bind 0:0=96xi32
layout(local_size_x = 6) in;
layout(binding = 0) buffer Results { int results[][8]; };
struct Pair { int a; vec2 b[2]; };
const Pair TABLE[2] = Pair[](Pair(1, vec2[](vec2(2), vec2(3, 4))), Pair(0, vec2[](vec2(0), vec2(0))));
int falls(int x) {
  int r = 0;
  switch (x) {
    case 0: r += 1;
    case 1: r += 2; if (x == 1) break;
    default: r += 4;
    case 7: case 8: r += 8; break;
    case 3: return -3;
    case 4: for (;;) { r += 5; if (r > 12) break; }
    case 5: switch (r) { case 15: r++; break; default: return 55; }
  }
  return r;
}
int nested(int x) {
  int r = 0;
  for (int i = 0; i < x; i++) {
    switch (i % 4) { case 0: continue; case 1: if (x > 9) { if (i > 4) return r; else continue; } break; default: r++; }
    int j = 0;
    do { if (++j == 2) continue; if (j + i > 7) break; r += j; } while (j < i && r < 50);
  }
  return r;
}
bool bump(inout int count) { return ++count % 3 != 0; }
int conditions(int x) {
  int calls = 0, r = 0;
  while (bump(calls) || calls < x && bump(r)) r += calls;
  for (int i = 0; i < 9; i += bump(calls) ? 1 : falls(i) > 9 ? 2 : 3) r ^= i;
  return r * 100 + calls;
}
int once(int x) {
  do { if ((x & 1) == 1) break; x *= 3; } while (false);
  while (true) { if (x > 5) return x; else return -x; }
}
int dead(int x) {
  for (int i = 0; i < 3; i++) { if (x > i) { break; x = 9; } else { continue; x = 8; } }
  switch (x) { default: break; }
  if (x > 2) return 1; else return 2;
}
void swap(inout int a, inout int b) { int t = a; a = b; b = t; }
void main() {
  int x = int(gl_GlobalInvocationID.x), a = 1, b = 2;
  for (int i = 0; i < x; i++) swap(a, b);
  Pair p = TABLE[x & 1];
  p.b[x / 2 & 1].y += x;
  results[x] = int[](falls(x), nested(x), conditions(x), once(x), dead(x), a * 10 + b, p.a, int(p.b[1].y));
}
