// LLVM installs no AMDGPU headers. These declarations are enough to link with its static libraries.
#pragma once

#include "tables.h"

namespace llvm {

struct SIInstrInfo {
  unsigned getVALUOp(const MachineInstr &) const;
  int pseudoToMCOpcode(int) const;
  bool isInlineConstant(long, unsigned char) const;
  static bool isFoldableCopy(const MachineInstr &);
};

struct SIRegisterInfo {
  const TargetRegisterClass *getEquivalentVGPRClass(const TargetRegisterClass *) const;
  const TargetRegisterClass *getEquivalentAGPRClass(const TargetRegisterClass *) const;
  const TargetRegisterClass *getEquivalentSGPRClass(const TargetRegisterClass *) const;
  const TargetRegisterClass *getEquivalentAVClass(const TargetRegisterClass *) const;
};

struct GCNSubtarget {
  unsigned getConstantBusLimit(unsigned) const;
};

namespace AMDGPU {
enum class OpName : uint8_t;
OpName getOperandIdxName(uint16_t, int16_t);
int getCommuteRev(uint16_t);
int getCommuteOrig(uint16_t);
int getGlobalVaddrOp(uint16_t);
int getFlatScratchInstSVfromSS(uint16_t);
int getAddr64Inst(uint16_t);
int getIfAddr64Inst(uint16_t);
int getMFMASrcCVDstAGPROp(uint16_t);
int getMCOpcode(uint16_t, unsigned);
bool isPackedFP32Inst(unsigned);

namespace IsaInfo {
unsigned getTotalNumVGPRs(const MCSubtargetInfo *);
unsigned getMaxWavesPerEU(const MCSubtargetInfo *);
unsigned getVGPRAllocGranule(const MCSubtargetInfo *, unsigned, std::optional<bool>);
} // namespace IsaInfo
} // namespace AMDGPU
} // namespace llvm

template <typename Hidden, typename Base> const Hidden &as(const Base &base) {
  return reinterpret_cast<const Hidden &>(base);
}
