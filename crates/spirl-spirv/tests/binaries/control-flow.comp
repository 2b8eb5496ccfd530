#version 460
#extension GL_EXT_control_flow_attributes : enable
#extension GL_EXT_shader_explicit_arithmetic_types : enable
layout(local_size_x = 4) in;
layout(binding = 0) buffer D { int v[]; };
layout(binding = 1) buffer F { float f[]; };
int early(int x) { for (int i = 0; i < x; i++) { if (v[i] > 3) { if (v[i] == 7) return i; continue; } v[i]++; } if (x > 2) return 1; else return 2; }
int plain(int x) { int r = 0; if (x > 1) r = x * 2; else r = 5; return r; }
bool test(int i) { return i < v[9] && (v[i] > 0 || plain(i) > 3); }
void main() {
  int acc = 0;
  [[unroll]] for (int i = 0; test(i); i += plain(i)) {
    switch (v[i]) {
      case 0: acc += 1;
      case 1: case 2: if (acc > 3) break; acc += 2; if (acc == 9) continue;
      default: acc += 3; break;
      case -5: for (int j = 0; j < i; j++) { if (j == acc) break; switch (j) { case 1: continue; case 2: return; } acc ^= j; } break;
    }
    if (acc > 100) break;
  }
  do { acc--; if (acc == 4) continue; f[acc] += 1.0; } while (acc > 0 && f[0] < 3.0);
  [[dependency_length(4)]] while (true) { if (v[acc++] == 0) break; }
  for (;;) { acc += early(acc); if (acc > 5) { if (acc > 6) { break; } else { continue; } } }
  do { acc++; } while (false);
  switch (acc) { default: break; }
  int64_t w = acc; if (w > 3) { v[1] = 2; return; } else { v[0] = acc; return; }
}
