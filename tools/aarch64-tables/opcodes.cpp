// Opcodes, and the signatures that many of them share.
#include "tables.h"

static Words genericTraits(const MCInstrDesc &desc) {
  std::pair<const char *, bool> all[] = {
      {"generic", desc.getOpcode() <= TargetOpcode::GENERIC_OP_END},
      {"pre-isel", desc.isPreISelOpcode()},
      {"variadic", desc.isVariadic()},
      {"meta", desc.isMetaInstruction()},
      {"terminator", desc.isTerminator()},
      {"branch", desc.isBranch()},
      {"barrier", desc.isBarrier()},
      {"call", desc.isCall()},
      {"return", desc.isReturn()},
      {"compare", desc.isCompare()},
      {"commutable", desc.isCommutable()},
      {"move-immediate", desc.isMoveImmediate()},
      {"load", desc.mayLoad()},
      {"store", desc.mayStore()},
      {"side-effects", desc.hasUnmodeledSideEffects()},
  };
  Words traits;
  for (auto [name, holds] : all)
    if (holds)
      traits.push_back(name);
  return traits;
}

static std::string registerNames(const TargetRegisterInfo &info, ArrayRef<MCPhysReg> registers) {
  Words names;
  for (MCPhysReg reg : registers)
    names.push_back(StringRef(info.getName(reg)).lower());
  return commas(names);
}

static std::string operand(const TargetRegisterInfo &registers, const MCInstrDesc &desc, unsigned index) {
  const MCOperandInfo &info = desc.operands()[index];
  std::string registerClass = "-";
  if (info.RegClass >= 0 && !info.isLookupRegClassByHwMode())
    registerClass = StringRef(registers.getRegClassName(registers.getRegClass(info.RegClass))).lower();
  std::string text = "-:" + registerClass + (info.OperandType == MCOI::OPERAND_UNKNOWN ? ":untyped" : ":any");
  if (desc.getOperandConstraint(index, MCOI::EARLY_CLOBBER) != -1)
    text += ":early";
  else if (int def = desc.getOperandConstraint(index, MCOI::TIED_TO); def != -1)
    text += ":" + itostr(def);
  return text;
}

void writeOpcodeTables(Backend &backend) {
  Probe probe = backend.probe();
  std::ofstream opcodes = backend.table("opcodes", "name, versions:row of signatures.txt");
  DistinctRows operands(backend.table("operands", "name:class:free constants[:early, or the result that it is tied to]"));
  DistinctRows signatures(
      backend.table("signatures", "results, traits, implicit results, implicit inputs, rows of operands.txt"));

  for (unsigned opcode = 0; opcode < probe.instructions().getNumOpcodes(); ++opcode) {
    const MCInstrDesc &desc = probe.instructions().get(opcode);
    Words traits = genericTraits(desc), rows;
    append_range(traits, backend.traits(opcode));
    for (unsigned index = 0; index < desc.getNumOperands(); ++index)
      rows.push_back(utostr(operands.row(operand(probe.registers(), desc, index))));
    Words signature = {utostr(desc.getNumDefs()), commas(traits), registerNames(probe.registers(), desc.implicit_defs()),
                       registerNames(probe.registers(), desc.implicit_uses()), commas(rows)};
    opcodes << probe.instructions().getName(opcode).str() << " " << Version << ":" << signatures.row(join(signature, " ")) << "\n";
  }
}
