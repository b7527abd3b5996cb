// The facts that only the AMDGPU back end has.
#include "amdgpu_symbols.h"

#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

#include <set>

namespace {

// Bits of MCInstrDesc::TSFlags.
const std::pair<const char *, int> TraitBits[] = {
    {"salu", 0},    {"valu", 1},     {"vop2", 8},    {"vopc", 9},     {"vop3", 10},    {"mubuf", 17},
    {"mtbuf", 18},  {"smem", 19},    {"image", 20},  {"image", 21},   {"image", 22},   {"flat", 24},
    {"ds", 25},     {"spill", 26},   {"segment", 51}, {"mai", 54},    {"segment", 56}, {"wmma", 59},
};

// LLVM exports operand names only as numbers, so each is learnt from an opcode known to have it.
const std::pair<const char *, const char *> NamedOperands[] = {
    {"V_FMA_F32_e64", "vdst src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp omod"},
    {"V_CVT_F32_F16_t16_e64", "vdst src0_modifiers src0 clamp omod op_sel"},
    {"V_MFMA_F32_4X4X1F32_e64", "vdst src0 src1 src2 cbsz abid blgp"},
    {"V_WRITELANE_B32", "vdst src0 src1 vdst_in"},
    {"V_WMMA_SCALE_F32_16X16X128_F8F6F4_f8_f8_w32_twoaddr", "vdst src0 src1 src2_modifiers src2 scale_src0 scale_src1"},
    {"S_LOAD_DWORD_SGPR_IMM", "sdst sbase soffset offset cpol"},
    {"GLOBAL_STORE_DWORD_SADDR", "vaddr vdata saddr offset cpol"},
    {"BUFFER_LOAD_DWORD_OFFEN", "vdata vaddr srsrc soffset offset cpol swz"},
    {"BUFFER_ATOMIC_ADD_OFFSET_RTN", "vdata vdata_in srsrc soffset offset cpol"},
    {"DS_WRITE2_B32", "addr data0 data1 offset0 offset1 gds"},
    {"IMAGE_SAMPLE_V1_V1", "vdata vaddr srsrc ssamp dmask"},
    {"IMAGE_SAMPLE_V1_V1_gfx12", "vdata vaddr0 rsrc samp dmask"},
};

// Operand classes depend on these features alone. Bit n of a mode says whether feature n is on.
const char *const ModeFeatures[] = {"mai-insts", "vgpr-align2", "wavefrontsize32"};

class Amdgpu : public Backend {
  const TargetInstrInfo &info = probe().instructions();
  std::map<std::string, unsigned> opcodeNamed;
  std::map<AMDGPU::OpName, std::string> operandNames;
  std::set<unsigned> encodings;
  Words cpus;

  // Some questions can only be asked of an instruction, so this makes one with two operands.
  const MachineInstr &sample(Probe probe, unsigned opcode, std::optional<long> constant = {}) {
    Register reg = probe.function.getRegInfo().createGenericVirtualRegister(LLT::scalar(32));
    MachineInstrBuilder built = BuildMI(&probe.function.front(), DebugLoc(), info.get(TargetOpcode::KILL));
    built.addReg(reg).add(constant ? MachineOperand::CreateImm(*constant) : MachineOperand::CreateReg(reg, false));
    built->setDesc(info.get(opcode));
    return *built;
  }

  void relate(std::ostream &out, const char *relation, unsigned from, int to) {
    if (to >= 0 && unsigned(to) < info.getNumOpcodes())
      out << relation << " " << info.getName(from).str() << " " << info.getName(to).str() << "\n";
  }

  unsigned vectorForm(Probe probe, unsigned opcode) {
    return as<SIInstrInfo>(probe.instructions()).getVALUOp(sample(probe, opcode));
  }

  template <typename Map> static std::string grouped(unsigned count, Map map) {
    std::map<int, std::vector<unsigned>> arguments;
    for (unsigned argument = 0; argument < count; ++argument)
      if (int result = map(argument); result >= 0)
        arguments[result].push_back(argument);
    std::string text;
    for (auto &[result, those] : arguments)
      text += " " + itostr(result) + "=" + ranges(those);
    return text;
  }

