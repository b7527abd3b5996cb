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

static std::string constants(Backend &backend, const MCInstrDesc &desc, unsigned index) {
  const MCOperandInfo &info = desc.operands()[index];
  if (info.OperandType == MCOI::OPERAND_UNKNOWN)
    return "untyped";
  return index < desc.getNumDefs() ? "any" : backend.constants(info);
}

static std::string operand(Backend &backend, const MCInstrDesc &desc, unsigned index) {
  const MCOperandInfo &info = desc.operands()[index];
  std::string registerClass = info.RegClass < 0 ? "-" : (info.isLookupRegClassByHwMode() ? "@" : "") + itostr(info.RegClass);
  std::string text = backend.operandName(desc.getOpcode(), index) + ":" + registerClass + ":" +
                     constants(backend, desc, index);
  if (desc.getOperandConstraint(index, MCOI::EARLY_CLOBBER) != -1)
    text += ":early";
  else if (int def = desc.getOperandConstraint(index, MCOI::TIED_TO); def != -1)
    text += ":" + itostr(def);
  return text;
}

void writeOpcodeTables(Backend &backend) {
  Probe probe = backend.probe();
  std::ofstream opcodes = backend.table("opcodes", "name, row of signatures.txt, row of cpu_sets.txt");
  DistinctRows cpuSets(backend.table("cpu_sets", "rows of cpus.txt"));
  DistinctRows operands(backend.table("operands", "name:class (or @column of a mode's operand map):free constants"
                                                  "[:early, or the result that it is tied to]"));
  DistinctRows signatures(
      backend.table("signatures", "results, traits, implicit results, implicit inputs, rows of operands.txt"));

  for (unsigned opcode = 0; opcode < probe.instructions().getNumOpcodes(); ++opcode) {
    if (backend.isOnlyAnEncoding(opcode))
      continue;
    const MCInstrDesc &desc = probe.instructions().get(opcode);
    Words traits = genericTraits(desc), rows;
    append_range(traits, backend.traits(opcode));
    for (unsigned index = 0; index < desc.getNumOperands(); ++index)
      rows.push_back(utostr(operands.row(operand(backend, desc, index))));
    Words signature = {utostr(desc.getNumDefs()), commas(traits), registerNames(probe.registers(), desc.implicit_defs()),
                       registerNames(probe.registers(), desc.implicit_uses()), commas(rows)};
    opcodes << probe.instructions().getName(opcode).str() << " " << signatures.row(join(signature, " ")) << " "
            << cpuSets.row(ranges(backend.cpusWith(opcode))) << "\n";
  }
}
