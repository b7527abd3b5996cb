// The facts that only the AArch64 back end has: its two banks, and where regbankselect puts each operand.
#include "tables.h"

#include "llvm/CodeGen/GlobalISel/Utils.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/RegisterBankInfo.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/Support/Regex.h"

// The back end's headers are not installed, but these link once declared.
unsigned getNonFlagSettingVariant(unsigned opcode);
namespace llvm {
class AArch64RegisterInfo;
struct AArch64RegisterBankInfo {
  bool onlyUsesFP(const MachineInstr &, const MachineRegisterInfo &, const AArch64RegisterInfo &, unsigned) const;
  bool onlyDefinesFP(const MachineInstr &, const MachineRegisterInfo &, const AArch64RegisterInfo &, unsigned) const;
};
} // namespace llvm

namespace {

// The row of an instruction that has nothing to do with floating point. Such rows are left out.
const std::string Ordinary = "- gpr gpr fpr fpr";

class AArch64 : public Backend {
  MachineFunction &function = probe().function;
  MachineRegisterInfo &registers = function.getRegInfo();
  const TargetInstrInfo &info = probe().instructions();
  const RegisterBankInfo &bankInfo = *probe().subtarget().getRegBankInfo();

  MachineInstrBuilder append(unsigned opcode) { return BuildMI(&function.front(), DebugLoc(), info.get(opcode)); }

  Register undefined(LLT type) {
    return append(TargetOpcode::G_IMPLICIT_DEF).addDef(registers.createGenericVirtualRegister(type)).getReg(0);
  }

  // An instruction whose registers are all scalars of one width. If `isUsed`, an integer addition reads its result.
  MachineInstr &sample(unsigned opcode, Intrinsic::ID intrinsic, unsigned bits, bool isUsed = true) {
    const MCInstrDesc &desc = info.get(opcode);
    LLT type = LLT::scalar(bits);
    unsigned results = intrinsic ? 1 : desc.getNumDefs();
    MachineInstrBuilder built = append(opcode);
    for (unsigned index = 0; index < results; ++index)
      built.addDef(registers.createGenericVirtualRegister(type));
    if (intrinsic)
      built.addIntrinsicID(intrinsic).addUse(undefined(type)).addUse(undefined(type));
    else
      for (const MCOperandInfo &operand : desc.operands().drop_front(results))
        operand.isGenericType() ? built.addUse(undefined(type)) : built.addImm(0);
    built.addMemOperand(function.getMachineMemOperand(MachinePointerInfo(), MachineMemOperand::MOLoad, type, Align()));
    if (results && isUsed)
      append(TargetOpcode::G_ADD).addDef(registers.createGenericVirtualRegister(type)).addUse(built.getReg(0)).addUse(built.getReg(0));
    return *built;
  }

  // The banks of the results, then those of the inputs. The last of each list stands for the rest.
  std::string operandBanks(const MachineInstr &instruction, const char *usual) {
    const RegisterBankInfo::InstructionMapping &mapping = bankInfo.getInstrMapping(instruction);
    Words results, inputs;
    for (unsigned index = 0; index < mapping.getNumOperands(); ++index)
      if (const MachineOperand &operand = instruction.getOperand(index); operand.isReg())
        (operand.isDef() ? results : inputs)
            .push_back(StringRef(mapping.getOperandMapping(index).BreakDown->RegBank->getName()).lower());
    for (Words *banks : {&results, &inputs}) {
      while (banks->size() > 1 && banks->back() == banks->end()[-2])
        banks->pop_back();
      if (banks->empty())
        banks->push_back(usual);
    }
    return commas(results) + " " + commas(inputs);
  }

  void writeMapping(std::ostream &out, StringRef name, unsigned opcode, Intrinsic::ID intrinsic = 0) {
    const auto &questions = reinterpret_cast<const AArch64RegisterBankInfo &>(bankInfo);
    const auto &registerInfo = reinterpret_cast<const AArch64RegisterInfo &>(probe().registers());
    const MachineInstr &narrow = sample(opcode, intrinsic, 32);
    std::string banks = operandBanks(narrow, "gpr");
    std::pair<const char *, bool> all[] = {
        {"floating", isPreISelGenericFloatingPointOpcode(opcode)},
        {"reads-fpr", questions.onlyUsesFP(narrow, registers, registerInfo, 0)},
        {"writes-fpr", questions.onlyDefinesFP(narrow, registers, registerInfo, 0)},
        {"follows-users", banks != operandBanks(sample(opcode, intrinsic, 32, false), "gpr")},
    };
    Words leanings;
    for (auto [leaning, holds] : all)
      if (holds)
        leanings.push_back(leaning);
    std::string row = commas(leanings) + " " + banks + " " + operandBanks(sample(opcode, intrinsic, 128), "fpr");
    if (row != Ordinary)
      out << name.str() << " " << row << "\n";
  }

public:
  explicit AArch64(const std::string &folder) : Backend("aarch64", folder) {}

  std::string banks(const TargetRegisterClass &registerClass) override {
    // No bank covers the stack pointer's own class, so LLVM makes a special case of it.
    if (StringRef(probe().registers().getRegClassName(&registerClass)) == "GPR64sponly")
      return StringRef(bankInfo.getRegBankFromRegClass(registerClass, LLT()).getName()).lower();
    for (unsigned id = 0; id < bankInfo.getNumRegBanks(); ++id)
      if (bankInfo.getRegBank(id).covers(registerClass))
        return StringRef(bankInfo.getRegBank(id).getName()).lower();
    return "-";
  }

  // LLVM has no flag for the instructions that only carry bits from one bank to the other.
  Words traits(unsigned opcode) override {
    static const Regex crossing("^(UMOVvi[0-9]+|FMOV([WX][HSD]|[HSD][WX])r)$");
    return crossing.match(info.getName(opcode)) ? Words{"plain-move"} : Words{};
  }

  void writeRelations(std::ostream &out) override {
    for (unsigned opcode = 0; opcode < info.getNumOpcodes(); ++opcode)
      if (unsigned plain = getNonFlagSettingVariant(opcode))
        out << "without-flags " << info.getName(opcode).str() << " " << info.getName(plain).str() << " " << Version << "\n";
  }

  void writeOwnTables() override {
    std::ofstream out = table("mappings", "opcode or intrinsic, leanings, banks of results and of inputs up to 64 bits, "
                                          "the same for wider scalars");
    out << "ordinary " << Ordinary << "\n";
    for (unsigned opcode = 0; opcode < info.getNumOpcodes(); ++opcode) {
      StringRef name = info.getName(opcode);
      bool callsIntrinsic = opcode >= TargetOpcode::G_INTRINSIC && opcode <= TargetOpcode::G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS;
      if (info.get(opcode).isPreISelOpcode() && !callsIntrinsic && opcode != TargetOpcode::G_PHI)
        writeMapping(out, name, opcode);
    }
    for (Intrinsic::ID id = 1; id < Intrinsic::num_intrinsics; ++id) {
      bool isPure = Intrinsic::getFnAttributes(function.getFunction().getContext(), id).getMemoryEffects().doesNotAccessMemory();
      writeMapping(out, Intrinsic::getBaseName(id), isPure ? TargetOpcode::G_INTRINSIC : TargetOpcode::G_INTRINSIC_W_SIDE_EFFECTS, id);
    }
  }
};

} // namespace

std::unique_ptr<Backend> aarch64Backend(const std::string &folder) { return std::make_unique<AArch64>(folder); }
