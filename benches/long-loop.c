/* long-loop.ll for one wave, with the lanes side by side as the interpreter has them. */
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
  unsigned a[64], b[64];
  float sum[64];
  for (unsigned lane = 0; lane < 64; lane++) {
    a[lane] = b[lane] = lane;
    sum[lane] = 0;
  }
  for (long left = count > 1 ? atol(arguments[1]) : 1; left > 0; left--) {
    for (unsigned lane = 0; lane < 64; lane++) {
      b[lane] = a[lane] * b[lane] ^ a[lane];
      a[lane] = (b[lane] >> 3) + b[lane];
      sum[lane] += (float)a[lane];
    }
  }
  fwrite(sum, sizeof sum, 1, stdout);
}
