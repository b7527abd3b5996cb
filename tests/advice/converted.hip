extern "C" __attribute__((global)) void converted(int *data, int *out, float share, int count) {
  int x = (int)(share * count);
  /* EDIT */
  auto buffer = __builtin_amdgcn_make_buffer_rsrc(data + x, 0, 4096, 0x00020000);
  int id = __builtin_amdgcn_workitem_id_x(), sum = 0;
#pragma nounroll
  for (int step = 0; step < count; step++)
    sum += __builtin_amdgcn_raw_buffer_load_b32(buffer, id * 4, step * 4, 0);
  out[id] = sum;
}