  Words classMaps(Probe probe) {
    const TargetRegisterInfo &registers = probe.registers();
    auto overClasses = [&](auto map) {
      return grouped(registers.getNumRegClasses(), [&](unsigned row) {
        const TargetRegisterClass *result = map(registers.getRegClass(row));
        return result ? int(result->getID()) : -1;
      });
    };
    auto equivalent = [&](auto method) {
      return overClasses([&](auto *from) { return (as<SIRegisterInfo>(registers).*method)(from); });
    };
    std::map<unsigned, int> operandClasses;
    for (unsigned opcode = 0; opcode < info.getNumOpcodes(); ++opcode)
      for (const MCOperandInfo &operand : info.get(opcode).operands())
        if (operand.isLookupRegClassByHwMode())
          operandClasses[operand.RegClass] = probe.instructions().getOpRegClassID(operand);
    return {
        "operand" + grouped(operandClasses.rbegin()->first + 1,
                            [&](unsigned column) { return operandClasses.count(column) ? operandClasses[column] : -1; }),
        "vgpr" + equivalent(&SIRegisterInfo::getEquivalentVGPRClass),
        "agpr" + equivalent(&SIRegisterInfo::getEquivalentAGPRClass),
        "sgpr" + equivalent(&SIRegisterInfo::getEquivalentSGPRClass),
        "either" + equivalent(&SIRegisterInfo::getEquivalentAVClass),
        "widest" + overClasses([&](auto *from) { return registers.getLargestLegalSuperClass(from, probe.function); }),
    };
  }

public:
  explicit Amdgpu(const std::string &folder) : Backend("amdgcn", folder) {
    const unsigned EncodingFamilies = 13, NoEncoding = 0xffff;
    for (unsigned opcode = 0; opcode < info.getNumOpcodes(); ++opcode) {
      opcodeNamed[info.getName(opcode).str()] = opcode;
      for (unsigned family = 0; family < EncodingFamilies; ++family)
        if (int real = AMDGPU::getMCOpcode(opcode, family); real >= 0 && real != NoEncoding && real != opcode)
          encodings.insert(real);
    }
    for (auto [opcode, names] : NamedOperands) {
      int index = 0;
      for (StringRef name : split(names, ' '))
        if (operandNames.emplace(AMDGPU::getOperandIdxName(opcodeNamed.at(opcode), index++), name).first->second != name)
          report_fatal_error(Twine("the operands of ") + opcode + " have changed");
    }
    for (const SubtargetSubTypeKV &cpu : probe().subtarget().getAllProcessorDescriptions())
      cpus.push_back(cpu.Key);
  }

  std::string banks(const TargetRegisterClass &registerClass) override {
    Words held;
    for (auto [name, bit] : {std::pair{"vgpr", 2}, {"agpr", 3}, {"sgpr", 4}})
      if (registerClass.TSFlags >> bit & 1)
        held.push_back(name);
    return commas(held);
  }

  bool isOnlyAnEncoding(unsigned opcode) override { return encodings.count(opcode); }

  Words traits(unsigned opcode) override {
    Words found;
    for (auto [name, bit] : TraitBits)
      if (info.get(opcode).TSFlags >> bit & 1)
        found.push_back(name);
    const MachineInstr &instruction = sample(probe(), opcode, 7);
    if (SIInstrInfo::isFoldableCopy(instruction))
      found.push_back("plain-move");
    if (int64_t value; info.getConstValDefinedInReg(instruction, instruction.getOperand(0).getReg(), value) && value == 7)
      found.push_back("constant-move");
    if (info.isSchedulingBoundary(instruction, instruction.getParent(), *instruction.getMF()))
      found.push_back("boundary");
    if (as<GCNSubtarget>(probe("gfx1200").subtarget()).getConstantBusLimit(opcode) == 1)
      found.push_back("narrow-bus");
    if (AMDGPU::isPackedFP32Inst(opcode))
      found.push_back("packed-fp32");
    if (AMDGPU::getIfAddr64Inst(opcode) >= 0)
      found.push_back("addr64");
    return found;
  }

  std::string operandName(unsigned opcode, unsigned index) override {
    auto known = operandNames.find(AMDGPU::getOperandIdxName(opcode, index));
    return known == operandNames.end() ? "-" : known->second;
  }

