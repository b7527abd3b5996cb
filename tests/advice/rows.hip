#define DEVICE static __attribute__((device))
DEVICE unsigned id() { return __builtin_amdgcn_workitem_id_x(); }
DEVICE int wave_number() { return QUOTIENT; }

DEVICE int load(int *data, int width, int row) {
  auto buffer = __builtin_amdgcn_make_buffer_rsrc(data + row * width, 0, 256, 0x00020000);
  return __builtin_amdgcn_raw_buffer_load_b32(buffer, id() % 64 * 4, 0, 0);
}

extern "C" __attribute__((global)) void rows(int *out, int *left, int *right, int width, int rounds) {
  int sum = 0;
#pragma nounroll
  for (int round = 0; round < rounds; round++) {
    int row = round * 4 + wave_number();
    sum += load(left, width, row) * load(right, width, row);
  }
  out[id()] = sum;
}