  // Each family of free constants is recognised by its spelling of 1.0.
  std::string constants(const MCOperandInfo &operand) override {
    if (operand.OperandType < MCOI::OPERAND_FIRST_TARGET)
      return "any";
    auto isFree = [&](long value) {
      return as<SIInstrInfo>(probe("gfx1200").instructions()).isInlineConstant(value, operand.OperandType);
    };
    const std::pair<const char *, long> witnesses[] = {
        {"any", 12345}, {"b32", 0x3f800000}, {"f16", 0x3c00}, {"bf16", 0x3f80}, {"b64", 0x3ff0000000000000}, {"integer", 1}};
    for (auto [family, value] : witnesses)
      if (isFree(value))
        return family;
    return "none";
  }

  std::vector<unsigned> cpusWith(unsigned opcode) override {
    std::vector<unsigned> rows;
    for (unsigned row = 0; row < cpus.size(); ++row)
      if (as<SIInstrInfo>(probe(cpus[row]).instructions()).pseudoToMCOpcode(opcode) != -1)
        rows.push_back(row);
    return rows;
  }

  void writeCpus(std::ostream &out) override {
    for (const SubtargetSubTypeKV &cpu : probe().subtarget().getAllProcessorDescriptions()) {
      const MCSubtargetInfo &subtarget = probe(cpu.Key).subtarget();
      out << cpu.Key << " " << AMDGPU::IsaInfo::getTotalNumVGPRs(&subtarget) << " "
          << AMDGPU::IsaInfo::getVGPRAllocGranule(&subtarget, 0, std::nullopt) << " "
          << AMDGPU::IsaInfo::getMaxWavesPerEU(&subtarget) << " " << featureNames(subtarget, cpu.Implies.getAsBitset())
          << "\n";
    }
  }

  void writeRelations(std::ostream &out) override {
    Probe modern = probe("gfx1200", "-real-true16"), true16 = probe("gfx1200", "+real-true16"), old = probe("gfx600");
    for (unsigned opcode = 0; opcode < info.getNumOpcodes(); ++opcode) {
      if (isOnlyAnEncoding(opcode))
        continue;
      int reversed = AMDGPU::getCommuteRev(opcode);
      relate(out, "commuted", opcode, reversed >= 0 ? reversed : AMDGPU::getCommuteOrig(opcode));
      int global = AMDGPU::getGlobalVaddrOp(opcode);
      relate(out, "vector-address", opcode, global >= 0 ? global : AMDGPU::getFlatScratchInstSVfromSS(opcode));
      relate(out, "addr64", opcode, AMDGPU::getAddr64Inst(opcode));
      if (int agprForm = AMDGPU::getMFMASrcCVDstAGPROp(opcode); agprForm >= 0 && agprForm != opcode) {
        relate(out, "agpr-form", opcode, agprForm);
        relate(out, "vgpr-form", agprForm, opcode);
      }
      unsigned usual = vectorForm(modern, opcode);
      relate(out, "valu", opcode, usual);
      if (unsigned form = vectorForm(true16, opcode); form != usual)
        relate(out, "valu-true16", opcode, form);
      if (unsigned form = vectorForm(old, opcode); form != usual)
        relate(out, "valu-with-carry", opcode, form);
    }
  }

  void writeModes(std::ostream &out) override {
    std::vector<Words> maps;
    for (unsigned mode = 0; mode < 1u << std::size(ModeFeatures); ++mode) {
      Words features = {mode & 4 ? "-wavefrontsize64" : "+wavefrontsize64"};
      for (auto [bit, name] : enumerate(ModeFeatures))
        features.push_back((mode >> bit & 1 ? "+" : "-") + std::string(name));
      maps.push_back(classMaps(probe("gfx1010", commas(features))));
      for (const std::string &map : maps.back())
        out << mode << " " << map << "\n";
    }
    for (const std::string &cpu : cpus) {
      unsigned mode = 0;
      for (auto [bit, name] : enumerate(ModeFeatures))
        mode |= probe(cpu).subtarget().checkFeatures(std::string("+") + name) << bit;
      if (classMaps(probe(cpu)) != maps[mode])
        report_fatal_error(Twine("the classes of ") + cpu + " depend on a feature outside ModeFeatures");
    }
  }
};

} // namespace

std::unique_ptr<Backend> amdgpuBackend(const std::string &folder) { return std::make_unique<Amdgpu>(folder); }
